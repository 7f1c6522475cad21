package state

import (
	"encoding/binary"
	"iter"

	"sluice/internal/vec"
)

// KeyGroups is the number of parts that keyed state is cut into, and so the
// greatest parallelism. Snapshots store key groups, so it never changes.
const KeyGroups = 128

// everyTask stands for the key group of an entry that all tasks restore.
const everyTask = KeyGroups

// KeyGroup returns the group of an encoded key.
func KeyGroup(key []byte) int { return int(vec.Hash(key) % KeyGroups) }

// Owner returns which of count tasks has a key group.
func Owner(group, count int) int { return group * count / KeyGroups }

// Section tells apart the kinds of entry in one operator's snapshot. The numbers
// are stored. Those from 250 up are the runtime's.
type Section uint8

// Writer collects one task's snapshot of one operator. An entry is a section
// byte, a key group byte, and a key and a value, each after its uvarint length.
type Writer struct {
	chunks [][]byte
}

// Put adds an entry for the task that will own key. The key must be the
// encoding of exactly the columns that the operator's input is routed by.
func (w *Writer) Put(section Section, key, value []byte) { w.put(section, KeyGroup(key), key, value) }

// Broadcast adds an entry that every task will restore.
func (w *Writer) Broadcast(section Section, key, value []byte) { w.put(section, everyTask, key, value) }

func (w *Writer) put(section Section, group int, key, value []byte) {
	need := 2 + 2*binary.MaxVarintLen64 + len(key) + len(value)
	last := len(w.chunks) - 1
	if last < 0 || cap(w.chunks[last])-len(w.chunks[last]) < need {
		w.chunks = append(w.chunks, make([]byte, 0, max(need, 256<<min(len(w.chunks), 12))))
		last++
	}
	w.chunks[last] = AppendBytes(AppendBytes(append(w.chunks[last], byte(section), byte(group)), key), value)
}

// Chunks returns the snapshot, in pieces that may be joined with each other and
// with those of other tasks.
func (w *Writer) Chunks() [][]byte { return w.chunks }

// Reader gives one task its share of an operator's snapshot. A nil Reader is empty.
type Reader struct {
	data         []byte
	index, count int
}

// NewReader reads, as task index of count, the joined chunks of all the tasks
// that wrote a snapshot. It trusts them: checksums are for the caller.
func NewReader(data []byte, index, count int) *Reader { return &Reader{data, index, count} }

// Entries yields the keys and values of a section, in the order in which each
// task wrote them. Copy what you keep.
func (r *Reader) Entries(section Section) iter.Seq2[[]byte, *Decoder] {
	return func(yield func([]byte, *Decoder) bool) {
		if r == nil {
			return
		}
		var value Decoder
		for all := (Decoder{r.data}); len(all.Rest) > 0; {
			found, group := Section(all.Rest[0]), int(all.Rest[1])
			all.Rest = all.Rest[2:]
			key := all.Bytes()
			value.Rest = all.Bytes()
			mine := group == everyTask || Owner(group, r.count) == r.index
			if found == section && mine && !yield(key, &value) {
				return
			}
		}
	}
}

// AppendInt appends a number for Decoder.Int to read.
func AppendInt(dst []byte, x int64) []byte { return binary.AppendVarint(dst, x) }

// AppendBytes appends a string for Decoder.Bytes to read.
func AppendBytes(dst, b []byte) []byte { return append(binary.AppendUvarint(dst, uint64(len(b))), b...) }

// Decoder reads values off the front of Rest.
type Decoder struct {
	Rest []byte
}

// Int reads what AppendInt wrote.
func (d *Decoder) Int() int64 {
	x, used := binary.Varint(d.Rest)
	d.Rest = d.Rest[used:]
	return x
}

// Bytes reads what AppendBytes wrote, without copying it.
func (d *Decoder) Bytes() []byte {
	n, used := binary.Uvarint(d.Rest)
	b := d.Rest[used:][:n:n]
	d.Rest = d.Rest[used+int(n):]
	return b
}
