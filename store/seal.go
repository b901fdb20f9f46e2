package store

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// Every value is a codec byte, the payload, and a CRC-32C of key, codec and payload.
const (
	codecPlain = 0
	codecS2    = 1
	codecZstd  = 2 // only for bytes that came packed so
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

var unzstd = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil) // only options can fail
	return decoder
})

func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, value)
}

// seal makes a value, in buf if that has room. It only does the compressing for S2.
func seal(buf, key, payload []byte, codec byte) []byte {
	var value []byte
	if codec == codecS2 {
		value = append(slices.Grow(buf, 1+s2.MaxEncodedLen(len(payload))+4), codec)
		value = value[:1+len(s2.Encode(value[1:cap(value)], payload))] //nolint:staticcheck // stores hold S2, and its successor is another format
	} else {
		value = append(append(slices.Grow(buf, 1+len(payload)+4), codec), payload...)
	}
	return binary.BigEndian.AppendUint32(value, checksum(key, value))
}

// unseal checks a value. A plain payload points into the file, and is only
// good until the transaction ends.
func unseal(b bucket, key, value []byte) ([]byte, error) { return unsealInto(nil, b, key, value) }

// unsealInto is unseal, and unpacks into buf if that has room.
func unsealInto(buf []byte, b bucket, key, value []byte) ([]byte, error) {
	n := len(value) - 4
	switch {
	case value == nil:
		return nil, damaged("%s/%x is missing", bucketNames[b], key)
	case n < 1 || checksum(key, value[:n]) != binary.BigEndian.Uint32(value[n:]):
		return nil, damaged("%s/%x fails its checksum", bucketNames[b], key)
	case value[0] == codecPlain:
		return value[1:n], nil
	case value[0] == codecZstd:
		return unzstd().DecodeAll(value[1:n], buf[:0])
	case value[0] == codecS2:
		return s2.Decode(buf[:cap(buf)], value[1:n])
	}
	return nil, damaged("%s/%x has the unknown codec %d", bucketNames[b], key, value[0])
}
