package inspect

import (
	"strings"

	"github.com/cespare/xxhash/v2"

	"candor/import/jsonscan"
	"candor/sessions"
)

// attachments are the long strings of a sample, which its events refer to by key.
type attachments map[string]*attachment

type attachment struct {
	quoted string // as JSON
	hash   uint64 // 0 until it is needed
}

func (a attachments) add(key string, v jsonscan.Value) {
	quoted := v.Raw()
	if strings.HasPrefix(quoted, `"data:`) && strings.Contains(quoted[:min(len(quoted), 100)], ";base64,") {
		quoted = `"` + sessions.FilePlaceholder + `"`
	}
	a[key] = &attachment{quoted: quoted}
}

// referredBy returns the attachment that a quoted JSON string stands for, or nil.
func (a attachments) referredBy(quoted string) *attachment {
	for _, scheme := range [...]string{`"attachment://`, `"tc://`, `"attachment:\/\/`, `"tc:\/\/`} {
		if rest, ok := strings.CutPrefix(quoted, scheme); ok && len(rest) <= maxReference {
			return a[strings.TrimSuffix(rest, `"`)]
		}
	}
	return nil
}

// maxReference is longer than any reference that Inspect writes.
const maxReference = 200

// hash returns the same hash and size for a value and for a reference to it.
func (a attachments) hash(v jsonscan.Value) (hash uint64, size int) {
	target := a.referredBy(v.Raw())
	if target == nil {
		return xxhash.Sum64String(v.Raw()), len(v.Raw())
	}
	if target.hash == 0 {
		target.hash = xxhash.Sum64String(target.quoted)
	}
	return target.hash, len(target.quoted)
}

// hashDeep hashes a value of any kind, whatever its layout and its references.
func (a attachments) hashDeep(v jsonscan.Value) (hash uint64) {
	if !v.IsNested() {
		hash, _ = a.hash(v)
		return hash
	}
	for key, member := range v.Members() { // summed, since their order means nothing
		hash += mix(xxhash.Sum64String(key), a.hashDeep(member))
	}
	for _, element := range v.Elements() {
		hash = mix(hash, a.hashDeep(element))
	}
	return hash
}

// mix combines hashes, so that their order counts.
func mix(hashes ...uint64) (mixed uint64) {
	for _, hash := range hashes {
		mixed = (mixed ^ hash + 1) * 0x9e3779b97f4a7c15
		mixed ^= mixed >> 29
	}
	return mixed
}

// resolve returns a value with each attachment in the place of its reference. A
// reference to nothing stays, where it can be seen.
func (e *episode) resolve(v jsonscan.Value) jsonscan.Value {
	raw := v.Raw()
	var parts []string
	copied := 0
	// Each reference has a slash, which few other strings have.
	for at := 0; len(e.attachments) > 0; at++ {
		slash := strings.IndexByte(raw[at:], '/')
		if slash < 0 {
			break
		}
		at += slash
		start, end := referenceAround(raw, at)
		if target := e.attachments.referredBy(raw[start:end]); target != nil && start >= copied {
			if !e.spend(len(target.quoted)) {
				return v
			}
			parts = append(parts, raw[copied:start], target.quoted)
			copied, at = end, end-1
		}
	}
	if parts == nil {
		return v
	}
	resolved, err := jsonscan.ParseString(strings.Join(append(parts, raw[copied:]), ""))
	if err != nil {
		e.fail(err)
		return v
	}
	return resolved
}

// referenceAround returns the bounds of the string whose scheme ends at a slash, with its
// quotes. They are empty if no scheme does.
func referenceAround(raw string, slash int) (start, end int) {
	for _, scheme := range [...]string{`"attachment:`, `"tc:`} {
		before, found := strings.CutSuffix(strings.TrimSuffix(raw[:slash], `\`), scheme)
		if found && !strings.HasSuffix(before, `\`) {
			return len(before), slash + strings.IndexByte(raw[slash:], '"') + 1
		}
	}
	return 0, 0
}

// textOf returns a value as text, with its attachments.
func (e *episode) textOf(v jsonscan.Value) string { return e.resolve(v).Text() }
