package importer

import (
	"encoding/binary"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"candor/sessions"
)

// A hasher hashes a sequence of strings so that their boundaries count.
type hasher struct{ xxhash.Digest }

func newHasher() *hasher {
	h := &hasher{}
	h.Reset()
	return h
}

func (h *hasher) number(n uint64) {
	var b [8]byte
	binary.LittleEndian.PutUint64(b[:], n)
	_, _ = h.Write(b[:]) // a hash never fails
}

func (h *hasher) add(parts ...string) {
	for _, p := range parts {
		h.number(uint64(len(p)))
		_, _ = h.WriteString(p)
	}
}

func (h *hasher) messages(messages []sessions.Message) {
	h.number(uint64(len(messages)))
	for i := range messages {
		m := &messages[i]
		h.add(m.Role, m.Name, m.Model, m.Text, m.Reasoning, m.CallID)
		h.number(uint64(len(m.Calls)))
		for _, c := range m.Calls {
			h.add(c.ID, c.Name, c.Arguments)
		}
	}
}

// contentHash goes into stored ids, so it must never change. It leaves out tool
// schemas, whose spelling depends on what wrote the JSON.
func contentHash(s *sessions.Session) uint64 {
	h := newHasher()
	h.add(s.Model, s.Condition, s.SubmissionTool, s.Reference, s.Error)
	h.messages(s.Messages)
	h.number(uint64(len(s.Tags)))
	for _, t := range s.Tags {
		h.add(t.Name, t.Value)
	}
	for _, t := range s.Tools {
		h.add(t.Name, t.Description)
	}
	return h.Sum64()
}

// contentID names a session that has no id of its own. Like every id made
// here, it starts with a letter so that no spreadsheet takes it for a number.
func (r *reader) contentID(content uint64) string {
	h := newHasher()
	h.number(content)
	h.add(r.name)
	h.number(uint64(r.copies[content]))
	r.copies[content]++
	return fmt.Sprintf("s%016x", h.Sum64())
}

// qualified makes a format's id unique, by adding a hash of what tells its
// session from others that use the same one.
func qualified(id string, distinct ...string) string {
	h := newHasher()
	h.add(distinct...)
	return fmt.Sprintf("%s.r%012x", id, h.Sum64()>>16)
}

// opening hashes a session up to its first reply: the part that is the same in
// a log that has grown, and seldom the same in another run.
func opening(messages []sessions.Message) string {
	end := 0
	for end < len(messages) && messages[end].Role != sessions.Assistant {
		end++
	}
	h := newHasher()
	h.messages(messages[:min(end+1, len(messages))])
	return string(h.Sum(nil))
}
