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
	debug.SetMemoryLimit(max(least, int64(live[0].Value.Uint64())/3*4))
	runtime.AddCleanup(new([64]byte), func(struct{}) { collectSooner() }, struct{}{})
}
