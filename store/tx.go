package store

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"slices"

	"github.com/klauspost/compress/s2"
	bolt "go.etcd.io/bbolt"

	"candor/sessions"
)

type bucket int

const (
	metaBucket bucket = iota
	rubricBucket
	sourceBucket
	drawBucket
	idBucket
	rowBucket
	blockBucket
	logBucket
	exchangeBucket
	bucketCount
)

var bucketNames = [bucketCount]string{
	"meta", "rubrics", "sources", "draws", "ids", "rows", "blocks", "logs", "exchanges",
}

var (
	formatKey = []byte("format")
	headKey   = []byte("head")
)

// head counts what each numbered bucket holds, so that a lost key is noticed.
type head struct {
	Rows    uint64           `json:"rows"`
	Blocks  uint64           `json:"blocks"`
	Rubrics uint64           `json:"rubrics"`
	Sources uint64           `json:"sources"`
	Draws   uint64           `json:"draws"`
	Catalog sessions.Catalog `json:"catalog"`
}

// A Tx is one read or write. It must not be kept, or shared between goroutines.
type Tx struct {
	store   *Store
	file    *os.File
	bolt    *bolt.Tx
	buckets [bucketCount]*bolt.Bucket
	head    head
	dirty   bool

	logs    map[uint64]*Log // opened in a write, and saved at its end
	newIDs  map[string]uint64
	lookups int
	rubrics []int // the places of those that changed
	sources map[uint64]Source
	blocks  blockCache
	scratch encoder

	// What a scan reuses from row to row.
	keyBuf     [4]byte
	lastSource uint64
	lastFile   string
}

func (tx *Tx) begin() error {
	missing := 0
	for b := range bucketCount {
		if guard(func() error { tx.bucket(b); return nil }) != nil || tx.bucket(b) == nil {
			missing++
		}
	}
	var format int
	if tx.store.salvage { // anything may be lost, but a format that can be read must be ours
		format = Format
		_ = guard(func() error { return tx.getJSON(metaBucket, formatKey, &format) })
		return tx.checkFormat(format)
	}
	if tx.bucket(metaBucket) == nil || tx.bucket(metaBucket).Get(formatKey) == nil && missing > 0 {
		if missing < int(bucketCount)/2 {
			return damaged("its table of contents is lost")
		}
		return fmt.Errorf("%s is a bbolt file, but not a candor store", tx.store.path)
	}
	if err := tx.getJSON(metaBucket, formatKey, &format); err != nil {
		return err
	}
	if err := tx.checkFormat(format); err != nil {
		return err
	}
	if missing > 0 {
		return damaged("%d of its buckets are lost", missing)
	}
	return tx.getJSON(metaBucket, headKey, &tx.head)
}

func (tx *Tx) checkFormat(format int) error {
	if format != Format {
		return fmt.Errorf("%s has store format %d, and this candor reads format %d; install a newer candor", tx.store.path, format, Format)
	}
	return nil
}

// Rows is the highest sequence number in use.
func (tx *Tx) Rows() uint64 { return tx.head.Rows }

func (tx *Tx) bucket(b bucket) *bolt.Bucket {
	if tx.buckets[b] == nil {
		if tx.buckets[b] = tx.bolt.Bucket([]byte(bucketNames[b])); tx.buckets[b] != nil {
			tx.buckets[b].FillPercent = 0.98 // nearly every key is added at the end
		}
	}
	return tx.buckets[b]
}

// key is a number, and in a session's buckets the place in its log, both
// big-endian so that keys sort in that order.
func key(numbers ...uint64) []byte {
	k := make([]byte, 0, 4*len(numbers))
	for _, n := range numbers {
		k = binary.BigEndian.AppendUint32(k, uint32(n))
	}
	return k
}

// Every value is a codec byte, the payload, and a CRC-32C of key, codec and payload.
const (
	codecPlain = 0
	codecS2    = 1
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, value)
}

// seal makes a value, in buf if that has room.
func seal(buf, key, payload []byte, codec byte) []byte {
	var value []byte
	if codec == codecS2 {
		value = append(slices.Grow(buf, 1+s2.MaxEncodedLen(len(payload))+4), codec)
		value = value[:1+len(s2.Encode(value[1:cap(value)], payload))]
	} else {
		value = append(append(slices.Grow(buf, 1+len(payload)+4), codec), payload...)
	}
	return binary.BigEndian.AppendUint32(value, checksum(key, value))
}

// unseal checks a value. A plain payload points into the file, and is only
// good until the transaction ends.
func unseal(b bucket, key, value []byte) ([]byte, error) {
	n := len(value) - 4
	switch {
	case value == nil:
		return nil, damaged("%s/%x is missing", bucketNames[b], key)
	case n < 1 || checksum(key, value[:n]) != binary.BigEndian.Uint32(value[n:]):
		return nil, damaged("%s/%x fails its checksum", bucketNames[b], key)
	case value[0] == codecPlain:
		return value[1:n], nil
	case value[0] == codecS2:
		return s2.Decode(nil, value[1:n])
	}
	return nil, damaged("%s/%x has the unknown codec %d", bucketNames[b], key, value[0])
}

func (tx *Tx) get(b bucket, key []byte) ([]byte, error) {
	return unseal(b, key, tx.bucket(b).Get(key))
}

func (tx *Tx) put(b bucket, key, payload []byte, codec byte) error {
	tx.dirty = true
	return tx.bucket(b).Put(key, seal(nil, key, payload, codec))
}

func (tx *Tx) getJSON(b bucket, key []byte, v any) error {
	payload, err := tx.get(b, key)
	if err != nil {
		return err
	}
	return json.Unmarshal(payload, v)
}

func (tx *Tx) putJSON(b bucket, key []byte, v any) error {
	payload, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return tx.put(b, key, payload, codecPlain)
}
