package heap

import "syscall"

// useHugePages asks the kernel to back the block with huge pages: one page fault then does the work of 512.
func useHugePages(block []byte) {
	_ = syscall.Madvise(block, syscall.MADV_HUGEPAGE) // a hint, which a kernel may refuse
}
