package store

import (
	"encoding/binary"
	"slices"
	"time"

	"candor/sessions"
)

// The values that there are many of are binary: unsigned varints, and strings
// that start with their length. The order of the fields is the store format.

type encoder []byte

func (e *encoder) uint(n uint64) { *e = binary.AppendUvarint(*e, n) }
func (e *encoder) int(n int)     { e.uint(uint64(n)) }

func (e *encoder) text(texts ...string) {
	b := *e
	for _, s := range texts {
		b = append(binary.AppendUvarint(b, uint64(len(s))), s...)
	}
	*e = b
}

func (e *encoder) bool(b bool) {
	if b {
		e.uint(1)
	} else {
		e.uint(0)
	}
}

func (e *encoder) tags(tags []sessions.Tag) {
	e.int(len(tags))
	for _, t := range tags {
		e.text(t.Name, t.Value)
	}
}

// A decoder reads a copy of a payload, and its strings are parts of that one
// copy. It panics past the end, which a checksum rules out and guard catches.
type decoder struct {
	s  string
	at int
}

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

func (d *decoder) int() int   { return int(d.uint()) }
func (d *decoder) bool() bool { return d.uint() != 0 }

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

func (d *decoder) tags(buf []sessions.Tag) []sessions.Tag {
	for range d.int() {
		buf = append(buf, sessions.Tag{Name: d.text(), Value: d.text()})
	}
	return buf
}

// links lead from a session's row to the rest of it.
type links struct {
	parts, exchanges int // how many values it has in those buckets
	source           uint64
	body             place // of its last revision
}

func (e *encoder) place(p place) {
	e.uint(p.block)
	e.int(p.offset)
	e.int(p.rawSize)
	e.int(p.decodedSize)
}

func (d *decoder) place() place { return place{d.uint(), d.int(), d.int(), d.int()} }

func (e *encoder) row(r *sessions.Row, c links) {
	e.text(r.ID, r.Model, r.Condition, string(r.Outcome))
	for _, n := range [...]int{r.Revision, r.Calls, r.Results, c.parts, c.exchanges} {
		e.int(n)
	}
	e.uint(c.source)
	e.place(c.body)
	e.bool(r.Removed)
	e.bool(r.Offered)
	e.tags(r.Tags)
	e.int(len(r.Called))
	e.text(r.Called...)
	e.int(len(r.Forks))
	for _, f := range r.Forks {
		e.text(f.Name)
		e.bool(f.Failed)
	}
	e.int(len(r.Votes))
	for i := range r.Votes {
		v := &r.Votes[i]
		e.text(v.Question, v.Rubric, v.Rater, string(v.Kind), v.Latest)
		plain := v.Blind == v.Latest && v.Settled+v.SettledBlind+string(v.Failure)+v.Draw == ""
		if e.bool(plain); !plain {
			e.text(v.Blind, v.Settled, v.SettledBlind, string(v.Failure), v.Draw)
		}
	}
}

// row reuses r's slices. It leaves Seq and Source to the caller.
func (d *decoder) row(r *sessions.Row) (c links) {
	r.ID, r.Model, r.Condition, r.Outcome = d.text(), d.text(), d.text(), sessions.Outcome(d.text())
	r.Revision, r.Calls, r.Results, c.parts, c.exchanges = d.int(), d.int(), d.int(), d.int(), d.int()
	c.source, c.body, r.Removed, r.Offered = d.uint(), d.place(), d.bool(), d.bool()
	r.Tags, r.Called, r.Forks, r.Votes = d.tags(r.Tags[:0]), r.Called[:0], r.Forks[:0], r.Votes[:0]
	for range d.int() {
		r.Called = append(r.Called, d.text())
	}
	for range d.int() {
		r.Forks = append(r.Forks, sessions.Fork{Name: d.text(), Failed: d.bool()})
	}
	for range d.int() {
		r.Votes = slices.Grow(r.Votes, 1)[:len(r.Votes)+1]
		v := &r.Votes[len(r.Votes)-1]
		v.Question, v.Rubric, v.Rater, v.Kind, v.Latest = d.text(), d.text(), d.text(), sessions.Kind(d.text()), d.text()
		if d.bool() {
			v.Blind, v.Settled, v.SettledBlind, v.Failure, v.Draw = v.Latest, "", "", "", ""
		} else {
			v.Blind, v.Settled, v.SettledBlind, v.Failure, v.Draw = d.text(), d.text(), d.text(), sessions.Action(d.text()), d.text()
		}
	}
	return c
}

// part writes what one write added to a log: all that comes after from. It
// names its session, so that it can be salvaged on its own.
func (e *encoder) part(l *Log, from lengths) {
	e.text(l.ID)
	e.int(len(l.Revisions) - from.revisions)
	for _, r := range l.Revisions[from.revisions:] {
		e.uint(r.Source)
		e.int(r.Line)
		e.bool(r.Joined)
		e.place(r.place)
	}
	e.int(len(l.Overlays) - from.overlays)
	for _, overlay := range l.Overlays[from.overlays:] {
		e.tags(overlay)
	}
	e.int(len(l.Entries) - from.entries)
	for i := range l.Entries[from.entries:] {
		x := &l.Entries[from.entries+i]
		e.text(x.ID, x.Question, x.Rater, string(x.Kind), x.Rubric, string(x.Action), x.Value, x.Note, x.Draw)
		e.int(x.Revision)
		e.bool(x.Blind)
		e.uint(uint64(x.Time.Unix()))
		e.int(x.Time.Nanosecond())
	}
	e.int(len(l.Seen) - from.seen)
	for _, s := range l.Seen[from.seen:] {
		e.text(s.Question, s.Rater, s.Rubric)
		e.bool(s.Judge)
	}
}

// part adds what it reads to l.
func (d *decoder) part(l *Log) {
	l.ID = d.text()
	for range d.int() {
		l.Revisions = append(l.Revisions, Revision{Source: d.uint(), Line: d.int(), Joined: d.bool(), place: d.place()})
	}
	for range d.int() {
		l.Overlays = append(l.Overlays, d.tags(nil))
	}
	for range d.int() {
		l.Entries = append(l.Entries, sessions.Entry{
			Session: l.ID, ID: d.text(), Question: d.text(), Rater: d.text(), Kind: sessions.Kind(d.text()),
			Rubric: d.text(), Action: sessions.Action(d.text()), Value: d.text(), Note: d.text(), Draw: d.text(),
			Revision: d.int(), Blind: d.bool(), Time: time.Unix(int64(d.uint()), int64(d.uint())).UTC(),
		})
	}
	for range d.int() {
		l.Seen = append(l.Seen, sessions.Seen{Session: l.ID, Question: d.text(), Rater: d.text(), Rubric: d.text(), Judge: d.bool()})
	}
}
