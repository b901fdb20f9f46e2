package traces

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/big"
	"strings"
	"time"

	"candor/import/jsonscan"
	"candor/import/source"

	"github.com/go-faster/jx"
)

// A span is the same whichever container it came in.
type span struct {
	trace, id, parent string
	name              string
	start, end        int64
	attributes        attributes
	events            []jsonscan.Value
	failure           string
	raw               string
}

// spanValues returns the spans in an OTLP, Tempo, Jaeger or SDK dump.
func spanValues(root jsonscan.Value) []jsonscan.Value {
	k := root
	if k.Get("trace").IsObject() {
		k = k.Get("trace")
	}
	spans := k.Get("spans").List()
	for _, resource := range k.First("resourceSpans", "resource_spans", "batches").Elements() {
		for _, scope := range resource.First("scopeSpans", "scope_spans", "instrumentationLibrarySpans").Elements() {
			spans = append(spans, scope.Get("spans").List()...)
		}
	}
	for _, trace := range k.Get("data").Elements() {
		spans = append(spans, trace.Get("spans").List()...)
	}
	if spans == nil && k.Has("attributes") {
		return []jsonscan.Value{root}
	}
	return spans
}

func decodeSpan(v jsonscan.Value) *span {
	k := v
	ids := k
	if k.Get("context").IsObject() {
		ids = k.Get("context")
	}
	s := &span{
		trace: traceID(ids.First("traceId", "traceID", "trace_id")),
		id:    ids.First("spanId", "spanID", "span_id").Text(),
		parent: cmp.Or(k.First("parentSpanId", "parentSpanID", "parent_span_id", "parent_id").Text(),
			k.Get("parent").Get("span_id").Text(), k.Get("references").At(0).Get("spanID").Text()),
		start:      instant(k.First("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")),
		end:        instant(k.First("endTimeUnixNano", "end_time_unix_nano", "end_time")),
		attributes: attributesOf(k.First("attributes", "tags")),
		events:     k.First("events", "logs").List(),
		name:       k.First("name", "operationName").Text(),
		raw:        v.Raw(),
	}
	s.end = max(s.end, s.start+k.Get("duration").Int())
	status := k.Get("status")
	code := strings.ToUpper(cmp.Or(status.First("code", "status_code").Text(), s.attributes.Get("otel.status_code").Text()))
	if code == "2" || strings.HasSuffix(code, "ERROR") || s.attributes.Get("error").Bool() {
		s.failure = cmp.Or(status.First("message", "description").Text(), s.attributes.First("otel.status_description", "error.type").Text(), "failed")
	}
	return s
}

// traceID spells an id in hex. Dumps write it as a 128-bit number, and protobuf's JSON in base64.
func traceID(v jsonscan.Value) string {
	if v.Kind() == jsonscan.Number && len(v.Raw()) < 50 {
		if n, ok := new(big.Int).SetString(v.Raw(), 10); ok {
			return fmt.Sprintf("%032x", n)
		}
	}
	if b, err := base64.StdEncoding.DecodeString(v.Str()); err == nil && len(b) == 16 {
		return hex.EncodeToString(b)
	}
	return strings.TrimPrefix(v.Text(), "0x")
}

// instant orders the spans of one file, which all use the same unit.
func instant(v jsonscan.Value) int64 {
	if t, err := time.Parse(time.RFC3339Nano, v.Str()); err == nil {
		return t.UnixNano()
	}
	return v.Int()
}

// attributes are a span's or an event's values by key.
type attributes map[string]jsonscan.Value

// Get, Has and First are as on a JSON object.
func (a attributes) Get(key string) jsonscan.Value { return a[key] }

func (a attributes) Has(key string) bool { return a[key].Exists() }

func (a attributes) First(keys ...string) (first jsonscan.Value) {
	for _, key := range keys {
		if !a[key].IsBlank() {
			return a[key]
		}
	}
	return first
}

func attributesOf(v jsonscan.Value) attributes {
	a := attributes{}
	for key, value := range v.Members() {
		a[key] = value
	}
	for _, attribute := range v.Elements() {
		key, typed := attribute.Get("key").Str(), attribute.Get("value")
		switch {
		case typed.Has("stringValue"):
			a[key] = typed.Get("stringValue")
		case typed.IsObject():
			var e jx.Encoder
			untype(&e, typed, 0)
			a[key], _ = jsonscan.Parse(e.Bytes()) // it was valid before it was unwrapped
		default:
			a[key] = typed
		}
	}
	return a
}

// untype writes OTLP's tagged value as plain JSON.
func untype(e *jx.Encoder, typed jsonscan.Value, depth int) {
	var kind string
	var v jsonscan.Value
	for key, inner := range typed.Members() {
		kind, v = source.Plain(key), inner
	}
	switch {
	case !v.Exists():
		e.Null()
	case kind == "arrayvalue" && depth < 16:
		e.Arr(func(e *jx.Encoder) {
			for _, element := range v.Get("values").Elements() {
				untype(e, element, depth+1)
			}
		})
	case kind == "kvlistvalue" && depth < 16:
		e.Obj(func(e *jx.Encoder) {
			for _, pair := range v.Get("values").Elements() {
				e.FieldStart(pair.Get("key").Str())
				untype(e, pair.Get("value"), depth+1)
			}
		})
	default:
		e.RawStr(v.Raw())
	}
}
