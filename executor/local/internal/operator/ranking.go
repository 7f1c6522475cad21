package operator

import (
	"bytes"
	"slices"
	"sort"

	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/state"
)

// ranked is a sort key followed by its row.
type ranked struct {
	data    []byte
	keySize int
}

func (r ranked) key() []byte { return r.data[:r.keySize] }
func (r ranked) row() []byte { return r.data[r.keySize:] }

// kept is a ranked row in an arena.
type kept struct {
	data    state.Ref
	keySize int
}

// keptOverhead is about what a kept row costs outside the arena.
const keptOverhead = 32

// ranking is rows in order, in chunks, so that a change does not move them all.
type ranking struct {
	arena  *state.Arena
	chunks [][]kept
	length int
}

// open gives a row, which is valid until it is removed.
func (r *ranking) open(k kept) ranked { return ranked{data: r.arena.Get(k.data), keySize: k.keySize} }

const maxChunk = 512

// search counts the rows that sort before key, and with ties, also those that have it.
func (r *ranking) search(key []byte, ties bool) (position int) {
	after := func(k kept) bool {
		order := bytes.Compare(r.open(k).key(), key)
		return order > 0 || order == 0 && !ties
	}
	c := sort.Search(len(r.chunks), func(c int) bool { return after(r.chunks[c][len(r.chunks[c])-1]) })
	if c == len(r.chunks) {
		return r.length
	}
	for _, chunk := range r.chunks[:c] {
		position += len(chunk)
	}
	return position + sort.Search(len(r.chunks[c]), func(i int) bool { return after(r.chunks[c][i]) })
}

func (r *ranking) locate(position int) (chunk, offset int) {
	for chunk < len(r.chunks)-1 && position >= len(r.chunks[chunk]) {
		position -= len(r.chunks[chunk])
		chunk++
	}
	return chunk, position
}

func (r *ranking) at(position int) ranked {
	c, i := r.locate(position)
	return r.open(r.chunks[c][i])
}

// find gives the position of the first row that equals x, or -1.
func (r *ranking) find(x ranked) int {
	for p := r.search(x.key(), false); p < r.length && bytes.Equal(r.at(p).key(), x.key()); p++ {
		if bytes.Equal(r.at(p).data, x.data) {
			return p
		}
	}
	return -1
}

func (r *ranking) insert(position int, x ranked) {
	if r.length == 0 {
		r.chunks = append(r.chunks[:0], nil)
	}
	c, i := r.locate(position)
	r.chunks[c] = slices.Insert(r.chunks[c], i, kept{data: r.arena.Put(x.data), keySize: x.keySize})
	if len(r.chunks[c]) > maxChunk {
		r.chunks = slices.Insert(r.chunks, c+1, slices.Clone(r.chunks[c][maxChunk/2:]))
		r.chunks[c] = r.chunks[c][:maxChunk/2]
	}
	r.length++
}

func (r *ranking) remove(position int) {
	c, i := r.locate(position)
	r.length--
	r.arena.Free(r.chunks[c][i].data)
	r.chunks[c] = slices.Delete(r.chunks[c], i, i+1)
	if len(r.chunks[c]) == 0 {
		r.chunks = slices.Delete(r.chunks, c, c+1)
	}
}

// rankings is a ranking for each partition.
type rankings struct {
	keys  *state.Map
	of    []ranking
	arena state.Arena
	rows  int
	order []plan.SortKey
	buf   []byte
}

func (r *rankings) Size() int64 {
	return r.keys.Size() + state.SizeOf(r.of) + r.arena.Size() + int64(r.rows)*keptOverhead
}

// sortKey gives that of row i of b, until the next call.
func (r *rankings) sortKey(b *vec.Batch, i int) []byte {
	r.buf = sortKey(r.buf[:0], r.order, b, i)
	return r.buf
}

// withRow completes the last sort key. Most rows of a top-N are turned away by their key alone.
func (r *rankings) withRow(b *vec.Batch, i int) ranked {
	keySize := len(r.buf)
	r.buf = vec.EncodeRow(r.buf, b.Cols, i)
	return ranked{data: r.buf, keySize: keySize}
}

// encode gives row i of b, until the next call.
func (r *rankings) encode(b *vec.Batch, i int) ranked {
	r.sortKey(b, i)
	return r.withRow(b, i)
}

// changeAt lets f change the ranking in a slot.
func (r *rankings) changeAt(s state.Slot, f func(*ranking)) {
	r.of = state.Grow(r.of, s)
	rows := &r.of[s]
	rows.arena = &r.arena
	r.rows -= rows.length
	f(rows)
	r.rows += rows.length
}

// change lets f change the ranking of a key.
func (r *rankings) change(key []byte, f func(*ranking)) {
	s, _ := r.keys.Insert(key)
	r.changeAt(s, f)
	if r.of[s].length == 0 {
		r.drop(s)
	} else {
		r.keys.Set(s, nil) // It renews the TTL.
	}
}

func (r *rankings) drop(s state.Slot) {
	for _, chunk := range r.of[s].chunks {
		for _, k := range chunk {
			r.arena.Free(k.data)
		}
	}
	r.rows -= r.of[s].length
	r.of[s] = ranking{}
	r.keys.Remove(s)
}

func (r *rankings) expire(now int64) {
	for s := r.keys.Expired(now); s != state.None; s = r.keys.Expired(now) {
		r.drop(s)
	}
}
