package vec

import (
	"slices"

	"sluice/internal/sql/types"
)

// A source of any copy has the vector's layout, or is of the type NULL.

// AppendFrom adds row i of src.
func (v *Vector) AppendFrom(src *Vector, i int) {
	switch {
	case src.IsNull(i):
		v.AppendNull()
	case v.width == 8:
		Append(v, Values[int64](src)[i])
	case v.width > 0:
		copy(v.extend(v.width), src.data[i*v.width:])
		v.n++
	case v.layout == Bytes:
		v.AppendBytes(src.BytesAt(i))
	default:
		v.AppendRange(src, i, i+1)
	}
}

// AppendRange adds rows [from, to) of src.
func (v *Vector) AppendRange(src *Vector, from, to int) {
	if v.copiedNulls(src, to-from) {
		return
	}
	for word := from >> 6; word < len(src.nulls) && word<<6 < to; word++ {
		start := max(word<<6, from)
		v.orNullWord(v.n+start-from, src.nulls[word]>>(start&63)&(^uint64(0)>>max(64-(to-start), 0)))
	}
	v.n += to - from
	switch v.layout {
	case Bytes:
		start, end := v.appendOffsets(src, from, to)
		v.data = append(v.data, src.data[start:end]...)
	case List:
		from, to = v.appendOffsets(src, from, to)
	case Struct:
	default:
		copy(v.extend((to-from)*v.width), src.data[from*v.width:])
	}
	for c, child := range v.children {
		child.AppendRange(src.children[c], from, to)
	}
}

// copiedNulls serves a source of the type NULL, whose layout need not be v's.
func (v *Vector) copiedNulls(src *Vector, n int) bool {
	if src.typ.Kind != types.KindNull {
		if src.layout != v.layout {
			panic(wrongLayout{v})
		}
		return false
	}
	v.AppendNulls(n)
	return true
}

// appendOffsets copies the ends of rows [from, to), and returns what they span in src.
func (v *Vector) appendOffsets(src *Vector, from, to int) (start, end int) {
	start = int(src.offsets[from])
	end = int(src.offsets[to])
	shift := offset(int(v.offsets[len(v.offsets)-1])+end-start) - int32(end)
	for _, o := range src.offsets[from+1 : to+1] {
		v.offsets = append(v.offsets, o+shift)
	}
	return start, end
}

// AppendRepeat adds row i of src n times.
func (v *Vector) AppendRepeat(src *Vector, i, n int) {
	if v.width == 0 || n == 0 || src.IsNull(i) {
		for range n {
			v.AppendFrom(src, i)
		}
		return
	}
	dst := v.extend(n * v.width)
	for done := copy(dst[:v.width], src.data[i*v.width:]); done < len(dst); {
		done += copy(dst[done:], dst[:done])
	}
	v.n += n
}

// Gather adds the rows of src that sel lists, in that order.
func (v *Vector) Gather(src *Vector, sel []int32) {
	if v.copiedNulls(src, len(sel)) {
		return
	}
	base := v.n
	switch v.width {
	case 1:
		gather[bool](v, src, sel)
	case 8:
		gather[int64](v, src, sel)
	case 16:
		gather[Timestamp](v, src, sel)
	default:
		v.gatherVariable(src, sel)
	}
	v.gatherNulls(src, sel, base)
}

// GatherFields is Gather for an empty vector of a ROW, of which only some fields will be read. The others stay empty.
func (v *Vector) GatherFields(src *Vector, sel []int32, fields []int) {
	for _, f := range fields {
		v.children[f].Gather(src.children[f], sel)
	}
	v.n = len(sel)
	v.gatherNulls(src, sel, 0)
}

func (v *Vector) gatherNulls(src *Vector, sel []int32, base int) {
	if !src.MayHaveNulls() {
		return
	}
	for k, i := range sel {
		if src.IsNull(int(i)) {
			v.SetNull(base + k)
		}
	}
}

func gather[T Fixed](v, src *Vector, sel []int32) {
	base := v.n
	v.extend(len(sel) * v.width)
	v.n += len(sel)
	from := Values[T](src)
	to := Values[T](v)[base:]
	for k, i := range sel {
		to[k] = from[i]
	}
}

func (v *Vector) gatherVariable(src *Vector, sel []int32) {
	switch v.layout {
	case Bytes:
		v.gatherBytes(src.Strings(), sel)
	case Struct:
		for c, child := range v.children {
			child.Gather(src.children[c], sel)
		}
		v.n += len(sel)
	default:
		for _, i := range sel {
			v.AppendRange(src, int(i), int(i)+1)
		}
	}
}

// gatherBytes copies rows that lie side by side in one go.
func (v *Vector) gatherBytes(from Strings, sel []int32) {
	data := v.data
	offsets := slices.Grow(v.offsets, len(sel))
	var start, end int32
	for _, i := range sel {
		if from.Offsets[i] != end {
			data = append(data, from.Data[start:end]...)
			start = from.Offsets[i]
		}
		end = from.Offsets[i+1]
		offsets = append(offsets, offset(len(data)+int(end-start)))
	}
	v.data = append(data, from.Data[start:end]...)
	v.offsets = offsets
	v.n += len(sel)
}

// Clone returns a copy that shares nothing with v.
func (v *Vector) Clone() *Vector {
	c := New(v.typ)
	c.AppendRange(v, 0, v.n)
	return c
}
