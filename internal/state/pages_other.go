//go:build !linux

package state

func preferHugePages(_, _ uintptr) {}
