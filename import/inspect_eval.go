package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	evalHeader = "header.json"
	evalStart  = "_journal/start.json" // all that a log has while it is running
	// chunkedSample names the entry that makes a folder one sample.
	chunkedSample = "/sample.json"
)

func (a *archive) readEval() error {
	if !a.r.wants(inspectEvalFormat, inspectJSONFormat) {
		return fmt.Errorf("it is an Inspect .eval log, not %s", a.r.opts.From)
	}
	name := evalHeader
	if a.entries[name] == nil {
		name = evalStart
	}
	_, v, err := a.read(name)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	header := fields(v)
	eval := fields(header["eval"])
	if eval == nil {
		return a.r.unreadable("it is a zip archive whose " + name + " is not Inspect's")
	}
	if name == evalStart {
		header["status"] = value{Type: gjson.String, Str: "started"}
	}

	samples, folders := a.sampleEntries()
	for _, name := range samples {
		sample, err := a.readSample(name, folders)
		it := failure(name, err)
		if err == nil {
			it = a.r.inspectItem(eval, sample)
		}
		if errors.Is(it.Err, errBomb) {
			return errBomb
		}
		it.Where = cmp.Or(it.Where, name)
		if err := a.r.sendAs(inspectEvalFormat, it); err != nil {
			return err
		}
	}
	return a.r.sendAs(inspectEvalFormat, inspectNotices(header, len(samples))...)
}

// sampleEntries returns the entries that are samples, and the numbered chunks
// in each folder. Both are in numerical order.
func (a *archive) sampleEntries() (samples []string, folders map[string][]string) {
	folders = map[string][]string{}
	names := slices.SortedFunc(maps.Keys(a.entries), func(x, y string) int {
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

func (a *archive) readSample(name string, folders map[string][]string) (inspectSample, error) {
	raw, v, err := a.read(name)
	if err != nil {
		return inspectSample{}, err
	}
	sample := newInspectSample(raw, v)
	folder, chunked := strings.CutSuffix(name, chunkedSample)
	if !chunked || sample.keys == nil {
		return sample, nil
	}

	// The raw form of a chunked sample is the entries that were read, one a line.
	read := func(name string) (value, error) {
		raw, v, err := a.read(name)
		if sample.raw = append(append(sample.raw, '\n'), raw...); err == nil && len(sample.raw) > maxRecord {
			err = errTooBig
		}
		return v, err
	}
	var pools [2][]value
	for i, part := range [...]string{"/messages", "/attachments"} {
		for _, name := range folders[folder+part] {
			chunk, err := read(name)
			if err != nil {
				return sample, fmt.Errorf("%s: %w", name, err)
			}
			pools[i] = append(pools[i], list(chunk)...)
		}
	}
	if name := folder + "/metadata.json"; a.entries[name] != nil {
		if sample.keys["metadata"], err = read(name); err != nil {
			return sample, fmt.Errorf("%s: %w", name, err)
		}
	}
	for _, name := range folders[folder+"/events"] {
		_, events, err := a.read(name)
		if err != nil {
			return sample, fmt.Errorf("%s: %w", name, err)
		}
		if sample.tools = offeredTools(events); sample.tools.Exists() {
			break
		}
	}
	sample.attachment = func(key string) value {
		if i, err := strconv.Atoi(key); err == nil && i < len(pools[1]) {
			return pools[1][i]
		}
		return value{}
	}
	if sample.messages, err = pick(pools[0], sample.keys["message_refs"]); err != nil {
		return sample, err
	}
	return sample, a.r.expand(len(sample.messages))
}

// pick returns, as a JSON list, the messages in each half-open range.
func pick(pool []value, ranges value) (string, error) {
	var picked []string
	size := 0
	for _, r := range list(ranges) {
		from, to := r.Get("0").Int(), r.Get("1").Int()
		if from < 0 || from > to || to > int64(len(pool)) {
			return "", fmt.Errorf("message_refs has the range %s, but the sample has %d messages", clip(text(r)), len(pool))
		}
		for _, m := range pool[from:to] {
			if size += len(m.Raw) + 64; size > maxRecord { // even an empty message takes room
				return "", errTooBig
			}
			picked = append(picked, m.Raw)
		}
	}
	return "[" + strings.Join(picked, ",") + "]", nil
}
