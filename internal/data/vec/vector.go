// Package vec holds rows as columns: typed vectors with null bitmaps, batches
// of them with a change kind per row, and the stored encoding of rows and keys.
//
// Vectors are built by appending, and are reused with Reset. Slices that they
// hand out alias their storage, and are valid until the next change.
package vec

import (
	"math"
	"math/bits"
	"unsafe"

	"sluice/internal/sql/types"
)

// Vector is one column. What lies under a NULL is unspecified, but safe to read.
type Vector struct {
	typ    types.Type
	layout Layout
	width  int // Bytes per row of a fixed layout, else 0.
	n      int

	nulls    []uint64 // A set bit is a NULL. Rows past its end are not NULL.
	data     []byte   // Fixed-width values, or the bytes of all strings.
	offsets  []int32  // n+1 positions in data (Bytes) or in the children (List).
	children []*Vector
}

// New returns an empty vector for values of type t.
func New(t types.Type) *Vector {
	v := &Vector{typ: t, layout: LayoutOf(t)}
	v.width = v.layout.width()
	if v.layout == Bytes || v.layout == List {
		v.offsets = make([]int32, 1, 2)
	}
	for _, child := range childTypes(t) {
		v.children = append(v.children, New(child))
	}
	return v
}

// Type returns the type that the vector was made for.
func (v *Vector) Type() types.Type { return v.typ }

// Layout returns how the vector stores its values.
func (v *Vector) Layout() Layout { return v.layout }

// Len returns the number of rows.
func (v *Vector) Len() int { return v.n }

// Size returns the bytes that the rows take up.
func (v *Vector) Size() int {
	size := len(v.data) + 4*len(v.offsets) + 8*len(v.nulls)
	for _, c := range v.children {
		size += c.Size()
	}
	return size
}

// Reset empties the vector and keeps its buffers.
func (v *Vector) Reset() { v.Truncate(0) }

// Truncate keeps the first n rows. It also drops the parts of a nested value
// that was begun and not ended, so a decoder can undo a bad record.
func (v *Vector) Truncate(n int) {
	v.n = n
	if word := n >> 6; word < len(v.nulls) {
		v.nulls[word] &= 1<<(n&63) - 1
		v.nulls = v.nulls[:(n+63)>>6]
	}
	childLen := n
	switch v.layout {
	case Bytes:
		v.offsets = v.offsets[:n+1]
		v.data = v.data[:v.offsets[n]]
	case List:
		v.offsets = v.offsets[:n+1]
		childLen = int(v.offsets[n])
	default:
		v.data = v.data[:n*v.width]
	}
	for _, c := range v.children {
		c.Truncate(childLen)
	}
}

// Resize sets the length. New rows are zero or empty, and not NULL.
func (v *Vector) Resize(n int) {
	if n <= v.n {
		v.Truncate(n)
		return
	}
	switch v.layout {
	case Bytes, List:
		end := v.offsets[v.n]
		for len(v.offsets) <= n {
			v.offsets = append(v.offsets, end)
		}
	case Struct:
		for _, c := range v.children {
			c.Resize(n)
		}
	default:
		clear(v.extend((n - v.n) * v.width))
	}
	v.n = n
}

// extend lengthens data by size bytes and returns them, not cleared.
func (v *Vector) extend(size int) []byte {
	old := len(v.data)
	if old+size > cap(v.data) {
		v.grow(old + size)
	}
	v.data = v.data[:old+size]
	return v.data[old:]
}

// grow allocates words, so that data is aligned for every fixed layout.
func (v *Vector) grow(size int) {
	words := make([]uint64, (max(size, 2*cap(v.data))+7)/8)
	data := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
	v.data = data[:copy(data, v.data)]
}

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool {
	word := i >> 6
	return word < len(v.nulls) && v.nulls[word]>>(i&63)&1 != 0
}

// MayHaveNulls is false when no row is NULL, which lets a loop skip the test.
func (v *Vector) MayHaveNulls() bool { return len(v.nulls) > 0 }

// Nulls returns the bitmap: bit i&63 of word i>>6 is set when row i is NULL.
// It may be shorter than the vector; the rows past its end are not NULL.
func (v *Vector) Nulls() []uint64 { return v.nulls }

// SetNull makes row i NULL.
func (v *Vector) SetNull(i int) {
	for i>>6 >= len(v.nulls) {
		v.nulls = append(v.nulls, 0)
	}
	v.nulls[i>>6] |= 1 << (i & 63)
}

// ClearNull makes row i not NULL.
func (v *Vector) ClearNull(i int) {
	if word := i >> 6; word < len(v.nulls) {
		v.nulls[word] &^= 1 << (i & 63)
	}
}

// OrNulls makes NULL every row that is NULL in src, which is no longer than v.
func (v *Vector) OrNulls(src *Vector) {
	for len(v.nulls) < len(src.nulls) {
		v.nulls = append(v.nulls, 0)
	}
	for i, word := range src.nulls {
		v.nulls[i] |= word
	}
}

// AppendNull adds a NULL.
func (v *Vector) AppendNull() {
	switch {
	case v.width == 8:
		*(*uint64)(unsafe.Pointer(&v.extend(8)[0])) = 0
	case v.width > 0:
		clear(v.extend(v.width))
	case v.layout == Struct:
		for _, c := range v.children {
			c.AppendNull()
		}
	default:
		v.offsets = append(v.offsets, v.offsets[v.n])
	}
	v.SetNull(v.n)
	v.n++
}

// AppendNulls adds count NULLs.
func (v *Vector) AppendNulls(count int) {
	if count > 0 {
		v.appendNulls(count)
	}
}

func (v *Vector) appendNulls(count int) {
	from := v.n
	if v.layout == Struct {
		for _, c := range v.children {
			c.appendNulls(count)
		}
	}
	v.Resize(from + count)
	for ; from < v.n; from += 64 {
		v.orNullWord(from, ^uint64(0)>>max(64-(v.n-from), 0))
	}
}

// orNullWord makes NULL the rows from start on whose bits are set in word.
func (v *Vector) orNullWord(start int, word uint64) {
	if word == 0 {
		return
	}
	v.SetNull(start + bits.Len64(word) - 1)
	v.nulls[start>>6] |= word << (start & 63)
	if over := word >> (64 - start&63); over != 0 {
		v.nulls[start>>6+1] |= over
	}
}

// Strings is a view of a Bytes vector: row i is Data[Offsets[i]:Offsets[i+1]].
type Strings struct {
	Offsets []int32
	Data    []byte
}

// At returns row i.
func (s Strings) At(i int) []byte {
	start, end := s.Offsets[i], s.Offsets[i+1]
	return s.Data[start:end:end]
}

// Strings returns the rows of a Bytes vector.
func (v *Vector) Strings() Strings { return Strings{Offsets: v.offsets, Data: v.data} }

// BytesAt returns row i of a Bytes vector.
func (v *Vector) BytesAt(i int) []byte { return v.Strings().At(i) }

// AppendBytes adds a row to a Bytes vector.
func (v *Vector) AppendBytes(b []byte) { v.EndBytes(append(v.data, b...)) }

// AppendString adds a row to a Bytes vector.
func (v *Vector) AppendString(s string) { v.EndBytes(append(v.data, s...)) }

// BeginBytes returns the buffer of a Bytes vector. Append one value to it, then
// call EndBytes: v.EndBytes(strconv.AppendInt(v.BeginBytes(), x, 10)).
func (v *Vector) BeginBytes() []byte { return v.data }

// EndBytes adds as a row whatever was appended to the result of BeginBytes.
func (v *Vector) EndBytes(buf []byte) {
	v.data = buf
	v.offsets = append(v.offsets, offset(len(buf)))
	v.n++
}

func offset(n int) int32 {
	if n > math.MaxInt32 {
		panic("vec: a column of one batch exceeds 2 GiB")
	}
	return int32(n)
}

// Children returns the parts of a nested vector: the fields of a ROW (as long
// as the vector itself), the elements of an ARRAY, the keys and values of a
// MAP, or the elements and INT counts of a MULTISET.
func (v *Vector) Children() []*Vector { return v.children }

// Child returns Children()[i].
func (v *Vector) Child(i int) *Vector { return v.children[i] }

// Range returns the rows of the children that row i of a List vector holds.
func (v *Vector) Range(i int) (start, end int) { return int(v.offsets[i]), int(v.offsets[i+1]) }

// EndNested adds as a row whatever was appended to the children since the last.
func (v *Vector) EndNested() {
	if v.layout == List {
		v.offsets = append(v.offsets, offset(v.children[0].n))
	}
	v.n++
}
