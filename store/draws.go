package store

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"candor/sessions"
)

// Draws returns the stored draws, oldest first. Their members have a Seq and
// no Session, and are sorted by it.
func (tx *Tx) Draws() ([]*sessions.Draw, error) {
	draws := make([]*sessions.Draw, tx.head.Draws)
	for i := range draws {
		payload, err := tx.get(drawBucket, key(uint64(i+1)))
		if err != nil {
			return nil, err
		}
		draws[i] = (&decoder{s: string(payload)}).draw()
	}
	return draws, nil
}

// Draws is Tx.Draws in a read of its own.
func (s *Store) Draws() (draws []*sessions.Draw, err error) {
	err = s.View(func(tx *Tx) error { draws, err = tx.Draws(); return err })
	return draws, err
}

// AddDraw stores a draw whose members have their Seq, unless its id is known.
func (tx *Tx) AddDraw(d *sessions.Draw) error {
	for n := range tx.head.Draws {
		payload, err := tx.get(drawBucket, key(n+1))
		if err != nil || (&decoder{s: string(payload)}).text() == d.ID {
			return err
		}
	}
	var buf encoder
	buf.draw(d)
	tx.head.Draws++
	return tx.put(drawBucket, key(tx.head.Draws), buf, codecS2)
}

// Members have few distinct lists of questions, so each list is written where
// it first appears and named by its number after that.
func (e *encoder) draw(d *sessions.Draw) {
	e.text(d.ID, d.Where, d.Rubric)
	e.uint(uint64(d.Seed))
	e.int(d.Size)
	e.uint(uint64(d.Time.Unix()))
	members := slices.SortedFunc(slices.Values(d.Members), func(a, b sessions.Member) int { return cmp.Compare(a.Seq, b.Seq) })
	e.int(len(members))
	lists := map[string]int{}
	var last uint64
	for _, m := range members {
		e.uint(m.Seq - last)
		last = m.Seq
		joined := strings.Join(m.Questions, "\x00")
		n, known := lists[joined]
		if !known {
			n = len(lists)
			lists[joined] = n
		}
		if e.int(n); !known {
			e.int(len(m.Questions))
			e.text(m.Questions...)
		}
	}
}

func (d *decoder) draw() *sessions.Draw {
	draw := &sessions.Draw{
		ID: d.text(), Where: d.text(), Rubric: d.text(), Seed: int64(d.uint()), Size: d.int(),
		Time: time.Unix(int64(d.uint()), 0).UTC(), Members: make([]sessions.Member, d.int()),
	}
	var lists [][]string
	var last uint64
	for i := range draw.Members {
		last += d.uint()
		n := d.int()
		if n == len(lists) {
			list := make([]string, d.int())
			for j := range list {
				list[j] = d.text()
			}
			lists = append(lists, list)
		}
		draw.Members[i] = sessions.Member{Seq: last, Questions: lists[n]}
	}
	return draw
}
