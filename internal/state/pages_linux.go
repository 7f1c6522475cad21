package state

import "syscall"

// preferHugePages spares large state most of its page faults and TLB misses. The range is widened to whole huge
// pages, which are all Go's heap, since that is mapped in larger steps. A system that refuses loses only speed.
func preferHugePages(start, size uintptr) {
	const mask = 2<<20 - 1
	from := start &^ mask
	to := (start + size + mask) &^ mask
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, from, to-from, syscall.MADV_HUGEPAGE)
}
