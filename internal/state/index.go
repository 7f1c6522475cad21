package state

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// The seed is random, so that no input can be chosen to collide.
var (
	tableSeed = maphash.MakeSeed()
	wordSeeds = [2]uint64{rand.Uint64(), rand.Uint64()}
)

// Index is a hash table from keys to slots.
type Index struct {
	store
	table []uint64 // Open addressing: a key's hash above its slot+1, or 0.
	// changes is nil unless they are being recorded.
	changes *changes
}

// Size returns the bytes that the index holds on to.
func (x *Index) Size() int64 {
	return SizeOf(x.table) + SizeOf(x.keys) + SizeOf(x.free) + x.long.Size() + x.changes.size()
}

// Find returns the slot of key, or None.
func (x *Index) Find(key []byte) Slot {
	if len(x.table) == 0 {
		return None
	}
	_, _, s := x.probe(key)
	if s != None {
		x.Touch(s)
	}
	return s
}

// Insert returns the slot of key, and whether it had to add the key.
func (x *Index) Insert(key []byte) (s Slot, added bool) {
	if 4*x.Len() >= 3*len(x.table) {
		x.rehash()
	}
	at, hash, s := x.probe(key)
	if s != None {
		x.Touch(s)
		return s, false
	}
	s = x.put(key)
	x.table[at] = uint64(hash)<<32 | uint64(s+1)
	if x.changes != nil {
		x.changes.touched.set(s)
		x.changes.added.set(s)
	}
	return s, true
}

// Remove frees slot s.
func (x *Index) Remove(s Slot) {
	if x.changes != nil {
		x.changes.remove(s, x.Key(s))
	}
	mask := uint32(len(x.table) - 1)
	hole := tableHash(x.Key(s)) & mask
	for uint32(x.table[hole]) != uint32(s+1) {
		hole = (hole + 1) & mask
	}
	// Later entries move back, so that no probe stops early and no tombstone is needed.
	for at := (hole + 1) & mask; x.table[at] != 0; at = (at + 1) & mask {
		if home := uint32(x.table[at] >> 32); (at-home)&mask >= (at-hole)&mask {
			x.table[hole] = x.table[at]
			hole = at
		}
	}
	x.table[hole] = 0
	x.release(s)
}

func wordHash(low, high uint64) uint32 {
	hi, lo := bits.Mul64(low^wordSeeds[0], high^wordSeeds[1])
	hi, lo = bits.Mul64(hi^lo, 0x9e3779b97f4a7c15)
	return uint32(hi ^ lo)
}

func tableHash(key []byte) uint32 {
	if len(key) <= maxInline {
		return wordHash(words(key))
	}
	return uint32(maphash.Bytes(tableSeed, key))
}

// probe finds a key, or the place for it.
func (x *Index) probe(key []byte) (at, hash uint32, s Slot) {
	var low, high uint64
	short := len(key) <= maxInline
	if short {
		low, high = words(key)
		hash = wordHash(low, high)
	} else {
		hash = tableHash(key)
	}
	mask := uint32(len(x.table) - 1)
	for at = hash & mask; x.table[at] != 0; at = (at + 1) & mask {
		entry := x.table[at]
		if uint32(entry>>32) != hash {
			continue
		}
		s = Slot(uint32(entry)) - 1
		if short {
			k := &x.keys[s]
			if binary.LittleEndian.Uint64(k[:]) == low && binary.LittleEndian.Uint64(k[8:]) == high {
				return at, hash, s
			}
		} else if bytes.Equal(x.Key(s), key) {
			return at, hash, s
		}
	}
	return at, hash, None
}

func (x *Index) rehash() {
	old := x.table
	x.table = allocate[uint64](max(8, 2*len(old)))
	mask := uint32(len(x.table) - 1)
	for _, entry := range old {
		if entry == 0 {
			continue
		}
		at := uint32(entry>>32) & mask
		for x.table[at] != 0 {
			at = (at + 1) & mask
		}
		x.table[at] = entry
	}
}
