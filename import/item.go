package importer

import (
	"cmp"
	"fmt"

	"github.com/tidwall/gjson"

	"candor/sessions"
)

// An item is a Found on its way out. Workers make items from values alone;
// what depends on the rest of the file, such as ids and forks, comes after.
type item struct {
	Found
	content uint64  // the session's hash, if it has no id
	joins   bool    // it may be a fork of, or the parent of, another record
	shape   *shape  // set if it could be split, or be what others were forked from
	stray   bool    // no reader knew it; Err says so
	silent  bool    // it shows what the file is, and holds nothing to pass on
	from    *reader // set while a Series holds it
	doc     *doc    // set for a stray value, and for a part of a longer log
}

func sessionItem(s *sessions.Session, raw []byte) *item {
	return &item{Found: Found{Session: s, Raw: raw}}
}

func failure(where string, err error) *item { return &item{Found: Found{Where: where, Err: err}} }

func notice(format string, args ...any) *item {
	return &item{Found: Found{Notice: fmt.Sprintf(format, args...)}}
}

// maxTag is the longest value that is taken for a factor and not for content.
const maxTag = 200

// addTags makes tags of an object's short scalars, leaving those already set.
func addTags(s *sessions.Session, v value) {
	each(v, func(name string, v value) {
		if v.Type == gjson.JSON || len(v.Str) > maxTag || len(s.Tags) >= sessions.MaxTags {
			return
		}
		if condition, err := sessions.ParseCondition(text(v)); name == "condition" && err == nil {
			s.Condition = condition
		} else if s.Tags.Get(name) == "" {
			s.Tags.Set(name, text(v))
		}
	})
}

// prepare does what needs no other record, so that workers can share it.
func (r *reader) prepare(it *item) {
	s := it.Session
	if s == nil {
		return
	}
	if s.Condition == "" {
		s.Condition = sessions.Unknown
	}
	if it.joins && r.opts.Followups != followNone {
		forkOfParent(it)
	}
	if !it.Fork && len(s.Followups) == 0 && it.Origin == nil && r.opts.Followups != followNone {
		it.shape = shapeOf(it, r.opts.Followups == followLastTurn)
	}
	if s.ID == "" {
		it.content = contentHash(s)
	}
}

// send passes an item on, by way of the search for forks.
func (r *reader) send(items ...*item) error {
	for _, it := range items {
		if err := r.joinForks(it); err != nil {
			return err
		}
	}
	return nil
}

// sendAs is send for items that no worker has prepared.
func (r *reader) sendAs(format string, items ...*item) error {
	for _, it := range items {
		it.Format = format
		r.prepare(it)
	}
	return r.send(items...)
}

// deliver emits an item. Each notice is given once a file.
func (r *reader) deliver(it *item) error {
	if r = cmp.Or(it.from, r); it.silent {
		return nil
	}
	if it.Notice != "" {
		if r.noticed[it.Notice] || len(r.noticed) >= maxNotices {
			return nil
		}
		r.noticed[it.Notice] = true
	}
	if s := it.Session; s != nil {
		if s.ID == "" {
			s.ID = r.contentID(it.content)
		}
		for i := range it.Labels {
			if it.Labels[i].Session == "" {
				it.Labels[i].Session = s.ID
			}
		}
	}
	return r.emit(&it.Found)
}

const maxNotices = 50
