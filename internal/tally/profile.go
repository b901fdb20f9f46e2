package tally

import (
	"math"
	"slices"

	"candor/internal/labels"
	"candor/internal/query"
)

// A profile counts a row's sessions by model, condition and each tag, to tell
// whether two rows differ in more than what they are compared on.
type profile struct {
	n       int
	factors []factor
	next    int
}

type factor struct {
	name   string
	values []labelCount
	many   bool // so many values that it identifies sessions, and is no factor
}

const maxFactorValues = 50

func (p *profile) add(row *labels.Row) {
	p.n, p.next = p.n+1, 0
	p.count("model", row.Model, 1)
	p.count("condition", row.Condition, 1)
	for _, tag := range row.Tags {
		if tag.Name == "model" || tag.Name == "condition" {
			tag.Name = query.TagField(tag.Name)
		}
		p.count(tag.Name, tag.Value, 1)
	}
}

func (p *profile) merge(other *profile) {
	p.n += other.n
	for _, f := range other.factors {
		for _, v := range f.values {
			p.count(f.name, v.label, v.n)
		}
	}
}

func (p *profile) count(name, value string, n int) {
	// Sessions mostly have the same tags, so the one after the last is likely.
	if p.next >= len(p.factors) || p.factors[p.next].name != name {
		if p.next = slices.IndexFunc(p.factors, func(f factor) bool { return f.name == name }); p.next < 0 {
			p.next, p.factors = len(p.factors), append(p.factors, factor{name: name})
		}
	}
	f := &p.factors[p.next]
	p.next++
	if !f.many {
		f.values = countLabel(f.values, value, n)
		f.many = len(f.values) > maxFactorValues
	}
}

func (p *profile) factor(name string) *factor {
	for i := range p.factors {
		if p.factors[i].name == name {
			return &p.factors[i]
		}
	}
	return nil
}

// shares gives each value's share of the sessions; "" is a missing tag.
func (p *profile) shares(name string) (shares map[string]float64, many bool) {
	shares = map[string]float64{}
	missing := p.n
	if f := p.factor(name); f != nil {
		many = f.many
		for _, v := range f.values {
			shares[v.label], missing = float64(v.n)/float64(p.n), missing-v.n
		}
	}
	if missing > 0 {
		shares[""] += float64(missing) / float64(p.n)
	}
	return shares, many
}

// differs names the fields that have a value on one side only, or whose mix
// of values is so unlike that a quarter of one side would have to change.
func (p *profile) differs(other profile, comparedOn string) []string {
	names := []string{}
	if p.n == 0 || other.n == 0 {
		return names
	}
	for _, f := range append(p.factors[:len(p.factors):len(p.factors)], other.factors...) {
		a, manyA := p.shares(f.name)
		b, manyB := other.shares(f.name)
		differ, moved := len(a) != len(b), 0.0
		for value, share := range a {
			differ, moved = differ || b[value] == 0, moved+math.Abs(share-b[value])/2
		}
		if (differ || moved > 0.25) && !manyA && !manyB && f.name != comparedOn && "tag."+f.name != comparedOn {
			names = addOnce(names, f.name)
		}
	}
	return names
}
