package state

import (
	"encoding/binary"
	"iter"
)

// Slot is the dense number of a key. The slots of removed keys are reused.
type Slot int32

// None is the absence of a slot.
const None Slot = -1

// storedKey is a short key with its length in the last byte, or the Ref of a long one.
type storedKey [16]byte

const (
	maxInline = len(storedKey{}) - 1
	longKey   = 0xfe
	noKey     = 0xff
)

// store keeps keys by slot. Finding the slot of a key is left to Index.
type store struct {
	keys []storedKey
	long Arena
	free []Slot
}

// Len returns the number of keys.
func (x *store) Len() int { return len(x.keys) - len(x.free) }

// Holds reports whether a slot that was given out has not been removed since.
func (x *store) Holds(s Slot) bool { return x.keys[s][maxInline] != noKey }

// Key returns the key in slot s. It is valid until s is removed.
func (x *store) Key(s Slot) []byte {
	k := &x.keys[s]
	if n := k[maxInline]; n != longKey {
		return k[:n:n]
	}
	return x.long.Get(Ref(binary.LittleEndian.Uint64(k[:])))
}

// All yields the slots in use, in order. The loop may remove the one it is at.
func (x *store) All() iter.Seq[Slot] {
	return func(yield func(Slot) bool) {
		for s := range Slot(len(x.keys)) {
			if x.Holds(s) && !yield(s) {
				return
			}
		}
	}
}

func (x *store) put(key []byte) (s Slot) {
	if last := len(x.free) - 1; last >= 0 {
		s = x.free[last]
		x.free = x.free[:last]
	} else {
		s = Slot(len(x.keys))
		x.keys = Grow(x.keys, s)
	}
	var low, high uint64
	if len(key) <= maxInline {
		low, high = words(key)
	} else {
		low = uint64(x.long.Put(key))
		high = longKey << 56
	}
	binary.LittleEndian.PutUint64(x.keys[s][:], low)
	binary.LittleEndian.PutUint64(x.keys[s][8:], high)
	return s
}

func (x *store) release(s Slot) {
	k := &x.keys[s]
	if k[maxInline] == longKey {
		x.long.Free(Ref(binary.LittleEndian.Uint64(k[:])))
	}
	k[maxInline] = noKey
	x.free = append(x.free, s)
}

// words gives a short key as it is stored.
func words(key []byte) (low, high uint64) {
	switch n := len(key); {
	case n > 8:
		low = binary.LittleEndian.Uint64(key)
		high = binary.LittleEndian.Uint64(key[n-8:]) >> (8 * (16 - n))
	case n >= 4:
		low = uint64(binary.LittleEndian.Uint32(key)) | uint64(binary.LittleEndian.Uint32(key[n-4:]))<<(8*(n-4))
	case n > 0:
		low = uint64(key[0]) | uint64(key[n/2])<<(8*(n/2)) | uint64(key[n-1])<<(8*(n-1))
	}
	return low, high | uint64(len(key))<<56
}
