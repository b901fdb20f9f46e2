package jsonscan

import (
	"iter"
	"strings"
)

// Kind is the type of a JSON value.
type Kind uint8

// The kinds. Missing is that of a key or an element that isn't there.
const (
	Missing Kind = iota
	Null
	Bool
	Number
	String
	List
	Object
)

// String names the kind for an error message.
func (k Kind) String() string {
	return [...]string{"nothing", "null", "bool", "number", "string", "array", "object"}[k]
}

// A Value is a part of some JSON that Parse has checked. The zero Value is
// missing. Every method may be called on a value of any kind, and gives nothing
// where it doesn't apply, so v.Get("a").At(0).Text() needs no checks.
type Value struct {
	doc *document
	at  uint32
}

func (v Value) node() *node { return &v.doc.nodes[v.at] }

// Kind returns the value's type.
func (v Value) Kind() Kind {
	if v.doc == nil {
		return Missing
	}
	return v.node().kind
}

// Exists is true for any value that is there, even null.
func (v Value) Exists() bool { return v.doc != nil }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return v.Kind() == Object }

// IsList reports whether the value is a list.
func (v Value) IsList() bool { return v.Kind() == List }

// IsString reports whether the value is a string.
func (v Value) IsString() bool { return v.Kind() == String }

// IsNested is true for an object or a list.
func (v Value) IsNested() bool { return v.Kind() >= List }

// IsNull is true for null, and for a value that is missing.
func (v Value) IsNull() bool { return v.Kind() <= Null }

// IsBlank is true for a value that is missing, null or "".
func (v Value) IsBlank() bool { return v.IsNull() || v.IsString() && len(v.Raw()) == 2 }

// Raw returns the value as it is written.
func (v Value) Raw() string {
	if v.doc == nil {
		return ""
	}
	return v.doc.text[v.node().start:v.node().end]
}

// Bytes is Raw, without a copy. The bytes must not be changed.
func (v Value) Bytes() []byte { return bytesOf(v.Raw()) }

func (d *document) key(n *node) string {
	if n.keyLength != oddKey {
		return d.text[n.key+1:][:n.keyLength]
	}
	end, _ := skipString(d.text, int(n.key))
	return unescape(d.text[n.key+1 : end-1])
}

// Get returns the first member of an object that has this key. It looks at each
// member in turn, so put the members of a very large object in a map.
func (v Value) Get(key string) Value {
	if !v.IsObject() {
		return Value{}
	}
	nodes := v.doc.nodes[:v.node().next]
	for i := v.at + 1; int(i) < len(nodes); i = nodes[i].next {
		if n := &nodes[i]; (int(n.keyLength) == len(key) || n.keyLength == oddKey) && v.doc.key(n) == key {
			return Value{v.doc, i}
		}
	}
	return Value{}
}

// Find is Get for a key that may be written in another letter case.
func (v Value) Find(key string) Value {
	if found := v.Get(key); found.Exists() || !v.IsObject() {
		return found
	}
	nodes := v.doc.nodes[:v.node().next]
	for i := v.at + 1; int(i) < len(nodes); i = nodes[i].next {
		if n := &nodes[i]; int(n.keyLength) == len(key) && strings.EqualFold(v.doc.key(n), key) {
			return Value{v.doc, i}
		}
	}
	return Value{}
}

// Path follows keys that are joined by dots, such as "agent.model.name".
func (v Value) Path(keys string) Value {
	for key := range strings.SplitSeq(keys, ".") {
		v = v.Get(key)
	}
	return v
}

// Has reports whether each of the keys is there, even if its value is null.
func (v Value) Has(keys ...string) bool {
	for _, key := range keys {
		if !v.Get(key).Exists() {
			return false
		}
	}
	return true
}

// First returns the value of the first of these keys that isn't blank.
func (v Value) First(keys ...string) Value {
	for _, key := range keys {
		if member := v.Get(key); !member.IsBlank() {
			return member
		}
	}
	return Value{}
}

// Or returns v, or other if v is blank.
func (v Value) Or(other Value) Value {
	if v.IsBlank() {
		return other
	}
	return v
}

// Members visits an object's keys and values in the order of the file.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if !v.IsObject() {
			return
		}
		for i, end := v.at+1, v.node().next; i < end; i = v.doc.nodes[i].next {
			if !yield(v.doc.key(&v.doc.nodes[i]), Value{v.doc, i}) {
				return
			}
		}
	}
}

// Elements visits a list's elements, with their places from 0.
func (v Value) Elements() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if !v.IsList() {
			return
		}
		place := 0
		for i, end := v.at+1, v.node().next; i < end; i = v.doc.nodes[i].next {
			if !yield(place, Value{v.doc, i}) {
				return
			}
			place++
		}
	}
}

// List returns a list's elements as a slice.
func (v Value) List() (elements []Value) {
	for _, element := range v.Elements() {
		elements = append(elements, element)
	}
	return elements
}

// AsList is List, but takes any other value that isn't null for a list of one.
func (v Value) AsList() []Value {
	if v.IsList() || v.IsNull() {
		return v.List()
	}
	return []Value{v}
}

// At returns the element at a place in a list. It steps over those before it.
func (v Value) At(place int) Value {
	for i, element := range v.Elements() {
		if i == place {
			return element
		}
	}
	return Value{}
}

// Last returns a list's last element.
func (v Value) Last() (last Value) {
	for _, element := range v.Elements() {
		last = element
	}
	return last
}

// Len counts a list's elements or an object's members.
func (v Value) Len() (n int) {
	if !v.IsNested() {
		return 0
	}
	for i, end := v.at+1, v.node().next; i < end; i = v.doc.nodes[i].next {
		n++
	}
	return n
}

// Embedded returns the object or list that a string holds as JSON. Any other
// value comes back as it is.
func (v Value) Embedded() Value {
	if inner := Embedded(v.Str()); inner.Exists() {
		return inner
	}
	return v
}

// Embedded returns the object or list that text holds as JSON, if it does.
func Embedded(text string) Value {
	text = strings.TrimSpace(text)
	if text == "" || text[0] != '{' && text[0] != '[' {
		return Value{}
	}
	v, _ := ParseString(text) // text that only starts like JSON is text
	return v
}
