// Package heap prepares Go's heap for a short run that allocates fast. It imports no library, so that it is
// initialised before the Kubernetes libraries are. docs/performance.md says what it saves.
package heap

import "runtime/debug"

const (
	// ballastSize is how much later the garbage collector starts. Go collects whenever the heap has doubled,
	// which in a small heap is many times a second.
	ballastSize = 64 << 20
	// workingSize is about what a bump of a large chart allocates between two collections.
	workingSize = 160 << 20
	// blockSize is small because Go clears a whole slice, and so touches it, if any part of it was in use before.
	blockSize = 4 << 20
)

// ballast is never read. It counts as heap, and takes no memory.
var ballast [][]byte //nolint:unused // only its size matters

func init() {
	percent := debug.SetGCPercent(-1)
	ballast = allocate(ballastSize)
	for _, block := range allocate(workingSize) {
		useHugePages(block)
	}
	debug.SetGCPercent(percent) // a collection starts, and frees those blocks for the allocations that follow
}

// allocate returns blocks of the given size in all. They take no memory until they are written to.
func allocate(size int) [][]byte {
	blocks := make([][]byte, size/blockSize)
	for i := range blocks {
		blocks[i] = make([]byte, blockSize)
	}
	return blocks
}
