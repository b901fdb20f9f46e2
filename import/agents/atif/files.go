package atif

import (
	"os"
	"path/filepath"
	"slices"

	"candor/import/jsonscan"
	"candor/import/source"
)

// resolve finds the file that a trajectory names, or returns "". A log is untrusted,
// so it may name no file outside its own folder. Any other path is taken for one on
// the machine that ran the agent, and only its last part is used.
func resolve(from, name string) string {
	if from == "" || name == "" {
		return ""
	}
	name = filepath.FromSlash(name)
	if !filepath.IsLocal(name) {
		name = filepath.Base(name)
	}
	path := filepath.Join(filepath.Dir(from), name)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return path
}

// A referrer is a trajectory that takes in another's file.
type referrer struct {
	path, id  string
	continues bool // the other is its continuation, and not a sub-agent
}

// maxFolders is how many folders above a trajectory one that names it is looked for.
const maxFolders = 3

// referrerOf looks among the files beside a trajectory, and those of the import above it.
func referrerOf(in *source.Input, path string) *referrer {
	if path == "" {
		return nil
	}
	folder := filepath.Dir(path)
	if found := referrersIn(in, folder, true)[path]; found != nil {
		return found
	}
	for range maxFolders {
		folder = filepath.Dir(folder)
		if found := referrersIn(in, folder, false)[path]; found != nil {
			return found
		}
	}
	return nil
}

// referrersIn reads a folder's trajectories, or only those in the import, for the files that they name.
func referrersIn(in *source.Input, folder string, all bool) map[string]*referrer {
	key := "imported trajectories in "
	if all {
		key = "trajectories in "
	}
	return source.Shared(in.Import, key+folder, func() map[string]*referrer {
		byFile := map[string]*referrer{}
		paths := slices.DeleteFunc(source.FilesIn(folder), func(path string) bool {
			return !source.IsJSON(path) || !all && !in.Import.Has(path) || !in.OpensWith(path, `"ATIF-`, `"agent"`) ||
				!in.Mentions(path, `"trajectory_path"`, `"continued_trajectory_ref"`)
		})
		for _, path := range paths {
			in.Peek(path, func(r *source.Record) bool {
				if Is(r) && r.Get("steps").IsList() {
					noteReferences(byFile, r.Value, referrer{path: path, id: sessionID(r.Value, source.Stem(path))})
				}
				return false
			})
		}
		return byFile
	})
}

func noteReferences(byFile map[string]*referrer, t jsonscan.Value, from referrer) {
	note := func(name jsonscan.Value, by referrer) {
		if path := resolve(from.path, name.Str()); path != "" && path != from.path && byFile[path] == nil {
			byFile[path] = &by
		}
	}
	note(t.Get("continued_trajectory_ref"), referrer{from.path, from.id, true})
	for _, step := range t.Get("steps").Elements() {
		for _, result := range step.Path("observation.results").Elements() {
			for _, ref := range result.Get("subagent_trajectory_ref").AsList() {
				if !step.Get("is_copied_context").Bool() {
					note(ref.Get("trajectory_path"), from)
				}
			}
		}
	}
	for _, sub := range t.Get("subagent_trajectories").Elements() {
		noteReferences(byFile, sub, from)
	}
}

// isTakenIn reports whether a trajectory of the import leads to this one.
func isTakenIn(in *source.Input) (taken bool) {
	seen := map[string]bool{in.Path(): true}
	for by := referrerOf(in, in.Path()); by != nil; by = referrerOf(in, by.path) {
		if seen[by.path] { // trajectories that name each other must not all be left out
			return false
		}
		seen[by.path], taken = true, taken || in.Import.Has(by.path)
	}
	return taken
}
