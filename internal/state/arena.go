// Package state holds what operators remember: hash tables, byte strings,
// multisets, timers and expiry.
//
// Keys and values lie in large slices of plain numbers and bytes, which the garbage
// collector need not scan, and no row costs an allocation. The only pointers are
// those to the slices, such as one for each chunk of an arena. Keys map to dense
// slots, and an operator keeps its values in slices indexed by slot.
//
// Zero values are ready to use. Nothing here is safe for concurrent use.
package state

import (
	"encoding/binary"
	"math/bits"
)

// Ref locates a byte string in an Arena. The zero Ref is the empty string.
type Ref uint64

// A Ref is a chunk number, an offset in words, and a length.
const (
	lengthBits = 17
	offsetBits = 17
	chunkSize  = 8 << offsetBits
	// maxSmall is the longest string that shares a chunk. A longer one has a
	// chunk to itself, and ownChunk for a length.
	maxSmall = 1 << (lengthBits - 1)
	ownChunk = maxSmall + 1
)

func makeRef(chunk, offset, length int) Ref {
	return Ref(chunk<<(offsetBits+lengthBits) | offset/8<<lengthBits | length)
}

func (r Ref) chunk() int  { return int(r >> (offsetBits + lengthBits)) }
func (r Ref) offset() int { return 8 * int(r>>lengthBits&(1<<offsetBits-1)) }
func (r Ref) length() int { return int(r & (1<<lengthBits - 1)) }

// Arena stores byte strings, and reuses the room of those that are freed.
type Arena struct {
	chunks     [][]byte
	freeChunks []int
	current    int   // The chunk that new blocks are cut from.
	room       int   // The bytes left in it.
	free       []Ref // By size class: a list threaded through the free blocks.
	size       int64
}

// sizeClass rounds n up: to words at first, then to four sizes per doubling.
func sizeClass(n int) (class, size int) {
	if n <= 64 {
		return (n + 7) / 8, (n + 7) &^ 7
	}
	shift := bits.Len(uint(n-1)) - 3
	steps := (n-1)>>shift + 1
	return 4*(shift-3) + steps, steps << shift
}

// Size returns the bytes that the arena holds on to.
func (a *Arena) Size() int64 { return a.size }

// Get returns the string itself, which may be changed in place. It is valid
// until r is freed, replaced or appended to.
func (a *Arena) Get(r Ref) []byte {
	switch n := r.length(); n {
	case 0:
		return nil
	case ownChunk:
		chunk := a.chunks[r.chunk()]
		return chunk[:len(chunk):len(chunk)]
	default:
		return a.chunks[r.chunk()][r.offset():][:n:n]
	}
}

// Put stores a copy of b.
func (a *Arena) Put(b []byte) Ref {
	r := a.alloc(len(b))
	copy(a.Get(r), b)
	return r
}

// Replace stores b, which may be part of the old string, instead of r.
func (a *Arena) Replace(r Ref, b []byte) Ref {
	if resized, ok := a.resize(r, len(b)); ok {
		copy(a.Get(resized), b)
		return resized
	}
	fresh := a.Put(b)
	a.Free(r)
	return fresh
}

// Append adds b to the end of r, in amortised constant time per byte.
func (a *Arena) Append(r Ref, b []byte) Ref {
	if r.length() == ownChunk {
		chunk := &a.chunks[r.chunk()]
		a.size -= int64(cap(*chunk))
		*chunk = append(*chunk, b...)
		a.size += int64(cap(*chunk))
		return r
	}
	n := r.length()
	if resized, ok := a.resize(r, n+len(b)); ok {
		copy(a.Get(resized)[n:], b)
		return resized
	}
	fresh := a.alloc(n + len(b))
	copy(a.Get(fresh), a.Get(r))
	copy(a.Get(fresh)[n:], b)
	a.Free(r)
	return fresh
}

// Free gives r's room back.
func (a *Arena) Free(r Ref) {
	switch n := r.length(); n {
	case 0:
	case ownChunk:
		a.size -= int64(cap(a.chunks[r.chunk()]))
		a.chunks[r.chunk()] = nil
		a.freeChunks = append(a.freeChunks, r.chunk())
	default:
		class, _ := sizeClass(n)
		a.free = Grow(a.free, Slot(class))
		binary.LittleEndian.PutUint64(a.chunks[r.chunk()][r.offset():], uint64(a.free[class]))
		a.free[class] = r
	}
}

// resize changes r's length, if its block is the right size for n bytes.
func (a *Arena) resize(r Ref, n int) (Ref, bool) {
	if r.length() == ownChunk {
		chunk := a.chunks[r.chunk()]
		if n > cap(chunk) || n < cap(chunk)/2 {
			return 0, false
		}
		a.chunks[r.chunk()] = chunk[:n]
		return r, true
	}
	have, _ := sizeClass(r.length())
	want, _ := sizeClass(n)
	return makeRef(r.chunk(), r.offset(), n), have == want
}

func (a *Arena) alloc(n int) Ref {
	if n == 0 {
		return 0
	}
	if n > maxSmall {
		return makeRef(a.addChunk(n), 0, ownChunk)
	}
	class, size := sizeClass(n)
	if class < len(a.free) && a.free[class] != 0 {
		r := a.free[class]
		a.free[class] = Ref(binary.LittleEndian.Uint64(a.chunks[r.chunk()][r.offset():]))
		return makeRef(r.chunk(), r.offset(), n)
	}
	if size > a.room {
		// Chunks grow slowly, since most state is small, and the unused end of one counts for every instance.
		a.room = max(size, min(int(a.size/16)&^7+256, chunkSize))
		a.current = a.addChunk(a.room)
	}
	offset := len(a.chunks[a.current]) - a.room
	a.room -= size
	return makeRef(a.current, offset, n)
}

func (a *Arena) addChunk(size int) int {
	a.size += int64(size)
	chunk := allocate[byte](size)
	if last := len(a.freeChunks) - 1; last >= 0 {
		i := a.freeChunks[last]
		a.chunks[i] = chunk
		a.freeChunks = a.freeChunks[:last]
		return i
	}
	a.chunks = append(a.chunks, chunk)
	return len(a.chunks) - 1
}
