package ingest

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"

	importer "candor/import"
	"candor/sessions"
	"candor/store"
)

// A fileHash is worked out beside the import, which it would otherwise hold up.
type fileHash struct {
	done chan struct{}
	sum  string
	err  error
}

func startHash(data io.ReaderAt, size int64) *fileHash {
	h := &fileHash{done: make(chan struct{})}
	go func() {
		defer close(h.done)
		sum := sha256.New()
		if _, h.err = io.CopyBuffer(sum, io.NewSectionReader(data, 0, size), make([]byte, min(size+1, 128<<10))); h.err == nil {
			h.sum = hex.EncodeToString(sum.Sum(nil))
		}
	}()
	return h
}

// ready returns the hash, or "" if there is none yet.
func (h *fileHash) ready() string {
	select {
	case <-h.done:
		return h.sum
	default:
		return ""
	}
}

// sources are the imports that the store knows, by file and by content.
type sources struct {
	number map[store.Source]uint64
	hashes map[string]bool
}

func loadSources(tx *store.Tx) (*sources, error) {
	list, err := tx.Sources()
	s := &sources{number: map[store.Source]uint64{}, hashes: map[string]bool{}}
	for i, source := range list {
		s.note(source, uint64(i+1))
	}
	return s, err
}

func (s *sources) note(source store.Source, n uint64) {
	source.Asks = false
	s.number[source], s.hashes[source.SHA256] = n, true
}

// source returns the number of the file that an item first came from.
func (w *writer) source(it item) (n uint64, err error) {
	f := it.file
	if it.Origin == nil && it.Session != nil && f.source != 0 {
		return f.source, nil
	}
	s := store.Source{Source: sessions.Source{File: f.name, Format: it.Format}, Path: f.path, Labels: it.Session == nil}
	unhashed := w.sources.number[s] // left by an import that was killed in its first moments
	if s.SHA256 = f.hash.ready(); it.Origin != nil {
		s.Source, unhashed = it.Origin.Source, 0
	}
	if n = cmp.Or(unhashed, w.sources.number[s]); n == 0 {
		n, err = w.tx.AddSource(s)
		w.sources.note(s, n)
	}
	if it.Origin == nil && it.Session != nil {
		if f.source = n; n == unhashed || s.SHA256 == "" {
			w.unhashed[f] = n
		}
	}
	return n, err
}

// addHashes completes the sources whose hashes have become ready.
func (w *writer) addHashes() error {
	for f, n := range w.unhashed {
		if f.hash.ready() == "" {
			continue
		}
		s, err := w.tx.Source(n)
		if err != nil {
			return err
		}
		delete(w.sources.number, s)
		delete(w.unhashed, f)
		s.SHA256 = f.hash.sum
		w.sources.note(s, n)
		if err := w.tx.PutSource(n, s); err != nil {
			return err
		}
	}
	return nil
}

func line(it *importer.Found) int {
	if it.Origin != nil {
		return it.Origin.Line
	}
	return it.Line
}
