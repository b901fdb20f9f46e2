package gemini

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"candor/import/jsonscan"
	"candor/import/source"
)

// A session's files lie like this:
//
//	chats/session-TIME-ID.jsonl    or .json; some versions start another after a compaction
//	chats/ID/AGENT.jsonl           a sub-agent's; older versions keep it beside the first

// A file is what a recording's header says about it.
type file struct {
	path, id, started string
	isSubagent        bool
}

func describe(path string, header jsonscan.Value) *file {
	// An index lasts for the whole import, and must not hold on to what was read.
	return &file{
		path: path, id: strings.Clone(header.Get("sessionId").Text()), started: strings.Clone(header.Get("startTime").Text()),
		isSubagent: header.Get("kind").Str() == "subagent",
	}
}

func (f *file) sessionID() string {
	if source.IsUUID(f.id) && (!f.isSubagent || source.Stem(f.path) == f.id) {
		return f.id
	}
	return source.Qualified(cmp.Or(f.id, source.Stem(f.path)), f.started)
}

// filesIn finds a folder's recordings, by session id and oldest first.
func filesIn(in *source.Input, folder string) map[string][]*file {
	return source.Shared(in.Import, "gemini recordings in "+folder, func() map[string][]*file {
		byID := map[string][]*file{}
		for _, path := range source.FilesIn(folder) {
			if !source.IsJSON(path) || !in.OpensWith(path, `"projectHash"`) {
				continue
			}
			in.Peek(path, func(first *source.Record) bool {
				if f := describe(path, first.Value); isHeader(first.Value) {
					byID[f.id] = append(byID[f.id], f)
				}
				return false
			})
		}
		for _, files := range byID {
			slices.SortStableFunc(files, func(a, b *file) int { return cmp.Compare(a.started, b.started) })
		}
		return byID
	})
}

// partsOf lists the files of the main agent of a session. A .json file that was
// resumed has been copied into a .jsonl file, which takes its place.
func partsOf(in *source.Input, folder, id string) (parts []*file) {
	for _, f := range filesIn(in, folder)[id] {
		last := len(parts) - 1
		switch {
		case f.isSubagent:
		case last >= 0 && parts[last].path+"l" == f.path:
			parts[last] = f
		case last < 0 || parts[last].started != f.started:
			parts = append(parts, f)
		}
	}
	return parts
}

// relativesOf returns the files that make up a session, and those of its sub-agents.
func relativesOf(in *source.Input, own *file) (parts, subagents []*file) {
	if own.path == "" {
		return []*file{own}, nil
	}
	folder := filepath.Dir(own.path)
	parts = partsOf(in, folder, own.id)
	if !slices.ContainsFunc(parts, func(f *file) bool { return f.path == own.path }) || !source.IsUUID(own.id) {
		parts = []*file{own}
	}
	for _, f := range filesIn(in, folder)[own.id] {
		if f.isSubagent && !own.isSubagent {
			subagents = append(subagents, f)
		}
	}
	return parts, append(subagents, subagentsOf(in, own)...)
}

// subagentsOf lists the recordings in the folder that is named after an agent.
func subagentsOf(in *source.Input, f *file) (subagents []*file) {
	if !filepath.IsLocal(f.id) || filepath.Base(f.id) != f.id {
		return nil
	}
	chats := filepath.Dir(f.path)
	if f.isSubagent && source.Stem(f.path) == f.id {
		chats = filepath.Dir(chats)
	}
	for _, files := range filesIn(in, filepath.Join(chats, f.id)) {
		subagents = append(subagents, files...)
	}
	subagents = slices.DeleteFunc(subagents, func(f *file) bool { return !f.isSubagent })
	slices.SortFunc(subagents, func(a, b *file) int { return cmp.Or(cmp.Compare(a.started, b.started), cmp.Compare(a.path, b.path)) })
	return subagents
}

// isTakenIn reports whether the reader of another file of the import will read this one.
func isTakenIn(in *source.Input, own *file) bool {
	if own.path == "" {
		return false
	}
	imported := func(f *file) bool { return in.Import.Has(f.path) }
	folder := filepath.Dir(own.path)
	parts := partsOf(in, folder, own.id)
	if own.isSubagent {
		return slices.ContainsFunc(parts, imported) || isBelowImported(in, folder, map[string]bool{})
	}
	at := slices.IndexFunc(parts, func(f *file) bool { return f.path == own.path })
	if at < 0 {
		return slices.ContainsFunc(parts, func(f *file) bool { return f.path == own.path+"l" && imported(f) })
	}
	return source.IsUUID(own.id) && slices.ContainsFunc(parts[:at], imported)
}

// isBelowImported reports whether a folder is named after a session of the import,
// or after one of that session's sub-agents.
func isBelowImported(in *source.Input, folder string, seen map[string]bool) bool {
	chats, id := filepath.Dir(folder), filepath.Base(folder)
	if slices.ContainsFunc(filesIn(in, chats)[id], func(f *file) bool { return !f.isSubagent && in.Import.Has(f.path) }) {
		return true
	}
	seen[folder] = true
	for _, path := range in.Import.Paths {
		if above := filepath.Dir(path); filepath.Dir(above) == chats && source.Stem(path) == id && !seen[above] {
			return isBelowImported(in, above, seen)
		}
	}
	return false
}
