package tui

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"candor/internal/labels"
	"candor/internal/query"
	"candor/store"
)

// A list is the Sessions screen, or with about the sessions behind a count.
// It keeps only sequence numbers, and reads the rows that are on screen.
type list struct {
	app   *app
	about string
	where *query.Filter
	order *query.Field
	down  bool

	stops []stop
	// reveals is true if being listed tells something of the others' labels.
	reveals bool
	at, top int
	rows    map[uint64]*labels.Row
	scan    job
	scanned int // the store's number of sessions at the last scan, or -1

	preview    *document
	previewSeq uint64
	previewing job
}

func newList(a *app) *list {
	where, _ := a.view.Parse(a.Where) // checked when the store was opened
	return &list{app: a, where: where, scanned: -1}
}

func (l *list) loading() bool { return l.scan.running() && len(l.stops) == 0 }

func (l *list) enter() {
	l.rows = map[uint64]*labels.Row{}
	// A filtered list holds still while its sessions are labelled.
	if l.about == "" && l.scanned != l.app.view.Catalog.Sessions && !l.scan.running() {
		l.load()
	}
}

func (l *list) load() {
	a, where, order, down := l.app, l.where, l.order, l.down
	v := a.view
	l.reveals = v.Reveals(where.Fields()...) || order != nil && v.Reveals(*order)
	l.stops, l.at, l.top, l.scanned, l.rows = nil, 0, 0, -1, map[uint64]*labels.Row{}
	if where.Text == "" && order == nil { // the first screen doesn't wait for the rest
		var err error
		if l.stops, err = findStops(a.ctx, v, where, nil, false, 200); err != nil {
			a.complain(err)
			return
		}
	}
	a.start(&l.scan, "Reading", func(ctx context.Context, _ *run) (func(), error) {
		stops, err := findStops(ctx, v, where, order, down, 0)
		if err != nil {
			return nil, err
		}
		return func() {
			l.stops, l.scanned = stops, v.Catalog.Sessions
			for _, s := range a.stacks[0] { // a session opened meanwhile gets the rest too
				if r, ok := s.(*reader); ok && r.at == &l.at {
					r.stops = stops
				}
			}
		}, nil
	})
}

func findStops(ctx context.Context, v *query.View, where *query.Filter, order *query.Field, down bool, limit int) ([]stop, error) {
	scan := query.Scan{Where: where}
	if order != nil {
		scan.Fields = []query.Field{*order}
	}
	meansItems := where.OnItems() || slices.ContainsFunc(append(where.Fields(), scan.Fields...), query.Field.ReadsLabels)
	var stops []stop
	keys := map[uint64]string{}
	err := v.List(ctx, scan, func(s *query.Subject) error {
		next := stop{seq: s.Row.Seq}
		if meansItems {
			// Those that the filter chose come first, to get the focus.
			for _, item := range append(slices.Clone(s.Items), where.Asked(s, s.Row.Items(&v.Scheme.Rubric, nil))...) {
				if !slices.Contains(next.questions, item) {
					next.questions = append(next.questions, labels.ItemNamed(strings.Clone(item.Name())))
				}
			}
		}
		if order != nil {
			first := append(s.Items, labels.WholeSession)[0]
			key := s.Values(order, first, nil)[0]
			keys[next.seq] = strings.Clone(key[:min(len(key), 100)])
		}
		if stops = append(stops, next); len(stops) == limit {
			return store.ErrStop
		}
		return nil
	})
	if order != nil {
		slices.SortStableFunc(stops, func(a, b stop) int {
			if down {
				a, b = b, a
			}
			return compareValues(keys[a.seq], keys[b.seq])
		})
	}
	return stops, err
}

// compareValues puts numbers first, in their own order.
func compareValues(a, b string) int {
	number := func(s string) (float64, int) {
		if s != "" && s[0] <= '9' {
			if x, err := strconv.ParseFloat(s, 64); err == nil {
				return x, 0
			}
		}
		return 0, 1
	}
	x, textA := number(a)
	y, textB := number(b)
	return cmp.Or(textA-textB, cmp.Compare(x, y), strings.Compare(a, b))
}

func (l *list) pageSize() int { return max(1, l.app.bodyHeight()-2) }

func (l *list) onScreen() []stop { return l.stops[l.top:min(len(l.stops), l.top+l.pageSize())] }

func (l *list) prepare() {
	l.at = clamp(l.at, 0, max(0, len(l.stops)-1))
	l.top = clamp(clamp(l.top, l.at-l.pageSize()+1, l.at), 0, max(0, len(l.stops)-l.pageSize()))
	if err := l.readRows(); err != nil {
		l.app.complain(err)
	}
	if a := l.app; a.width >= previewFrom && len(l.stops) > 0 && l.previewSeq != l.stops[l.at].seq {
		seq, desk := l.stops[l.at].seq, a.desk
		l.previewSeq = seq
		a.start(&l.previewing, "", func(context.Context, *run) (func(), error) {
			c, err := desk.Open(seq)
			if err != nil {
				return nil, err
			}
			return func() { l.preview = a.newDocument(withForks(&c.Record().Session), gutterWidth) }, nil
		})
	}
}

// readRows reads the rows on screen. Where being listed tells their labels,
// the store is told first; only what reaches the screen counts as seen.
func (l *list) readRows() error {
	missing := slices.DeleteFunc(slices.Clone(l.onScreen()), func(s stop) bool { return l.rows[s.seq] != nil })
	if len(missing) == 0 {
		return nil
	}
	if l.reveals {
		var items []labels.Ref
		for _, s := range missing {
			for _, question := range s.questions {
				items = append(items, labels.Ref{Seq: s.seq, Item: question})
			}
		}
		if err := l.app.desk.Expose(labels.Exposure{All: items}); err != nil {
			return err
		}
	}
	return l.app.view.Store.View(func(tx *store.Tx) error {
		for _, s := range missing {
			row, err := tx.Row(s.seq)
			if err != nil {
				return err
			}
			l.rows[s.seq] = row
		}
		return nil
	})
}

func (l *list) keys() []binding {
	a := l.app
	onSession := func(do func()) func() {
		return func() {
			if len(l.stops) == 0 || l.rows[l.stops[l.at].seq] == nil {
				a.say("There is no session here.")
			} else {
				do()
			}
		}
	}
	keys := append([]binding{
		on("enter l right", "open the session", onSession(func() {
			a.push(&reader{app: a, stops: l.stops, at: &l.at, revealed: l.reveals})
		})).footer("open").waiting(),
	}, moving("the selection", l.pageSize()+2, func(by int) { l.at += by })...)
	keys = append(keys, on("Y", "copy the session's id", onSession(func() { a.copy("the id", l.rows[l.stops[l.at].seq].ID) })))
	if l.about != "" {
		return keys
	}
	keys = append(keys,
		on("/", "filter the sessions", func() {
			a.askFilter(l.where.Text, func(f *query.Filter) error { l.where = f; l.load(); return nil })
		}).footer("filter"),
		on("o", "sort by a field; the same one again reverses it", l.pickOrder).footer("sort"),
		on("w", "write these sessions (.jsonl), their labels (.csv) or their report", func() { a.askExport("sessions.jsonl", l.where.Text) }).footer("write"),
		on("ctrl+r", "read the list again", func() { a.refresh(); l.load() }),
	)
	if l.where.Text != "" && !l.scan.running() {
		keys = append(keys, on("esc", "clear the filter", func() { l.where = &query.Filter{}; l.load() }).footer("clear"))
	}
	if a.Judge != nil {
		keys = append(keys, on("J", "have a model judge these sessions", func() { a.askJudge(l.where) }).footer("judge"))
	}
	return keys
}

func (l *list) pickOrder() {
	p := &picker{app: l.app, title: "Sort by"}
	p.add("import order", "", func() { l.order = nil; l.load() })
	for _, name := range l.app.fieldNames() {
		f, err := l.app.view.Field(name)
		if err != nil || name == "text" {
			continue
		}
		p.add(name, either(l.app.view.Reveals(f), "counts as seeing the labels of the sessions shown", ""), func() {
			l.down, l.order = l.order != nil && *l.order == f && !l.down, &f
			l.load()
		})
	}
	l.app.push(p)
}
