package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// collectSooner keeps a large heap close to what is in use. By default the collector
// lets it grow to twice that. A fixed limit would have the collector run without
// pause once a job needs more, so the limit is set again after each collection.
func collectSooner() {
	const least = 440 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	inUse := int64(live[0].Value.Uint64())
	// Far past the least limit, a third to spare would cost several times the job's own time.
	spare := max(inUse/3, (inUse-least/2)/4*3)
	debug.SetMemoryLimit(max(least, inUse+spare))
	runtime.AddCleanup(new([64]byte), func(struct{}) { collectSooner() }, struct{}{})
}
