package importer

import "slices"

// Names that code outside a format's own file needs.
const (
	candorFormat      = "candor"
	openAIFormat      = "openai-chat"
	anthropicFormat   = "anthropic-messages"
	aiSDKFormat       = "ai-sdk"
	inspectJSONFormat = "inspect-json"
	inspectEvalFormat = "inspect-eval"
	labelsFormat      = "labels"
	scoutFormat       = "scout-validation"
	mapFormat         = "map"
)

// A format is one reader. Those without match are not JSON: zip archives and
// sheets are told by their first bytes.
type format struct {
	name  string
	match func(*doc) bool
	// read takes a value that stands alone.
	read func(*doc) error
	// gather takes, in its place, all the values of a file whose sessions span them.
	gather func([]*doc) []*item
}

// formats are tried in order, so the general ones come last. A name appears
// once for each shape of value that it has.
var formats = []format{
	{name: candorFormat, match: isExportLine, read: readExportLine},
	{name: mapFormat, match: isMapped, read: readMapped},
	{name: inspectJSONFormat, match: isInspectSample, read: readInspectSample},
	{name: inspectJSONFormat, match: isInspectLog, read: readInspectLog},
	{name: inspectEvalFormat},
	{name: "claude-code", match: isClaudeCodeLine, gather: gatherClaudeCode},
	{name: "codex-rollout", match: isCodexLine, gather: gatherCodex},
	{name: "otel", match: isOTel, gather: gatherOTel},
	{name: "atif", match: isATIF, read: readATIF},
	{name: "swe-agent", match: isSWEAgent, read: readSWEAgent},
	{name: "mini-swe-agent", match: isMiniSWEAgent, read: readMiniSWEAgent},
	{name: "tau-bench", match: isTauBench, read: readTauBench},
	{name: "tau2-bench", match: isTau2Bench, read: readTau2Bench},
	{name: "promptfoo", match: isPromptfoo, read: readPromptfoo},
	{name: aiSDKFormat, match: isAISDKResult, read: readAISDKResult},
	{name: candorFormat, match: isBareFork, read: readBareFork},
	{name: aiSDKFormat, match: isAISDKChat, read: readChat},
	{name: anthropicFormat, match: isAnthropicChat, read: readChat},
	{name: candorFormat, match: isCandorRecord, read: readChat},
	{name: openAIFormat, match: isChat, read: readChat},
	{name: labelsFormat, match: isLabelRow, read: readLabelRow},
	{name: scoutFormat},
}

// Formats lists the names that Options.From takes.
func Formats() []string {
	var names []string
	for _, f := range formats {
		names = append(names, f.name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func formatNamed(name string) *format {
	return &formats[slices.IndexFunc(formats, func(f format) bool { return f.name == name })]
}

// wants reports whether the options allow one of these formats.
func (r *reader) wants(names ...string) bool {
	return r.opts.From == "" || slices.Contains(names, r.opts.From)
}

// formatOf returns the first format that matches. One that the user named is
// used even if it doesn't, in its last and most general shape.
func (r *reader) formatOf(d *doc) *format {
	var named *format
	for i := range formats {
		f := &formats[i]
		if f.match == nil || !r.wants(f.name) {
			continue
		}
		if f.match(d) {
			return f
		}
		if r.opts.From != "" {
			named = f
		}
	}
	return named
}
