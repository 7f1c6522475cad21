package state

import "unsafe"

// large is the size from which an allocation is worth huge pages.
const large = 1 << 20

// Grow extends values with zeros until it has an element for s.
func Grow[T any](values []T, s Slot) []T {
	if int(s) < len(values) {
		return values
	}
	return extend(values, int(s)+1)
}

func extend[T any](values []T, length int) []T {
	if length > cap(values) && SizeOf(values) >= large {
		// Unlike append, this leaves the spare room untouched, so that it takes no memory yet.
		larger := allocate[T](max(length, cap(values)*3/2))
		values = larger[:copy(larger, values)]
	}
	for len(values) < length {
		var zero T
		values = append(values, zero)
	}
	return values
}

func allocate[T any](length int) []T {
	values := make([]T, length)
	if size := SizeOf(values); size >= large {
		preferHugePages(uintptr(unsafe.Pointer(unsafe.SliceData(values))), uintptr(size))
	}
	return values
}

// SizeOf returns the bytes that a slice holds on to.
func SizeOf[T any](values []T) int64 {
	var zero T
	return int64(cap(values)) * int64(unsafe.Sizeof(zero))
}
