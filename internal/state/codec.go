package state

import (
	"encoding/binary"
	"errors"
	"iter"
	"slices"
)

// chunkBytes is how much a Writer gathers before it hands it on.
const chunkBytes = 256 << 10

// Saving says how an instance's state is to be saved.
type Saving struct {
	// Put stores a chunk of whole entries, which it borrows. If it is nil, nothing is written: the state is as it was saved.
	Put        func(chunk []byte) Chunk
	Checkpoint int64
	// Track has the tables record their changes from now on.
	Track bool
	// Earlier is what the last Writer has saved, if that is stored. Tables that have recorded their changes then write only those.
	Earlier []Section
}

// Writer saves the state of one instance.
type Writer struct {
	Saving
	sections []Section
	// section has the earlier layers of the current one, and layer is being written.
	section      Section
	layer        Layer
	chunk, entry []byte
}

// NewWriter begins the first section.
func NewWriter(s Saving) *Writer { return &Writer{Saving: s} }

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
	w.endChunk()
	w.layer.Checkpoint = w.Checkpoint
	if w.section.Layers == nil {
		w.section.Keys = w.layer.Count
	}
	if w.section.Layers == nil || w.layer.Count > 0 {
		w.section.Layers = append(w.section.Layers, w.layer)
	}
	w.sections = append(w.sections, w.section)
	w.section = Section{}
	w.layer = Layer{}
}

// Sections gives those that have been ended.
func (w *Writer) Sections() []Section { return w.sections }

// addLayer makes what follows the changes of the current section, and reports whether there is a section to change.
func (w *Writer) addLayer() bool {
	if len(w.sections) >= len(w.Earlier) {
		return false
	}
	w.section.Layers = slices.Clone(w.Earlier[len(w.sections)].Layers)
	return true
}

// endRemovals makes the layer's entries so far its removed keys.
func (w *Writer) endRemovals() {
	w.endEntry()
	w.endChunk()
	w.layer.Removed = w.layer.Entries
	w.layer.Entries = nil
}

func (w *Writer) endEntry() {
	if len(w.entry) == 0 {
		return
	}
	w.chunk = appendBytes(w.chunk, w.entry)
	w.entry = w.entry[:0]
	w.layer.Count++
	if len(w.chunk) >= chunkBytes {
		w.endChunk()
	}
}

func (w *Writer) endChunk() {
	if len(w.chunk) > 0 && w.Put != nil {
		w.layer.Entries = append(w.layer.Entries, w.Put(w.chunk))
	}
	w.chunk = w.chunk[:0]
}

var errMalformed = errors.New("an entry of state is longer than its chunk")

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

	// saved has the sections that are yet to be read, by earlier instance.
	saved [][]Section
	read  ChunkReader
	owns  func(key []byte) bool
	entry []byte
	err   error
}

// NewReader reads the sections of each earlier instance, and of those the entries that owns accepts.
func NewReader(saved [][]Section, read ChunkReader, owns func(key []byte) bool, now int64) *Reader {
	return &Reader{Now: now, saved: slices.Clone(saved), read: read, owns: owns}
}

// Section yields the key of each entry of the next section. The loop must run to its end.
func (r *Reader) Section() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i, sections := range r.saved {
			if len(sections) == 0 || r.err != nil {
				continue
			}
			r.saved[i] = sections[1:]
			r.err = sections[0].merge(r.read, func(entry []byte) {
				r.entry = entry
				if key := r.Bytes(); r.owns(key) {
					yield(key)
				}
			})
		}
	}
}

// Err says why a chunk could not be read. What has been loaded is then incomplete.
func (r *Reader) Err() error { return r.err }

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
