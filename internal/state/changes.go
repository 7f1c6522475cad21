package state

import (
	"iter"
	"math/bits"
)

// changes records what has happened to an index since it was saved. Any key that is looked up counts as changed, since
// its owner keeps values beside the index, where the index cannot see them.
type changes struct {
	// touched has the slots in use that may have changed, and added those whose keys were never saved.
	touched, added bitset
	// removed has the saved keys that have gone, each after its length.
	removed      []byte
	removedCount int
}

func (c *changes) size() int64 {
	if c == nil {
		return 0
	}
	return SizeOf(c.touched) + SizeOf(c.added) + SizeOf(c.removed)
}

// Touch records that what belongs to a slot has changed. Find and Insert do so themselves.
func (x *Index) Touch(s Slot) {
	if x.changes != nil {
		x.changes.touched.set(s)
	}
}

func (c *changes) remove(s Slot, key []byte) {
	c.touched.clear(s)
	if !c.added.clear(s) {
		c.removed = appendBytes(c.removed, key)
		c.removedCount++
	}
}

// Save writes a section. It calls more to add to the entry of each key, or if the writer allows, of each that has changed.
func (x *Index) Save(w *Writer, more func(Slot)) { x.save(w, w.Entry, more) }

// save is Save for an index whose keys are not the entries' own. start begins the entry of one.
func (x *Index) save(w *Writer, start func(key []byte), more func(Slot)) {
	slots := x.All()
	switch c := x.changes; {
	case w.Put == nil:
		slots = func(func(Slot) bool) {}
	case c != nil && c.touched.count()+c.removedCount < x.Len()*9/10 && w.addLayer():
		for rest := c.removed; len(rest) > 0; {
			var key []byte
			key, rest = cutBytes(rest)
			start(key)
		}
		w.endRemovals()
		slots = c.touched.all()
	}
	for s := range slots {
		start(x.Key(s))
		more(s)
	}
	w.section.Keys = int64(x.Len())
	w.EndSection()

	x.changes = nil
	if w.Track {
		x.changes = &changes{}
	}
}

type bitset []uint64

func (b *bitset) set(s Slot) {
	if int(s>>6) >= len(*b) {
		*b = extend(*b, int(s>>6)+1)
	}
	(*b)[s>>6] |= 1 << (s & 63)
}

// clear reports whether the bit was set.
func (b bitset) clear(s Slot) bool {
	if int(s>>6) >= len(b) {
		return false
	}
	before := b[s>>6]
	b[s>>6] &^= 1 << (s & 63)
	return b[s>>6] != before
}

func (b bitset) count() (n int) {
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

func (b bitset) all() iter.Seq[Slot] {
	return func(yield func(Slot) bool) {
		for i, word := range b {
			for ; word != 0; word &= word - 1 {
				if !yield(Slot(i<<6 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
