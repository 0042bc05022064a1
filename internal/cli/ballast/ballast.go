// Package ballast makes the garbage collector of a short run start late, and run seldom.
//
// Go collects whenever the heap has doubled, which in a small heap is many times a second. A large slice that
// is never touched counts as heap, and takes no memory. This package imports nothing, so that the slice is there
// before the Kubernetes libraries initialise. docs/performance.md says what it saves.
package ballast

// Bytes is never read. It is exported so that it counts as used.
var Bytes = make([]byte, 64<<20)
