package vec

import (
	"encoding/binary"
	"math"

	"sluice/internal/data/decimal"
)

// The encoding of rows and keys in state. Stored jobs hold constants in it, so it never changes.
//
// A row is its fields one after another. A field is a tag, then its value:
//
//	Bool     the tag alone: tagValue is false, tagOther is true
//	Int64    a varint
//	Float64  eight bytes, little-endian
//	Decimal  a varint of the low word; with tagOther, one of the high word too
//	Time     a varint of the milliseconds; with tagOther, one of the nanoseconds too
//	Bytes    a uvarint length, and the bytes
//	List     a uvarint count, and for each entry a field per child
//	Struct   a field per child
//
// Two rows are the same key exactly when their bytes are equal, as in Flink,
// where 0.0 and -0.0 are different keys.
const (
	tagNull = iota
	tagValue
	tagOther
)

// EncodeRow appends row i of the columns to dst.
func EncodeRow(dst []byte, cols []*Vector, i int) []byte {
	for _, v := range cols {
		dst = v.Encode(dst, i)
	}
	return dst
}

// Encode appends row i to dst, as one field. It may use all of dst's capacity.
func (v *Vector) Encode(dst []byte, i int) []byte {
	if v.IsNull(i) {
		return append(dst, tagNull)
	}
	switch v.layout {
	case Bool:
		return append(dst, tagValue+v.data[i])
	case Int64:
		return appendField(dst, tagValue, zigzag(v.Int64s()[i]))
	case Float64:
		return binary.LittleEndian.AppendUint64(append(dst, tagValue), math.Float64bits(v.Float64s()[i]))
	case Decimal:
		d := v.Decimals()[i]
		return encodePair(dst, int64(d.Lo), d.Hi, d.Hi != int64(d.Lo)>>63)
	case Time:
		t := v.Timestamps()[i]
		return encodePair(dst, t.Millis, t.Nanos, t.Nanos != 0)
	case Bytes:
		b := v.BytesAt(i)
		return append(appendField(dst, tagValue, uint64(len(b))), b...)
	case Struct:
		return EncodeRow(append(dst, tagValue), v.children, i)
	}
	start, end := v.Range(i)
	dst = appendField(dst, tagValue, uint64(end-start))
	for e := start; e < end; e++ {
		dst = EncodeRow(dst, v.children, e)
	}
	return dst
}

func encodePair(dst []byte, first, second int64, both bool) []byte {
	if both {
		return binary.AppendVarint(appendField(dst, tagOther, zigzag(first)), second)
	}
	return appendField(dst, tagValue, zigzag(first))
}

// DecodeRow appends a field of src to each column, and returns the rest of src.
// It trusts src, and may panic on bytes that EncodeRow did not write.
func DecodeRow(src []byte, cols []*Vector) []byte {
	for _, v := range cols {
		src = v.Decode(src)
	}
	return src
}

// Decode appends the first field of src, and returns the rest.
func (v *Vector) Decode(src []byte) []byte {
	tag := src[0]
	src = src[1:]
	if tag == tagNull {
		v.AppendNull()
		return src
	}
	switch v.layout {
	case Bool:
		Append(v, tag == tagOther)
	case Int64:
		x, rest := cutUvarint(src)
		Append(v, unzigzag(x))
		return rest
	case Float64:
		Append(v, math.Float64frombits(binary.LittleEndian.Uint64(src)))
		src = src[8:]
	case Decimal, Time:
		src = v.decodePair(src, tag == tagOther)
	case Bytes:
		size, rest := cutUvarint(src)
		v.AppendBytes(rest[:size])
		return rest[size:]
	case List:
		var count uint64
		count, src = cutUvarint(src)
		for ; count > 0; count-- {
			src = DecodeRow(src, v.children)
		}
		v.EndNested()
	case Struct:
		src = DecodeRow(src, v.children)
		v.EndNested()
	}
	return src
}

func (v *Vector) decodePair(src []byte, both bool) []byte {
	x, src := cutUvarint(src)
	first := unzigzag(x)
	second := int64(0)
	if both {
		x, src = cutUvarint(src)
		second = unzigzag(x)
	} else if v.layout == Decimal {
		second = first >> 63
	}
	if v.layout == Decimal {
		Append(v, decimal.Dec{Lo: uint64(first), Hi: second})
	} else {
		Append(v, Timestamp{Millis: first, Nanos: second})
	}
	return src
}

// SkipRow is DecodeRow that leaves the columns as they are.
func SkipRow(src []byte, cols []*Vector) []byte {
	for _, v := range cols {
		tag := src[0]
		src = src[1:]
		switch {
		case tag == tagNull, v.layout == Bool:
		case v.layout == Float64:
			src = src[8:]
		case v.layout == Struct:
			src = SkipRow(src, v.children)
		default:
			var n uint64
			n, src = cutUvarint(src)
			switch {
			case v.layout == Bytes:
				src = src[n:]
			case v.layout == List:
				for ; n > 0; n-- {
					src = SkipRow(src, v.children)
				}
			case tag == tagOther:
				_, src = cutUvarint(src)
			}
		}
	}
	return src
}
