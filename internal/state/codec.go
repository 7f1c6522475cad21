package state

import (
	"encoding/binary"
	"iter"
	"slices"
)

// Saved state is a stored format, and says nothing of how state lies in memory. It is a sequence of sections, and a
// section is a sequence of entries and then a zero. An entry is its length, a key, and whatever its operator adds.
// The key begins with the columns by which the operator's input is spread, so that an entry finds its instance
// at any parallelism. Numbers are varints, and byte strings come after their length.

// chunkBytes is how much a Writer gathers before it hands it on.
const chunkBytes = 256 << 10

// Writer saves the state of one instance.
type Writer struct {
	flush        func(chunk []byte)
	chunk, entry []byte
}

// NewWriter hands chunks of whole entries to flush, which borrows them.
func NewWriter(flush func(chunk []byte)) *Writer { return &Writer{flush: flush} }

// Entry starts the next entry of the current section.
func (w *Writer) Entry(key []byte) {
	w.endEntry()
	w.Bytes(key)
}

// Int adds a number to the entry.
func (w *Writer) Int(n int64) { w.entry = binary.AppendVarint(w.entry, n) }

// Bytes adds a byte string to the entry.
func (w *Writer) Bytes(b []byte) { w.entry = appendBytes(w.entry, b) }

// BagItem adds one item of a multiset to the entry. Its count must not be zero.
func (w *Writer) BagItem(item []byte, count int64) {
	w.Int(count)
	w.Bytes(item)
}

// EndBag follows the last item of a multiset, which may have none.
func (w *Writer) EndBag() { w.Int(0) }

// EndSection ends a section, which may be empty.
func (w *Writer) EndSection() {
	w.endEntry()
	w.chunk = append(w.chunk, 0)
}

// Close hands on what is left.
func (w *Writer) Close() {
	if len(w.chunk) > 0 {
		w.flush(w.chunk)
	}
}

func (w *Writer) endEntry() {
	if len(w.entry) == 0 {
		return
	}
	w.chunk = appendBytes(w.chunk, w.entry)
	w.entry = w.entry[:0]
	if len(w.chunk) >= chunkBytes {
		w.flush(w.chunk)
		w.chunk = w.chunk[:0]
	}
}

func appendBytes(dst, b []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(b))), b...)
}

func cutBytes(data []byte) (b, rest []byte) {
	size, used := binary.Uvarint(data)
	end := used + int(size)
	return data[used:end:end], data[end:]
}

// Reader loads one instance's share of what several have saved. It trusts its input, which has a checksum.
type Reader struct {
	// Now is processing time, which stands for the last write of state that was saved without a TTL.
	Now int64

	saved [][][]byte
	owns  func(key []byte) bool
	entry []byte
}

// NewReader reads the chunks of each earlier instance, and of those the entries that owns accepts.
func NewReader(saved [][][]byte, owns func(key []byte) bool, now int64) *Reader {
	r := &Reader{Now: now, owns: owns}
	for _, chunks := range saved {
		if len(chunks) > 0 {
			r.saved = append(r.saved, slices.Clone(chunks))
		}
	}
	return r
}

// Section yields the key of each entry of the next section. The loop must run to its end.
func (r *Reader) Section() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i := range r.saved {
			for r.nextEntry(i) {
				if key := r.Bytes(); r.owns(key) && !yield(key) {
					return
				}
			}
		}
	}
}

func (r *Reader) nextEntry(instance int) bool {
	if len(r.saved[instance][0]) == 0 {
		r.saved[instance] = r.saved[instance][1:]
	}
	r.entry, r.saved[instance][0] = cutBytes(r.saved[instance][0])
	return len(r.entry) > 0
}

// Bag yields the items of a multiset with their counts. The loop must run to its end, and copy what it keeps.
func (r *Reader) Bag() iter.Seq2[[]byte, int64] {
	return func(yield func([]byte, int64) bool) {
		for count := r.Int(); count != 0; count = r.Int() {
			if !yield(r.Bytes(), count) {
				return
			}
		}
	}
}

// Int reads a number of the entry.
func (r *Reader) Int() int64 {
	n, used := binary.Varint(r.entry)
	r.entry = r.entry[used:]
	return n
}

// Bytes reads a byte string of the entry. Whoever keeps it must copy it.
func (r *Reader) Bytes() (b []byte) {
	b, r.entry = cutBytes(r.entry)
	return b
}
