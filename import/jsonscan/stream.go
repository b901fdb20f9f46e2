package jsonscan

import (
	"fmt"
	"slices"
	"strings"
)

// This file walks one value that is too large to hold, a member at a time.

// EachMember steps through the object that comes next. visit is given each key,
// and must take its value with Value, EachMember or EachElement.
func (s *Splitter) EachMember(visit func(key string) error) error {
	if !s.skip('{') {
		return s.damaged()
	}
	for !s.skip('}') {
		quoted, err := s.Value()
		if err != nil {
			return err
		}
		key, err := Parse(quoted.Raw)
		if err != nil || !key.IsString() || !s.skip(':') {
			return s.damaged()
		}
		if err := visit(key.Str()); err != nil {
			return err
		}
	}
	return nil
}

// EachElement takes the list that comes next, and visits its elements.
func (s *Splitter) EachElement(visit func(Piece) error) error {
	if !s.skip('[') {
		return s.damaged()
	}
	for !s.skip(']') {
		p, err := s.Value()
		if err != nil {
			return err
		}
		if err := visit(p); err != nil {
			return err
		}
	}
	return nil
}

// AtList reports whether a list comes next.
func (s *Splitter) AtList() bool {
	c, _ := s.peek()
	return c == '['
}

// skip takes the next byte if it is the one wanted.
func (s *Splitter) skip(want byte) bool {
	c, _ := s.peek()
	if c == want {
		s.take(1)
	}
	return c == want
}

func (s *Splitter) damaged() error {
	if err := s.Failure(); err != nil {
		return err
	}
	return fmt.Errorf("line %d: not valid JSON: the log is cut off or damaged", s.line)
}

// Peek returns the object under a key of the object that head starts with, unless
// one of the keys in stop comes first. If head ends within it, it has those of its
// members that are whole.
func Peek(head []byte, key string, stop ...string) (found Value) {
	s := &Splitter{buf: head, err: errMore}
	_ = s.EachMember(func(other string) error { // it ends in an error wherever head does
		if slices.Contains(stop, other) {
			return errMore
		}
		if other != key {
			_, err := s.Value()
			return err
		}
		var whole []string
		_ = s.EachMember(func(inner string) error {
			p, err := s.Value()
			if err == nil {
				whole = append(whole, Quote(inner).Raw()+":"+string(p.Raw))
			}
			return err
		})
		found, _ = ParseString("{" + strings.Join(whole, ",") + "}") // missing if it is broken
		return errMore
	})
	return found
}
