package rows

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"candor/import/source"
)

// The library unpacks a whole page at a time, to whatever size it comes to. So the
// pages that are held at once, one of each column with its dictionary, may unpack
// to freePages plus pageRatio times their size in the file, and to maxPages at most.
const (
	freePages = 64 << 20
	pageRatio = 50
	maxPages  = 1 << 30
	// valueSize is what the library keeps for each value of a page, even a null.
	valueSize = 10
)

var errLargePages = fmt.Errorf("%w for the pages of a Parquet file, which is %d MB plus %d times their size; write it with smaller row groups, or as JSON lines",
	source.ErrExpands, freePages>>20, pageRatio)

// checkPages goes through a row group's pages before the library does.
func (p *Parquet) checkPages(group *format.RowGroup) error {
	var packed, held int64
	for i := range group.Columns {
		packed += max(0, group.Columns[i].MetaData.TotalCompressedSize)
	}
	limit := min(maxPages, freePages+pageRatio*min(packed, p.in.File.Size))
	for i := range group.Columns {
		size, err := p.checkColumn(&group.Columns[i].MetaData, limit-held)
		if err != nil {
			return err
		}
		held += size
	}
	return nil
}

// checkColumn returns the memory that a column's dictionary and largest page take.
func (p *Parquet) checkColumn(column *format.ColumnMetaData, limit int64) (int64, error) {
	start := column.DataPageOffset
	if column.DictionaryPageOffset != 0 {
		start = column.DictionaryPageOffset
	}
	pages := bufio.NewReader(io.NewSectionReader(p.data, start, column.TotalCompressedSize))
	var dictionary, largest int64
	for {
		if _, err := pages.Peek(1); errors.Is(err, io.EOF) {
			return dictionary + largest, nil
		}
		var h format.PageHeader
		if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages)).Decode(&h); err != nil {
			return 0, damagedParquet(err)
		}
		values := int64(h.DataPageHeader.V.NumValues) + int64(h.DataPageHeaderV2.V.NumValues) + int64(h.DictionaryPageHeader.V.NumValues)
		size := int64(h.UncompressedPageSize) + valueSize*values
		if h.Type == format.DictionaryPage {
			dictionary = max(dictionary, size)
		} else {
			largest = max(largest, size)
		}
		if h.CompressedPageSize < 0 || int64(h.CompressedPageSize) > min(column.TotalCompressedSize, p.data.Size()) {
			return 0, damagedParquet(errors.New("a page is larger than its column"))
		}
		if dictionary+largest > limit {
			return 0, errLargePages
		}
		if err := p.in.Expand(int(max(size, 0))); err != nil {
			return 0, err
		}
		if err := checkPage(pages, &h, column.Codec); err != nil {
			return 0, damagedParquet(err)
		}
	}
}

// checkPage steps over a page, and checks that it unpacks to no more than it says.
func checkPage(pages *bufio.Reader, h *format.PageHeader, codec format.CompressionCodec) error {
	page := &io.LimitedReader{R: pages, N: int64(h.CompressedPageSize)}
	v2 := &h.DataPageHeaderV2.V
	if _, err := io.CopyN(io.Discard, page, int64(v2.DefinitionLevelsByteLength)+int64(v2.RepetitionLevelsByteLength)); err != nil {
		return err
	}
	if page.N > 0 && (!v2.IsCompressed.Valid || v2.IsCompressed.V) {
		size, err := unpackedSize(page, codec, int64(h.UncompressedPageSize)+1)
		if err != nil {
			return err
		}
		if size > int64(h.UncompressedPageSize) {
			return errors.New("a page unpacks to more than it says")
		}
	}
	_, err := pages.Discard(int(page.N))
	return err
}

// unpackedSize counts up to most. It gives 0 for a codec that can't expand far.
func unpackedSize(page io.Reader, codec format.CompressionCodec, most int64) (int64, error) {
	var unpacked io.Reader = new(bytes.Reader)
	switch codec {
	case format.Snappy:
		start, err := io.ReadAll(io.LimitReader(page, 10))
		if err != nil {
			return 0, err
		}
		n, err := snappy.DecodedLen(start)
		return int64(n), err
	case format.Gzip:
		z, err := gzip.NewReader(page)
		if err != nil {
			return 0, err
		}
		unpacked = z
	case format.Zstd:
		z := zstdPages(page)
		defer func() { _ = z.Close() }() // only read from
		unpacked = z
	case format.Brotli:
		unpacked = brotli.NewReader(page)
	}
	return io.Copy(io.Discard, io.LimitReader(unpacked, most))
}

// zstdPages keeps its decoders for the next page.
var zstdPages = zstd.ZipDecompressor(zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
