package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"candor/import/jsonscan"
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
	_, header, err := a.Read(name)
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
			sample, err := readSample(a, name, folders)
			if err != nil {
				return source.Failure(name, err)
			}
			f := inspectItem(a.In, eval, sample)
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
	return a.In.Send(Eval, inspectNotices(status, header.Get("error"), len(samples))...)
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

func readSample(a *source.Archive, name string, folders map[string][]string) (inspectSample, error) {
	raw, v, err := a.Read(name)
	if err != nil {
		return inspectSample{}, err
	}
	sample := newInspectSample(raw, v)
	folder, chunked := strings.CutSuffix(name, chunkedSample)
	if !chunked || !sample.keys.IsObject() {
		return sample, nil
	}

	// The raw form of a chunked sample is the entries that were read, one a line.
	read := func(name string) (jsonscan.Value, error) {
		raw, v, err := a.Read(name)
		if sample.raw = append(append(sample.raw, '\n'), raw...); err == nil && len(sample.raw) > jsonscan.MaxSize {
			err = jsonscan.ErrTooBig
		}
		return v, err
	}
	var pools [2][]jsonscan.Value
	for i, part := range [...]string{"/messages", "/attachments"} {
		for _, name := range folders[folder+part] {
			chunk, err := read(name)
			if err != nil {
				return sample, fmt.Errorf("%s: %w", name, err)
			}
			pools[i] = append(pools[i], chunk.List()...)
		}
	}
	if name := folder + "/metadata.json"; a.Entries[name] != nil {
		if sample.metadata, err = read(name); err != nil {
			return sample, fmt.Errorf("%s: %w", name, err)
		}
	}
	for _, name := range folders[folder+"/events"] {
		_, events, err := a.Read(name)
		if err != nil {
			return sample, fmt.Errorf("%s: %w", name, err)
		}
		if sample.tools = offeredTools(events); sample.tools.Exists() {
			break
		}
	}
	sample.attachment = func(key string) jsonscan.Value {
		if i, err := strconv.Atoi(key); err == nil && i < len(pools[1]) {
			return pools[1][i]
		}
		return jsonscan.Value{}
	}
	if sample.messages, err = pick(pools[0], sample.keys.Get("message_refs")); err != nil {
		return sample, err
	}
	return sample, a.In.Expand(len(sample.messages))
}

// pick returns, as a JSON list, the messages in each half-open range.
func pick(pool []jsonscan.Value, ranges jsonscan.Value) (string, error) {
	var picked []string
	size := 0
	for _, r := range ranges.Elements() {
		from, to := r.At(0).Int(), r.At(1).Int()
		if from < 0 || from > to || to > int64(len(pool)) {
			return "", fmt.Errorf("message_refs has the range %s, but the sample has %d messages", source.Clip(r.Text()), len(pool))
		}
		for _, m := range pool[from:to] {
			if size += len(m.Raw()) + 64; size > jsonscan.MaxSize { // even an empty message takes room
				return "", jsonscan.ErrTooBig
			}
			picked = append(picked, m.Raw())
		}
	}
	return "[" + strings.Join(picked, ",") + "]", nil
}
