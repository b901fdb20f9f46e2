package store

import (
	"encoding/binary"
	"time"
)

// Stored values are binary, and are built from unsigned varints and from strings
// that start with their length.
type encoder []byte

func (e *encoder) uint(n uint64)  { *e = binary.AppendUvarint(*e, n) }
func (e *encoder) int(n int)      { e.uint(uint64(n)) }
func (e *encoder) fixed(n uint64) { *e = binary.LittleEndian.AppendUint64(*e, n) }

func (e *encoder) text(texts ...string) {
	b := *e
	for _, s := range texts {
		b = append(binary.AppendUvarint(b, uint64(len(s))), s...)
	}
	*e = b
}

// flags writes up to seven booleans in one byte.
func (e *encoder) flags(flags ...bool) {
	var bits byte
	for i, set := range flags {
		if set {
			bits |= 1 << i
		}
	}
	*e = append(*e, bits)
}

// A decoder reads a copy of a payload, and its strings are parts of that one
// copy. It panics past the end, which the payload's checksum rules out.
type decoder struct {
	s  string
	at int
}

func (d *decoder) more() bool { return d.at < len(d.s) }

func (d *decoder) uint() uint64 {
	var n uint64
	for shift := 0; ; shift += 7 {
		b := d.s[d.at]
		d.at++
		n |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
}

func (d *decoder) int() int { return int(d.uint()) }

func (d *decoder) fixed() uint64 {
	d.at += 8
	return binary.LittleEndian.Uint64([]byte(d.s[d.at-8 : d.at]))
}

func (d *decoder) text() string {
	s, at := d.s, d.at+1
	n := int(s[at-1])
	if n >= 0x80 {
		n = d.int()
		at = d.at
	}
	d.at = at + n
	return s[at : at+n]
}

func (d *decoder) flags(flags ...*bool) {
	bits := d.uint()
	for i, flag := range flags {
		*flag = bits>>i&1 == 1
	}
}

// Sessions, logs and sources are lists of fields. A field is a tag and a string.
// A reader passes over a tag that it doesn't know, so adding a field needs no
// new format. A tag's number must never be given another meaning.
type tag byte

// start writes a field even if it is empty, since it starts a new part, such as a message.
func (e *encoder) start(t tag, value string) {
	*e = append(*e, byte(t))
	e.text(value)
}

// field writes a field unless it is empty.
func (e *encoder) field(t tag, value string) {
	if value != "" {
		e.start(t, value)
	}
}

func (e *encoder) flagField(t tag, set bool) {
	if set {
		e.start(t, "")
	}
}

// numbers writes a field that holds numbers.
func (e *encoder) numbers(t tag, numbers ...uint64) {
	var room [64]byte
	value := room[:0]
	for _, n := range numbers {
		value = binary.AppendUvarint(value, n)
	}
	*e = append(binary.AppendUvarint(append(*e, byte(t)), uint64(len(value))), value...)
}

func (e *encoder) intField(t tag, n int) {
	if n != 0 {
		e.numbers(t, uint64(n))
	}
}

func (e *encoder) timeField(t tag, at time.Time) {
	if !at.IsZero() {
		e.numbers(t, uint64(at.Unix()), uint64(at.Nanosecond()))
	}
}

// field reads the next field.
func (d *decoder) field() (tag, string) {
	t := tag(d.s[d.at])
	d.at++
	return t, d.text()
}

func intOf(value string) int { return (&decoder{s: value}).int() }

func timeOf(value string) time.Time {
	d := decoder{s: value}
	return time.Unix(int64(d.uint()), int64(d.uint())).UTC()
}

// last returns the part that the fields now being read belong to.
func last[T any](list []T) *T { return &list[len(list)-1] }

func oneIf(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
