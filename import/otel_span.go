package importer

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/go-faster/jx"
	"github.com/tidwall/gjson"
)

// A span is the same whichever container it came in.
type span struct {
	trace, id, parent string
	name              string
	start, end        int64
	attributes        object
	events            []value
	failure           string
	raw               string
}

// spanValues returns the spans in an OTLP, Tempo, Jaeger or SDK dump.
func spanValues(root value, k object) []value {
	if k["trace"].IsObject() {
		k = fields(k["trace"])
	}
	spans := list(k["spans"])
	for _, resource := range list(k.first("resourceSpans", "resource_spans", "batches")) {
		for _, scope := range list(fields(resource).first("scopeSpans", "scope_spans", "instrumentationLibrarySpans")) {
			spans = append(spans, list(scope.Get("spans"))...)
		}
	}
	for _, trace := range list(k["data"]) {
		spans = append(spans, list(trace.Get("spans"))...)
	}
	if spans == nil && k.has("attributes") {
		return []value{root}
	}
	return spans
}

func decodeSpan(v value) *span {
	k := fields(v)
	ids := k
	if k["context"].IsObject() {
		ids = fields(k["context"])
	}
	s := &span{
		trace: traceID(ids.first("traceId", "traceID", "trace_id")),
		id:    ids.text("spanId", "spanID", "span_id"),
		parent: cmp.Or(k.text("parentSpanId", "parentSpanID", "parent_span_id", "parent_id"),
			text(k["parent"].Get("span_id")), text(k["references"].Get("0.spanID"))),
		start:      instant(k.first("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")),
		end:        instant(k.first("endTimeUnixNano", "end_time_unix_nano", "end_time")),
		attributes: attributes(k.first("attributes", "tags")),
		events:     list(k.first("events", "logs")),
		name:       k.text("name", "operationName"),
		raw:        v.Raw,
	}
	s.end = max(s.end, s.start+k["duration"].Int())
	status := fields(k["status"])
	code := strings.ToUpper(cmp.Or(status.text("code", "status_code"), s.attributes.text("otel.status_code")))
	if code == "2" || strings.HasSuffix(code, "ERROR") || s.attributes["error"].Bool() {
		s.failure = cmp.Or(status.text("message", "description"), s.attributes.text("otel.status_description", "error.type"), "failed")
	}
	return s
}

// traceID spells an id in hex. Dumps write it as a 128-bit number, and protobuf's JSON in base64.
func traceID(v value) string {
	if v.Type == gjson.Number && len(v.Raw) < 50 {
		if n, ok := new(big.Int).SetString(v.Raw, 10); ok {
			return fmt.Sprintf("%032x", n)
		}
	}
	if b, err := base64.StdEncoding.DecodeString(v.Str); err == nil && len(b) == 16 {
		return hex.EncodeToString(b)
	}
	return strings.TrimPrefix(text(v), "0x")
}

// instant orders the spans of one file, which all use the same unit.
func instant(v value) int64 {
	if t, err := time.Parse(time.RFC3339Nano, v.Str); err == nil {
		return t.UnixNano()
	}
	return v.Int()
}

func attributes(v value) object {
	if v.IsObject() {
		return fields(v)
	}
	o := object{}
	for _, attribute := range list(v) {
		key, typed := attribute.Get("key").Str, attribute.Get("value")
		if s := typed.Get("stringValue"); s.Exists() {
			o[key] = s
		} else if o[key] = typed; typed.IsObject() {
			var e jx.Encoder
			untype(&e, typed, 0)
			o[key] = gjson.ParseBytes(e.Bytes())
		}
	}
	return o
}

// untype writes OTLP's tagged value as plain JSON.
func untype(e *jx.Encoder, typed value, depth int) {
	var kind string
	var v value
	each(typed, func(key string, inner value) { kind, v = plain(key), inner })
	switch {
	case !v.Exists():
		e.Null()
	case kind == "arrayvalue" && depth < 16:
		e.Arr(func(e *jx.Encoder) {
			for _, element := range list(v.Get("values")) {
				untype(e, element, depth+1)
			}
		})
	case kind == "kvlistvalue" && depth < 16:
		e.Obj(func(e *jx.Encoder) {
			for _, pair := range list(v.Get("values")) {
				e.FieldStart(pair.Get("key").Str)
				untype(e, pair.Get("value"), depth+1)
			}
		})
	default:
		e.RawStr(v.Raw)
	}
}
