package importer

import (
	"errors"
	"fmt"
	"regexp"
)

const (
	// maxStrays is how many unknown values may open a file of records.
	maxStrays = 1000
	// keptStrays of them keep their bytes, by which the file is described.
	keptStrays = 8
)

// A collector sees a JSON file's items in order. It holds back complaints until
// the file has proved to be one of ours, and gathers the lines of a log that is
// one session.
type collector struct {
	r      *reader
	known  bool
	strays []*item

	log     *format
	lines   []*doc
	logSize int
}

func (c *collector) add(it *item) error {
	if errors.Is(it.Err, errNewerExport) {
		return it.Err
	}
	if it.stray && !c.known {
		if c.strays = append(c.strays, it); len(c.strays) > keptStrays {
			it.Raw, it.doc = nil, nil
		}
		if len(c.strays) > maxStrays {
			return c.verdict()
		}
		return nil
	}
	if it.doc != nil && !it.stray && (c.log == nil || c.log.name != it.Format) {
		if err := c.closeLog(); err != nil {
			return err
		}
		c.log = formatNamed(it.Format)
	}
	if !c.known {
		c.known = true
		for _, stray := range c.strays {
			if err := c.add(stray); err != nil {
				return err
			}
		}
		c.strays = nil
	}
	// Agents add new kinds of line with most releases, so a log claims any object.
	if it.doc != nil && c.log != nil && (!it.stray || it.doc.keys.first("type", "record_type").Exists()) {
		if c.logSize += len(it.doc.raw); c.logSize > maxRecord {
			return errTooBig
		}
		it.doc.keys, it.doc.items = nil, nil // they weigh more than a short line does
		c.lines = append(c.lines, it.doc)
		return nil
	}
	if it.stray {
		it.Raw, it.doc = nil, nil
	}
	return c.r.send(it)
}

func (c *collector) closeLog() error {
	if len(c.lines) == 0 {
		return nil
	}
	items := c.log.gather(c.lines)
	for _, it := range items {
		if it.Line == 0 {
			it.Line = c.lines[0].line
		}
	}
	c.lines, c.logSize = nil, 0
	return c.r.sendAs(c.log.name, items...)
}

// finish takes the error that ended the file, if any.
func (c *collector) finish(end error) error {
	var broken *brokenError
	switch {
	case c.known:
		if err := c.closeLog(); err != nil {
			return err
		}
		return end
	case errors.As(end, &broken):
		c.strays = append(c.strays, &item{Found: Found{Line: broken.line, Raw: broken.raw, Err: broken.err}})
	case end != nil:
		return end
	case len(c.strays) == 0:
		return unrecognised("the file holds no records")
	}
	return c.verdict()
}

// telltale finds keys by which broken JSON is known to have been a log.
var telltale = regexp.MustCompile(`(?i)["'](messages|role|eval|candor|sessionId|session_meta|schema_version|trajectory|trajectory_format|` +
	`traj|task_id|simulations|agent_info|spans|batches|resourceSpans|traceID|evalId|gradingResult|prompt|steps|rater)["']\s*:`)

// verdict says why a file gave nothing.
func (c *collector) verdict() error {
	first := c.strays[0]
	for _, it := range c.strays {
		if it.doc != nil {
			return c.r.unknownJSON(it)
		}
		if errors.Is(it.Err, errTooBig) || errors.Is(it.Err, errTooDeep) || telltale.Match(it.Raw[:min(len(it.Raw), headSize)]) {
			return fmt.Errorf("line %d: %w", it.Line, it.Err)
		}
	}
	if c.r.opts.From != "" || c.r.opts.Map != nil || errors.Is(first.Err, errCutOff) || errors.Is(first.Err, errLineBreak) {
		return fmt.Errorf("line %d: %w", first.Line, first.Err)
	}
	return c.r.unreadable(fmt.Sprintf("line %d: %v", first.Line, first.Err))
}

// source joins a log's lines again.
func source(lines []*doc) []byte {
	size := 0
	for _, d := range lines {
		size += len(d.raw) + 1
	}
	raw := make([]byte, 0, size)
	for _, d := range lines {
		raw = append(append(raw, d.raw...), '\n')
	}
	return raw
}
