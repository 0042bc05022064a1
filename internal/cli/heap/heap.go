// Package heap prepares Go's heap for a short run that allocates fast. It imports no library, so that it is
// initialised before most of them are.
//
// Go collects garbage whenever the heap has doubled, which in a small heap is many times a second. Ballast is
// memory that is never touched: it counts as heap, so collections come later, and it takes no real memory.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	// lastingBallast delays every collection.
	lastingBallast = 48 << 20
	// earlyBallast delays the first one further, so that a verify of a large chart needs none.
	earlyBallast = 112 << 20
	// growth is the percentage by which the heap grows between collections. With the ballast, Go's own 100 would take
	// more memory than it saves time.
	growth = 70
	// workingSize is the part of the heap that gets huge pages.
	workingSize = 320 << 20
	// blockSize is small because Go clears a whole slice, and so touches it, if any part of it was in use before.
	blockSize = 4 << 20
)

var ballast [][]byte //nolint:unused // only its size matters

func init() { //nolint:gochecknoinits // the libraries allocate before main starts
	percent := debug.SetGCPercent(-1)
	if os.Getenv("GOGC") == "" {
		percent = growth
	}
	ballast = allocate(lastingBallast)
	allocate(workingSize) // the collection below frees these blocks, and the run reuses their addresses
	early := allocate(earlyBallast)
	debug.SetGCPercent(percent)
	go func() {
		runtime.GC() // sets the size of the heap at which the next collection starts
		runtime.KeepAlive(early)
	}()
}

// allocate returns blocks of the given size in all. Their addresses get huge pages once they are written to,
// also after Go has freed the blocks and uses the addresses again.
func allocate(size int) [][]byte {
	blocks := make([][]byte, size/blockSize)
	for i := range blocks {
		blocks[i] = make([]byte, blockSize)
		useHugePages(blocks[i])
	}
	return blocks
}
