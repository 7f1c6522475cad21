package state

import (
	"encoding/binary"
	"iter"
)

// Saved state is a stored format, and says nothing of how state lies in memory.
//
// An operator saves a list of sections, one for each of its tables. A section is a stack of layers. The first has all the
// entries that the table had at some checkpoint, and each later one has those that changed before a later checkpoint.
//
// An entry is its length, a key, and whatever its operator adds. The key begins with the columns by which the operator's input
// is spread, so that an entry finds its instance at any parallelism. Numbers are varints, and byte strings come after their length.

// Section is one saved table.
type Section struct {
	Layers []Layer `json:"layers"`
	// Keys is how many entries the layers leave between them.
	Keys int64 `json:"keys,omitempty"`
	// Timed says that an entry is known by its key together with the number that follows it.
	Timed bool `json:"timed,omitempty"`
}

// Layer is what one checkpoint has written of a section. Its entries replace those of the same key in earlier layers.
type Layer struct {
	// Checkpoint is its number.
	Checkpoint int64   `json:"checkpoint,omitempty"`
	Entries    []Chunk `json:"entries,omitempty"`
	// Removed has entries that are only a key. Those keys are gone, unless Entries has them again.
	Removed []Chunk `json:"removed,omitempty"`
	// Count is that of the entries of both kinds.
	Count int64 `json:"count,omitempty"`
}

// Chunk is where some whole entries lie.
type Chunk struct {
	// File is empty for the checkpoint's own, which has a checksum of its own.
	File     string `json:"file,omitempty"`
	Offset   int64  `json:"offset"`
	Length   int64  `json:"length"`
	Checksum uint32 `json:"checksum,omitempty"`
}

// ChunkReader gives a chunk's bytes, which may be in buffer.
type ChunkReader func(c Chunk, buffer []byte) ([]byte, error)

// Chunks yields all that the section refers to.
func (s Section) Chunks() iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) {
		for _, layer := range s.Layers {
			for _, list := range [...][]Chunk{layer.Entries, layer.Removed} {
				for _, c := range list {
					if !yield(c) {
						return
					}
				}
			}
		}
	}
}

// LiveBytes estimates the size of the section as one layer.
func (s Section) LiveBytes() int64 {
	var bytes, count int64
	for c := range s.Chunks() {
		bytes += c.Length
	}
	for _, layer := range s.Layers {
		count += layer.Count
	}
	return int64(float64(bytes) * float64(s.Keys) / float64(max(count, 1)))
}

// identity is the start of an entry, by which it replaces another.
func (s Section) identity(entry []byte) []byte {
	_, rest := cutBytes(entry)
	if s.Timed {
		_, used := binary.Varint(rest)
		rest = rest[used:]
	}
	return entry[:len(entry)-len(rest)]
}

// merge calls take with each entry that the layers leave. It holds one chunk at a time, and the keys of the later layers.
func (s Section) merge(read ChunkReader, take func(entry []byte)) (err error) {
	var buffer []byte
	each := func(chunks []Chunk, f func(entry []byte)) {
		for i := 0; i < len(chunks) && err == nil; i++ {
			buffer, err = read(chunks[i], buffer)
			for rest := buffer; len(rest) > 0 && err == nil; {
				var entry []byte
				entry, rest = cutBytes(rest)
				f(entry)
			}
		}
	}

	const removed = -1
	var changed Index
	var newest []int32 // By slot: the layer that has the key's entry.
	note := func(layer int) func([]byte) {
		return func(entry []byte) {
			slot, _ := changed.Insert(s.identity(entry))
			newest = Grow(newest, slot)
			newest[slot] = int32(layer)
		}
	}
	for n := 1; n < len(s.Layers); n++ {
		each(s.Layers[n].Removed, note(removed))
		each(s.Layers[n].Entries, note(n))
	}

	for n, layer := range s.Layers {
		each(layer.Entries, func(entry []byte) {
			if slot := changed.Find(s.identity(entry)); slot == None || int(newest[slot]) == n {
				take(entry)
			}
		})
	}
	return err
}

// Compact writes the section again as one layer, which stands for all of them.
func (s Section) Compact(read ChunkReader, put func([]byte) Chunk) (Layer, error) {
	w := NewWriter(Saving{Put: put, Checkpoint: s.Layers[0].Checkpoint})
	err := s.merge(read, func(entry []byte) {
		w.entry = append(w.entry, entry...)
		w.endEntry()
	})
	w.EndSection()
	return w.Sections()[0].Layers[0], err
}

// SplitSections reads the state of checkpoint format 1, in which the chunks hold all sections, each followed by a zero.
func SplitSections(chunks []Chunk, read ChunkReader) (sections []Section, err error) {
	var layer Layer
	var buffer []byte
	for _, c := range chunks {
		buffer, err = read(c, buffer)
		if err != nil {
			return nil, err
		}
		start := 0
		endPart := func(end int) {
			if end > start {
				layer.Entries = append(layer.Entries, Chunk{Offset: c.Offset + int64(start), Length: int64(end - start)})
			}
			start = end + 1
		}
		for at := 0; at < len(buffer); {
			size, used := binary.Uvarint(buffer[at:])
			if used <= 0 || size > uint64(len(buffer)-at-used) {
				return nil, errMalformed
			}
			if size == 0 {
				endPart(at)
				sections = append(sections, Section{Layers: []Layer{layer}})
				layer = Layer{}
			}
			at += used + int(size)
		}
		endPart(len(buffer))
	}
	return sections, nil
}
