package cli

import (
	"fmt"
	"runtime/metrics"
	"time"
)

// Limits far above real use.
const (
	maxStacks = 64 << 20
	maxHeap   = 2 << 30
)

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
