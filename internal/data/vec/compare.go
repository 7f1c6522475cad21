package vec

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
)

// Compare orders row i of a and row j of b, which have the same layout and
// scale. NULL comes first and equals NULL; NaN comes last and equals NaN; text
// is ordered by its UTF-8 bytes; nested values are ordered part by part.
func Compare(a *Vector, i int, b *Vector, j int) int {
	switch aNull, bNull := a.IsNull(i), b.IsNull(j); {
	case aNull && bNull:
		return 0
	case aNull:
		return -1
	case bNull:
		return 1
	}
	switch a.layout {
	case Bool:
		return cmp.Compare(a.data[i], b.data[j])
	case Int64:
		return cmp.Compare(a.Int64s()[i], b.Int64s()[j])
	case Float64:
		return cmp.Compare(-b.Float64s()[j], -a.Float64s()[i]) // Negated, since cmp puts NaN first.
	case Decimal:
		return a.Decimals()[i].Cmp(b.Decimals()[j])
	case Time:
		return a.Timestamps()[i].Cmp(b.Timestamps()[j])
	case Bytes:
		return bytes.Compare(a.BytesAt(i), b.BytesAt(j))
	case Struct:
		return CompareRows(a.children, i, b.children, j)
	}
	i, iEnd := a.Range(i)
	j, jEnd := b.Range(j)
	for ; i < iEnd && j < jEnd; i, j = i+1, j+1 {
		if c := CompareRows(a.children, i, b.children, j); c != 0 {
			return c
		}
	}
	return cmp.Compare(iEnd-i, jEnd-j)
}

// CompareRows orders two rows by Compare, column by column.
func CompareRows(a []*Vector, i int, b []*Vector, j int) int {
	for col := range a {
		if c := Compare(a[col], i, b[col], j); c != 0 {
			return c
		}
	}
	return 0
}

// Cmp returns -1, 0 or 1 as t is before, at or after u.
func (t Timestamp) Cmp(u Timestamp) int {
	if t.Millis != u.Millis {
		return cmp.Compare(t.Millis, u.Millis)
	}
	return cmp.Compare(t.Nanos, u.Nanos)
}

// EncodeOrdered appends row i in a form whose bytes sort as Compare does, or in
// the opposite direction. No form is a prefix of another, so fields may be joined
// into a sort key. It cannot be decoded.
func (v *Vector) EncodeOrdered(dst []byte, i int, descending, nullsLast bool) []byte {
	if v.IsNull(i) {
		if nullsLast {
			return append(dst, 2)
		}
		return append(dst, 0)
	}
	start := len(dst) + 1
	dst = v.encodeAscending(append(dst, 1), i)
	if descending {
		for k := start; k < len(dst); k++ {
			dst[k] = ^dst[k]
		}
	}
	return dst
}

func (v *Vector) encodeAscending(dst []byte, i int) []byte {
	const sign = 1 << 63
	put := binary.BigEndian.AppendUint64
	switch v.layout {
	case Bool:
		return append(dst, v.data[i])
	case Int64:
		return put(dst, uint64(v.Int64s()[i])^sign)
	case Float64:
		return put(dst, orderedBits(v.Float64s()[i]))
	case Decimal:
		d := v.Decimals()[i]
		return put(put(dst, uint64(d.Hi)^sign), d.Lo)
	case Time:
		t := v.Timestamps()[i]
		return binary.BigEndian.AppendUint32(put(dst, uint64(t.Millis)^sign), uint32(t.Nanos))
	case Bytes:
		rest := v.BytesAt(i)
		for zero := bytes.IndexByte(rest, 0); zero >= 0; zero = bytes.IndexByte(rest, 0) {
			dst = append(append(dst, rest[:zero+1]...), 1)
			rest = rest[zero+1:]
		}
		return append(append(dst, rest...), 0, 0)
	case Struct:
		return encodeParts(dst, v.children, i)
	}
	for e, end := v.Range(i); e < end; e++ {
		dst = encodeParts(append(dst, 1), v.children, e)
	}
	return append(dst, 0)
}

func encodeParts(dst []byte, parts []*Vector, i int) []byte {
	for _, part := range parts {
		dst = part.EncodeOrdered(dst, i, false, false)
	}
	return dst
}

func orderedBits(f float64) uint64 {
	switch {
	case math.IsNaN(f):
		return math.MaxUint64
	case f < 0:
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | 1<<63
}
