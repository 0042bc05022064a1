package cli

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Limits far above real use.
const (
	maxStacks = 64 << 20
	maxHeap   = 2 << 30
)

// collectLate puts off the first garbage collection, which most runs then never need.
func collectLate() {
	const firstCollection = 96 << 20
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(firstCollection)
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}

// watchMemory returns once the process passes a limit, and says why that may be.
// Helm's engine bounds neither `tpl` nor what a template builds, and cannot be
// cancelled; the runtime would end it with a stack dump, if the machine lasts.
func watchMemory() string {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/stacks:bytes"}, {Name: "/gc/heap/live:bytes"}}
	for {
		time.Sleep(50 * time.Millisecond)
		metrics.Read(samples)
		switch {
		case samples[0].Value.Uint64() > maxStacks:
			return "a template calls itself without end; look for a value that passes itself to `tpl`"
		case samples[1].Value.Uint64() > maxHeap:
			return fmt.Sprintf("stopped at %d GiB of memory; look for a template that loops without end, or a value that passes itself to `tpl`", maxHeap>>30)
		}
	}
}
