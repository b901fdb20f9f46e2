package maps

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"candor/import/jsonscan"
	"candor/import/source"
)

// A field says where one value comes from: a path, the file's own path, or the map.
type field struct {
	index, line int

	path string
	// folder counts up from the file: 1 is the folder that holds it.
	folder   int
	fileName bool
	fallback string // the fixed value, or the one to use if there is no other

	pattern  *regexp.Regexp    // picks a part of the value
	renames  map[string]string // by lower-case value
	optional bool
}

const wholeRecord = "@this"

// fromFile returns the name of the file, or of a folder above it.
func (f *field) fromFile(in *source.Input) string {
	if f.fileName {
		return strings.TrimSuffix(in.Name, tableExtension.FindString(in.Name))
	}
	path := in.Path()
	for range f.folder {
		path = filepath.Dir(path)
	}
	if in.Path() == "" || path == filepath.Dir(path) {
		return ""
	}
	return filepath.Base(path)
}

var tableExtension = regexp.MustCompile(`(?i)\.(csv|tsv|xlsx|parquet)$`)

// find returns what is at the field's place, before any default or renaming.
func (f *field) find(in *source.Input, v jsonscan.Value) (found jsonscan.Value) {
	switch {
	case f.path != "":
		found = follow(v, f.path)
	case f.fileName || f.folder > 0:
		if name := f.fromFile(in); name != "" {
			found = jsonscan.Quote(name)
		}
	}
	if f.pattern == nil || found.IsNull() {
		return found
	}
	if match := f.pattern.FindStringSubmatch(found.Text()); match != nil {
		return jsonscan.Quote(match[min(1, len(match)-1)])
	}
	return jsonscan.Value{}
}

// rename gives a value its default or its new name.
func (f *field) rename(found jsonscan.Value) jsonscan.Value {
	if found.IsNull() && f.renames["null"] == "" {
		if f.fallback == "" {
			return found
		}
		return jsonscan.Quote(f.fallback)
	}
	if len(f.renames) == 0 || found.IsNested() {
		return found
	}
	text := strings.ToLower(source.Trim(cmp.Or(found.Text(), "null")))
	for _, spelling := range [...]string{text, jsonscan.ShortNumber(text)} { // a table may have 1.0 for 1
		if to, ok := f.renames[spelling]; ok {
			return jsonscan.Quote(to)
		}
	}
	return found
}

// follow goes down a path. A key may have dots of its own, as a table's headings
// often do, and a string on the way may hold JSON.
func follow(v jsonscan.Value, path string) jsonscan.Value {
	if path == wholeRecord {
		return v
	}
	v = v.Embedded()
	if whole := memberNamed(v, path); whole.Exists() {
		return whole
	}
	if isQuery(path) {
		found, _ := jsonscan.ParseString(gjson.Get(v.Raw(), path).Raw) // missing where the path leads nowhere
		return found
	}
	if key, rest, more := strings.Cut(path, "."); more && v.IsNested() {
		return follow(memberNamed(v, key), rest)
	}
	return jsonscan.Value{}
}

// isQuery is true for a path that uses more of GJSON's syntax than keys and dots.
func isQuery(path string) bool { return strings.ContainsAny(path, `#@*?|\[{!`) }

// memberNamed returns a list's element by its place, or an object's member by its key.
func memberNamed(v jsonscan.Value, key string) jsonscan.Value {
	if place, err := strconv.Atoi(key); err == nil && v.IsList() {
		if place < 0 {
			place += v.Len()
		}
		return v.At(place)
	}
	if exact := v.Get(key); exact.Exists() {
		return exact
	}
	for other, member := range v.Members() {
		if sameHeading(other, key) {
			return member
		}
	}
	return jsonscan.Value{}
}

// sameHeading ignores letter case, and whether words are parted by a space, - or _.
func sameHeading(a, b string) bool {
	return len(a) == len(b) && strings.EqualFold(wordBreaks.Replace(a), wordBreaks.Replace(b))
}

var wordBreaks = strings.NewReplacer(" ", "_", "-", "_")
