// Package heap prepares Go's heap for a short run that allocates fast. It imports no library, so that it is
// initialised before most of them are.
//
// Go collects garbage whenever the heap has doubled, which in a small heap is many times a second. Here the heap also
// has to reach a least size first. GOGC, if it is set, decides alone.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// leastSize is large enough that a verify of a large chart needs no collection.
	leastSize = 130 << 20
	// leastGrowth is a percentage. Go's own 100 would take more memory than it saves time.
	leastGrowth = 80
	// goLeastSize is Go's own, which it multiplies by the percentage of growth.
	goLeastSize = 4 << 20
	// workingSize is the part of the heap that gets huge pages.
	workingSize = 320 << 20
	// blockSize is small because Go clears a whole slice, and so touches it, if any part of it was in use before.
	blockSize = 4 << 20
	// interval is short beside the time that it takes to fill leastSize.
	interval = 10 * time.Millisecond
)

func init() { //nolint:gochecknoinits // the libraries allocate before main starts
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(-1)
	// The addresses of these blocks keep their huge pages when the run uses them again.
	for range workingSize / blockSize {
		useHugePages(make([]byte, blockSize))
	}
	runtime.GC()
	debug.SetGCPercent(growth(0))
	go followLiveSize()
}

// followLiveSize sets the growth anew whenever a collection has found how much of the heap is in use.
func followLiveSize() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for percent := growth(0); ; time.Sleep(interval) {
		metrics.Read(live)
		if next := growth(live[0].Value.Uint64()); next != percent {
			percent = next
			debug.SetGCPercent(percent)
		}
	}
}

// growth returns the percentage by which a heap with so many live bytes may grow before the next collection.
func growth(live uint64) int {
	return max(leastGrowth, int(100*leastSize/max(live, goLeastSize))-100)
}
