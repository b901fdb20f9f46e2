package importer

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// A window of 128 MB is what `zstd --long` and `--ultra` use.
var zstdOptions = []zstd.DOption{zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128 << 20)}

// An unpacker reads a compressed stream within the file's limit.
type unpacker struct {
	r     *reader
	in    io.Reader
	close func()
}

func (u *unpacker) Read(p []byte) (int, error) {
	n, err := u.in.Read(p)
	if over := u.r.expand(n); over != nil {
		return 0, over
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = damagedStream(err)
	}
	return n, err
}

// damagedStream doesn't wrap err, which callers would take for a clean end.
func damagedStream(err error) error {
	return errors.New("the compressed data is damaged or cut off: " + err.Error())
}

// decompress returns nil for a stream that is not compressed.
func (r *reader) decompress(in *bufio.Reader) (*unpacker, error) {
	magic, _ := in.Peek(4) // a shorter file matches nothing
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		z, err := gzip.NewReader(in)
		if err != nil {
			return nil, damagedStream(err)
		}
		return &unpacker{r, z, func() {}}, nil
	case string(magic) == "\x28\xb5\x2f\xfd", string(magic) == "\x50\x2a\x4d\x18": // pzstd opens with a skippable frame
		z, err := zstd.NewReader(in, zstdOptions...)
		if err != nil {
			return nil, damagedStream(err)
		}
		return &unpacker{r, z, z.Close}, nil
	}
	return nil, nil
}

func isZip(in *bufio.Reader) bool {
	magic, _ := in.Peek(4) // a shorter file matches nothing
	return string(magic) == "PK\x03\x04" || string(magic) == "PK\x05\x06"
}

// An archive is a zip file's entries by name.
type archive struct {
	r       *reader
	entries map[string]*zip.File
}

func (r *reader) readZip(data io.ReaderAt, size int64) error {
	z, err := zip.NewReader(data, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("the zip archive is damaged or cut off: %w", err)
	}
	z.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor(zstdOptions...))
	a := &archive{r, make(map[string]*zip.File, len(z.File))}
	for _, f := range z.File {
		a.entries[strings.TrimPrefix(f.Name, "./")] = f // of a repeated name, the last wins
	}
	switch {
	case a.entries["xl/workbook.xml"] != nil:
		return r.readWorkbook(io.NewSectionReader(data, 0, size), z)
	case a.entries[evalHeader] != nil, a.entries[evalStart] != nil:
		return a.readEval()
	}
	return r.unreadable("it is a zip archive, but neither an Inspect log nor an .xlsx workbook")
}

// read returns an entry's bytes, and its JSON.
func (a *archive) read(name string) ([]byte, value, error) {
	f := a.entries[name]
	if f == nil {
		return nil, value{}, fmt.Errorf("%s is missing", name)
	}
	in, err := f.Open()
	if err != nil {
		return nil, value{}, damagedStream(err)
	}
	defer func() { _ = in.Close() }() // only read from
	raw, err := readRecord(&unpacker{r: a.r, in: in}, f.UncompressedSize64)
	if err != nil {
		return nil, value{}, err
	}
	v, err := parse(raw)
	return raw, v, err
}
