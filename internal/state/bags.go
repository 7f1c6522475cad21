package state

import "encoding/binary"

// Bags keeps a multiset of byte strings for each owner, in the order in which
// the items first arrived. An item is an entry, with a slot of its own, for as
// long as its count is not zero.
type Bags struct {
	index   Index // The owner, then the item.
	lists   Lists
	counts  []int64
	scratch []byte
	// unindexed says that new entries stay out of the hash table once it holds indexLimit of them.
	unindexed  bool
	indexLimit int
}

const ownerSize = 4

// OnlyGrow promises that nothing will be removed or looked for. Repeats are then counted together only for the first
// items. Bags with few distinct items stay small, and those with many avoid a hash table too large for any cache.
func (b *Bags) OnlyGrow() {
	b.unindexed = true
	b.indexLimit = 1 << 13
}

// KeepApart promises that nothing will be looked for, and that entries leave by Remove alone. No repeats are then
// counted together.
func (b *Bags) KeepApart() { b.unindexed = true }

// Size returns the bytes that the bags hold on to.
func (b *Bags) Size() int64 { return b.index.Size() + b.lists.Size() + SizeOf(b.counts) }

func (b *Bags) key(owner Slot, item []byte) []byte {
	b.scratch = append(binary.LittleEndian.AppendUint32(b.scratch[:0], uint32(owner)), item...)
	return b.scratch
}

// Find returns the entry of item in owner's bag, or None.
func (b *Bags) Find(owner Slot, item []byte) Slot { return b.index.Find(b.key(owner, item)) }

// Add changes item's count by delta, and returns its entry and new count. The
// count may go below zero; at zero the entry is removed.
func (b *Bags) Add(owner Slot, item []byte, delta int64) (entry Slot, count int64) {
	entry = b.open(owner, item)
	b.counts[entry] += delta
	if b.counts[entry] == 0 {
		b.Remove(owner, entry)
	}
	return entry, b.counts[entry]
}

// Mark is Add for bags whose counts are sets of bits. It sets some, and returns the count before.
func (b *Bags) Mark(owner Slot, item []byte, bits int64) (before int64) {
	entry := b.open(owner, item)
	before = b.counts[entry]
	b.counts[entry] |= bits
	return before
}

func (b *Bags) open(owner Slot, item []byte) Slot {
	entry, added := b.insert(b.key(owner, item))
	if added {
		b.counts = Grow(b.counts, entry)
		b.counts[entry] = 0
		b.lists.PushBack(owner, entry)
	}
	return entry
}

func (b *Bags) insert(key []byte) (entry Slot, added bool) {
	if !b.unindexed || b.index.Len() < b.indexLimit {
		return b.index.Insert(key)
	}
	entry = b.index.Find(key)
	if entry != None {
		return entry, false
	}
	return b.index.put(key), true
}

// Remove drops an entry, whatever its count.
func (b *Bags) Remove(owner, entry Slot) {
	b.lists.Unlink(owner, entry)
	if b.unindexed {
		b.index.release(entry)
	} else {
		b.index.Remove(entry)
	}
}

// Clear empties owner's bag.
func (b *Bags) Clear(owner Slot) {
	for e := b.First(owner); e != None; e = b.First(owner) {
		b.Remove(owner, e)
	}
}

// First returns the oldest entry in owner's bag, or None.
func (b *Bags) First(owner Slot) Slot { return b.lists.First(owner) }

// Next returns the entry after this one in its bag, or None.
func (b *Bags) Next(entry Slot) Slot { return b.lists.Next(entry) }

// Item returns an entry's bytes, which are valid until it is removed.
func (b *Bags) Item(entry Slot) []byte { return b.index.Key(entry)[ownerSize:] }

// Count returns how often an entry's item is in its bag.
func (b *Bags) Count(entry Slot) int64 { return b.counts[entry] }

// Owner returns the owner of an entry.
func (b *Bags) Owner(entry Slot) Slot { return Slot(binary.LittleEndian.Uint32(b.index.Key(entry))) }
