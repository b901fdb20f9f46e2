package inspect

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"candor/import/jsonscan"
	"candor/import/message"
	"candor/import/source"
)

const (
	evalHeader = "header.json"
	evalStart  = "_journal/start.json" // all that a log has while it is running
	// chunkedSample names the entry that makes a folder one sample.
	chunkedSample = "/sample.json"
)

// IsEval matches a .eval log.
func IsEval(a *source.Archive) bool {
	return a.Entries[evalHeader] != nil || a.Entries[evalStart] != nil
}

// ReadEval reads each sample of a .eval log.
func ReadEval(a *source.Archive) error {
	if !a.In.Wants(Eval, JSON) {
		return fmt.Errorf("it is an Inspect .eval log, not %s", a.In.From)
	}
	name := evalHeader
	if a.Entries[name] == nil {
		name = evalStart
	}
	entry, err := a.Read(name)
	header := entry.JSON
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	eval, status := header.Get("eval"), header.Get("status").Text()
	if !eval.IsObject() {
		return a.In.Unreadable("it is a zip archive whose " + name + " is not Inspect's")
	}
	if name == evalStart {
		status = "started"
	}

	pipeline := source.NewPipeline(func(f *source.Found) error {
		if errors.Is(f.Err, source.ErrExpands) {
			return f.Err
		}
		return a.In.Send(Eval, f)
	})
	samples, folders := sampleEntries(a)
	for _, name := range samples {
		read := func() *source.Found {
			sample, err := readEntries(a, name, folders)
			if err != nil {
				return source.Failure(name, err)
			}
			f := readSample(a.In, eval, sample)
			f.Where = cmp.Or(f.Where, name)
			return f
		}
		if pipeline.Go(int(min(a.Entries[name].UncompressedSize64, jsonscan.MaxSize)), read) != nil {
			break
		}
	}
	if err := pipeline.Wait(); err != nil {
		return err
	}
	return a.In.Send(Eval, runNotices(status, header.Get("error"), len(samples))...)
}

// sampleEntries returns the entries that are samples, and the numbered chunks
// in each folder. Both are in numerical order.
func sampleEntries(a *source.Archive) (samples []string, folders map[string][]string) {
	folders = map[string][]string{}
	names := slices.SortedFunc(maps.Keys(a.Entries), func(x, y string) int {
		return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
	})
	for _, name := range names {
		if !strings.HasPrefix(name, "samples/") || !strings.HasSuffix(name, ".json") {
			continue
		}
		base := strings.TrimSuffix(path.Base(name), ".json")
		if _, err := strconv.Atoi(base); err == nil {
			folders[path.Dir(name)] = append(folders[path.Dir(name)], name)
		} else if strings.HasSuffix(name, chunkedSample) || strings.Contains(base, "_epoch_") {
			samples = append(samples, name) // an id may hold slashes, so depth tells nothing
		}
	}
	return samples, folders
}

// readEntries reads a sample's entry, and those of its folder if it is in chunks.
func readEntries(a *source.Archive, name string, folders map[string][]string) (*sample, error) {
	entry, err := a.Read(name)
	if err != nil {
		return nil, err
	}
	raw, v := entry.Raw, entry.JSON
	s := newSample(raw, v)
	folder, chunked := strings.CutSuffix(name, chunkedSample)
	if !chunked || !v.IsObject() {
		s.packed = entry.Packed
		return s, nil
	}

	c := chunks{archive: a, size: len(raw)}
	s.pool = c.join(folders[folder+"/messages"])
	for i, text := range c.join(folders[folder+"/attachments"]) {
		s.attachments.add(strconv.Itoa(i), text)
	}
	if name := folder + "/metadata.json"; a.Entries[name] != nil {
		s.metadata = c.read(name)
	}
	// The raw form of a chunked sample is these entries, one a line. Its events go beside it.
	s.raw = bytes.Join(append([][]byte{raw}, c.raw...), []byte("\n"))
	c.raw = nil
	s.events = c.join(folders[folder+"/events"])
	if c.err != nil {
		return nil, c.err
	}
	if len(c.raw) > 0 {
		s.companions = [][]byte{bytes.Join(c.raw, []byte("\n"))}
	}
	s.messages, err = pick(s.pool, v.Get("message_refs"))
	return s, err
}

// chunks reads the entries of one sample, within the limit on its size.
type chunks struct {
	archive *source.Archive
	raw     [][]byte
	size    int
	err     error // the first
}

func (c *chunks) read(name string) jsonscan.Value {
	if c.err != nil {
		return jsonscan.Value{}
	}
	entry, err := c.archive.Read(name)
	raw, v := entry.Raw, entry.JSON
	c.raw, c.size = append(c.raw, raw), c.size+max(len(raw), v.IndexSize())
	if c.size > jsonscan.MaxSize {
		err = jsonscan.ErrTooBig
	}
	if err != nil {
		c.err = fmt.Errorf("%s: %w", name, err)
	}
	return v
}

// join returns the elements of the lists that some entries hold.
func (c *chunks) join(names []string) (elements []jsonscan.Value) {
	for _, name := range names {
		elements = append(elements, c.read(name).List()...)
	}
	return elements
}

// pick returns the messages in each range.
func pick(pool []jsonscan.Value, refs jsonscan.Value) (picked []jsonscan.Value, err error) {
	size := 0
	for _, ref := range refs.Elements() {
		from, to, err := readRange(ref, "message_refs", len(pool))
		if err != nil {
			return nil, err
		}
		for _, m := range pool[from:to] {
			size += len(m.Raw())
		}
		picked = append(picked, pool[from:to]...)
		switch {
		case size > jsonscan.MaxSize:
			return nil, jsonscan.ErrTooBig
		case len(picked) > message.MaxSteps:
			return nil, message.ErrTooLong
		}
	}
	return picked, nil
}
