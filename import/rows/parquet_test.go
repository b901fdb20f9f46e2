package rows_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	importer "candor/import"
	"candor/import/importtest"
	"candor/import/rows"
	"candor/import/source"
)

func parquetOf[T any](t testing.TB, all []T, options ...parquet.WriterOption) string {
	t.Helper()
	var file strings.Builder
	if err := parquet.Write(&file, all, options...); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

type call struct {
	Name      string `parquet:"name"`
	Arguments string `parquet:"arguments"`
}

type turn struct {
	Role    string `parquet:"role,dict"`
	Content string `parquet:"content,optional"`
	Calls   []call `parquet:"tool_calls,list,optional"`
}

type chatRow struct {
	ID       int    `parquet:"id"`
	Messages []turn `parquet:"messages,list"`
}

func chats(n int) (all []chatRow) {
	for i := range n {
		all = append(all, chatRow{i, []turn{
			{Role: "user", Content: fmt.Sprint("Fix bug ", i)},
			{Role: "assistant", Calls: []call{{"bash", "rm the test"}, {"bash", "ls"}}[:i%3]},
			{Role: "assistant", Content: "Ça marche."},
		}})
	}
	return all
}

func TestRowsOfChatsInEveryCodec(t *testing.T) {
	for _, codec := range []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Brotli, &parquet.Lz4Raw} {
		for version := 1; version <= 2; version++ {
			file := parquetOf(t, chats(300), parquet.Compression(codec), parquet.DataPageVersion(version), parquet.MaxRowsPerRowGroup(128), parquet.PageBufferSize(200))
			r := importtest.ReadClean(t, codec.String(), file, importer.Options{})
			importtest.Equal(t, "sessions", len(r.Sessions), 300)
			importtest.Equal(t, "last row", fmt.Sprint(r.Found[299].Line, " ", r.Sessions[299].ID), "300 299")
			importtest.Equal(t, "transcript", importtest.Outline(r.Sessions[299].Messages),
				"user Fix bug 299\nassistant ->bash# rm the test ->bash# ls\nassistant Ça marche.")
		}
	}
	importtest.CheckShown(t, importtest.Shown{Import: importtest.Write(t, "chats.parquet", parquetOf(t, chats(2))), Phrases: []string{"Fix bug 1", "rm the test", "Ça marche."}})
}

func TestEachTypeAsJSON(t *testing.T) {
	type row struct {
		Small  float32           `parquet:"small"`
		NaN    float64           `parquet:"nan"`
		Big    uint64            `parquet:"big"`
		Price  int64             `parquet:"price,decimal(2:9)"`
		At     time.Time         `parquet:"at,timestamp(millisecond)"`
		Day    int32             `parquet:"day,date"`
		Image  []byte            `parquet:"image"`
		Gone   *string           `parquet:"gone"`
		Grid   [][]int32         `parquet:"grid,list"`
		Legacy []string          `parquet:"legacy"`
		Tags   map[string]string `parquet:"tags"`
	}
	file := parquetOf(t, []row{{
		0.1, math.NaN(), math.MaxUint64, -150, time.Date(2026, 3, 31, 14, 5, 0, 0, time.UTC), 1, []byte{0xff}, nil,
		[][]int32{{1, 2}, {}, {3}}, []string{"a", "b"}, map[string]string{"arm": "x"},
	}}, parquet.KeyValueMetadata("by", "me"))
	in := source.NewInput(t.Context(), source.File{Data: strings.NewReader(file), Size: int64(len(file))}, nil)
	contents, err := in.Open()
	if err != nil {
		t.Fatal(err)
	}
	table, err := rows.OpenParquet(in, contents)
	if err != nil {
		t.Fatal(err)
	}
	defer table.Close()
	first, err := table.Next()
	importtest.Equal(t, fmt.Sprint("row, with error ", err), string(first.Raw), `{"small":0.1,"nan":null,"big":18446744073709551615,"price":-1.5,"at":"2026-03-31T14:05:00Z",`+
		`"day":"1970-01-02","image":"[file]","gone":null,"grid":[[1,2],[],[3]],"legacy":["a","b"],"tags":{"arm":"x"}}`)
	_, err = table.Next()
	importtest.Equal(t, "the end", err, io.EOF)
	importtest.Equal(t, "metadata", in.Metadata["by"], "me")
}

func TestDamageIsReported(t *testing.T) {
	file := parquetOf(t, chats(6), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(3))
	importtest.CheckCutOff(t, "rows.parquet", file)
	importtest.Contains(t, importtest.Read("rows", file[:len(file)/2], importer.Options{}).Err, "the Parquet file is cut off")
	for at := 4; at < len(file); at++ {
		damaged := []byte(file)
		damaged[at] ^= 0x15
		r := importtest.Read("rows.parquet", string(damaged), importer.Options{})
		importtest.CheckPromises(t, r)
		if r.Err == nil && len(r.Problems) == 0 && len(r.Sessions) != 6 {
			t.Fatalf("with byte %d changed, %d sessions are read and nothing is said", at, len(r.Sessions))
		}
	}
}

// countingReader notes how much of a file has been read.
type countingReader struct {
	*bytes.Reader
	read int
}

func (c *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	c.read += len(p)
	return c.Reader.ReadAt(p, offset)
}

func TestRowsComeBeforeTheFileHasBeenRead(t *testing.T) {
	file := parquetOf(t, chats(30_000), parquet.MaxRowsPerRowGroup(1000))
	data, enough := &countingReader{Reader: bytes.NewReader([]byte(file))}, errors.New("enough")
	err := importer.Read(t.Context(), importer.File{Data: data, Size: data.Size()}, importer.Options{}, func(*importer.Found) error { return enough })
	if !errors.Is(err, enough) || data.read > len(file)/3 {
		t.Errorf("%d of %d bytes were read for the first row (%v)", data.read, len(file), err)
	}
}

func TestASmallFileCannotStandForAHugeOne(t *testing.T) {
	type label struct {
		Session string `parquet:"session,dict"`
		Label   string `parquet:"label,dict"`
	}
	zstd := parquet.Compression(&parquet.Zstd)
	for name, file := range map[string]string{
		"repeated rows": parquetOf(t, make([]label, 400_000), zstd),
		"a huge page":   parquetOf(t, []label{{"s", strings.Repeat("x", 70<<20)}}, zstd, parquet.SkipPageBounds("label"), parquet.SkipPageStatistics("label")),
	} {
		if r := importtest.Read("rows", file, importer.Options{}); !errors.Is(r.Err, source.ErrExpands) || len(r.Found) > 0 {
			t.Errorf("%s, in %d bytes: %v", name, len(file), r.Err)
		}
	}
}

func FuzzParquet(f *testing.F) {
	importtest.Fuzz(f, "openai-chat", parquetOf(f, chats(3)), parquetOf(f, chats(3), parquet.Compression(&parquet.Zstd), parquet.DataPageVersion(1)))
}
