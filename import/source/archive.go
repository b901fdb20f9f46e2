package source

import (
	"archive/zip"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"

	"candor/import/jsonscan"
)

// An Archive is a zip file. Its entries may be read at once.
type Archive struct {
	In      *Input
	Data    *io.SectionReader
	Entries map[string]*zip.File
}

// IsZip reports whether the contents are a zip archive.
func (c *Contents) IsZip() bool { return c.StartsWith("PK\x03\x04") || c.StartsWith("PK\x05\x06") }

// zstdEntries keeps its decoders for the next entry, in any archive.
var zstdEntries = zstd.ZipDecompressor(zstdOptions...)

// Archive lists the entries of contents that are a zip archive.
func (c *Contents) Archive() (*Archive, error) {
	data, err := c.Seekable()
	if err != nil {
		return nil, err
	}
	z, err := zip.NewReader(data, data.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("the zip archive is damaged or cut off: %w", err)
	}
	z.RegisterDecompressor(zstd.ZipMethodWinZip, zstdEntries)
	z.RegisterDecompressor(zip.Deflate, flate.NewReader)
	a := &Archive{c.in, data, make(map[string]*zip.File, len(z.File))}
	for _, f := range z.File {
		a.Entries[strings.TrimPrefix(f.Name, "./")] = f // of a repeated name, the last wins
	}
	return a, nil
}

// Read unpacks and parses an entry.
func (a *Archive) Read(name string) (e Entry, err error) {
	f := a.Entries[name]
	if f == nil {
		return e, fmt.Errorf("%s is missing", name)
	}
	if f.Method == zstd.ZipMethodWinZip && max(f.CompressedSize64, f.UncompressedSize64) <= smallEntry {
		e.Raw, e.Packed, err = a.unpackSmall(f)
	} else {
		e.Raw, err = a.unpack(f)
	}
	if err == nil {
		e.JSON, err = jsonscan.Parse(e.Raw)
	}
	return e, err
}

// An Entry is one file of an archive.
type Entry struct {
	Raw    []byte
	Packed []byte // as Found.Packed
	JSON   jsonscan.Value
}

func (a *Archive) unpack(f *zip.File) ([]byte, error) {
	entry, err := f.Open()
	if err != nil {
		return nil, damagedStream(err)
	}
	defer func() { _ = entry.Close() }() // only read from
	return ReadAll(&unpacker{a.In, entry}, f.UncompressedSize64)
}

// An entry up to this size is unpacked in one step, which is quicker than as a stream.
const smallEntry = 8 << 20

// wholeEntries never writes more than the room that it is given.
var wholeEntries, _ = zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0)) // these options are valid

func (a *Archive) unpackSmall(f *zip.File) (raw, packed []byte, err error) {
	packed = make([]byte, f.CompressedSize64)
	entry, err := f.OpenRaw()
	if err == nil {
		_, err = io.ReadFull(entry, packed)
	}
	if err != nil {
		return nil, nil, damagedStream(err)
	}
	if err := a.In.Expand(int(f.UncompressedSize64)); err != nil {
		return nil, nil, err
	}
	const slack = 64 // lets the decoder copy in whole words
	raw, err = wholeEntries.DecodeAll(packed, make([]byte, 0, f.UncompressedSize64+slack))
	if err == nil && (uint64(len(raw)) != f.UncompressedSize64 || f.CRC32 != 0 && f.CRC32 != crc32.ChecksumIEEE(raw)) {
		err = zip.ErrChecksum
	}
	if err != nil {
		return nil, nil, damagedStream(err)
	}
	return raw, packed, nil
}
