package traces

import (
	"cmp"
	"slices"
	"strings"

	"candor/import/jsonscan"
	"candor/import/source"
)

// An event is a span's event, or a log record that names the span. Some
// conventions put each message in one, to keep it out of the span's attributes.
type event struct {
	name       string
	attributes attributes
	body       jsonscan.Value
}

func decodeEvent(v jsonscan.Value) event {
	a := attributesOf(v.First("attributes", "fields"))
	return event{
		name:       cmp.Or(v.First("name", "eventName", "event_name").Text(), a.First("event.name", "event").Text()),
		attributes: a, body: plain(v.Get("body")).Embedded(),
	}
}

// logValues returns the records in an OTLP export of logs.
func logValues(root jsonscan.Value) (records []jsonscan.Value) {
	for _, resource := range root.First("resourceLogs", "resource_logs").Elements() {
		for _, scope := range resource.First("scopeLogs", "scope_logs").Elements() {
			records = append(records, scope.First("logRecords", "log_records").List()...)
		}
	}
	return records
}

// isLogRecord tells the two apart where an SDK prints both.
func isLogRecord(v jsonscan.Value) bool { return v.Has("body") }

// A logIndex joins the traces of an import to the log records that a collector
// wrote to other files.
type logIndex struct {
	byTrace map[string][]jsonscan.Value
	files   map[string]bool // those that open with log records
	// hasSpans has the traces that have spans in any other file.
	hasSpans map[string]bool
}

func logsOfImport(in *source.Input) *logIndex {
	return source.Shared(in.Import, "log records", func() *logIndex {
		ix := &logIndex{byTrace: map[string][]jsonscan.Value{}, files: map[string]bool{}, hasSpans: map[string]bool{}}
		for _, path := range in.Import.Paths {
			if len(in.Import.Paths) > 1 && in.OpensWith(path, `"resourceLogs"`, `"resource_logs"`) {
				ix.addLogs(in, path)
			}
		}
		for _, path := range in.Import.Paths {
			if len(ix.files) > 0 && !ix.files[path] && in.OpensWith(path, `pans"`, `"trace_id"`, `"traceId"`) {
				ix.noteSpans(in, path)
			}
		}
		return ix
	})
}

// addLogs takes a file that holds nothing but logs. Its own reading reports any error.
func (ix *logIndex) addLogs(in *source.Input, path string) {
	records, _, _ := in.ReadLog(path)
	if len(records) == 0 || slices.ContainsFunc(records, func(r *source.Record) bool { return len(spanValues(r.Value)) > 0 }) {
		return
	}
	ix.files[path] = true
	for _, r := range records {
		for _, v := range logValues(r.Value) {
			trace, _ := idsOf(v)
			ix.byTrace[trace] = append(ix.byTrace[trace], v)
		}
	}
}

func (ix *logIndex) noteSpans(in *source.Input, path string) {
	_ = in.EachRecord(path, func(r *source.Record, _ error) bool { // its own reading reports any error
		for _, v := range spanValues(r.Value) {
			if trace, _ := idsOf(v); ix.byTrace[trace] != nil {
				ix.hasSpans[strings.Clone(trace)] = true
			}
		}
		return true
	})
}
