package importer

import "context"

// A Series joins forks that lie in different files of one import, such as a
// file of trials and a file for each question. It holds back the records of
// files that show no forks of their own, as far as one look-ahead goes.
type Series struct{ held joiner }

// hold takes over what is still in a finished file's window, if it can.
func (s *Series) hold(r *reader) bool {
	j := &r.forks
	if s == nil || j.off || r.opts.Followups == followLastTurn ||
		len(s.held.window)+len(j.window) > 2*windowItems || s.held.size+j.size > 2*windowBytes {
		return false
	}
	if j.learn(j.window, false); j.prefixes != nil {
		return false
	}
	for _, it := range j.window {
		it.from = r
	}
	s.held.window, s.held.size = append(s.held.window, j.window...), s.held.size+j.size
	return true
}

// Finish sends on what was held back, each record through its own file's emit.
func (s *Series) Finish(ctx context.Context) (err error) {
	defer catch(&err)
	r := newReader(ctx, File{}, Options{})
	r.forks = s.held
	r.forks.strict = true
	return r.releaseForks(len(r.forks.window))
}
