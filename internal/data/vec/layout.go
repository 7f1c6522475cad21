package vec

import (
	"unsafe"

	"sluice/internal/data/decimal"
	"sluice/internal/sql/types"
)

// Layout is how a vector stores the values of a type.
type Layout uint8

// The layouts. Those up to Time have a fixed width.
const (
	Bool    Layout = iota // BOOLEAN, and the types that have no values.
	Int64                 // Integers, DATE, TIME and intervals.
	Float64               // FLOAT and DOUBLE.
	Decimal               // The unscaled value.
	Time                  // TIMESTAMP and TIMESTAMP_LTZ.
	Bytes                 // Text and binary strings.
	List                  // ARRAY, MAP and MULTISET.
	Struct                // ROW.
)

// Timestamp is milliseconds since 1970, and the nanoseconds (0 to 999,999) after them.
type Timestamp struct {
	Millis int64
	Nanos  int64
}

// LayoutOf returns the layout of t's values.
func LayoutOf(t types.Type) Layout {
	switch {
	case t.IsTimestamp():
		return Time
	case t.IsInteger(), t.IsDateTime(), t.IsInterval():
		return Int64
	case t.IsApproximate():
		return Float64
	case t.Kind == types.KindDecimal:
		return Decimal
	case t.IsText(), t.IsBinary():
		return Bytes
	case t.Kind == types.KindRow:
		return Struct
	case t.IsNested():
		return List
	}
	return Bool
}

func (l Layout) width() int { return [...]int{1, 8, 8, 16, 16, 0, 0, 0}[l] }

func childTypes(t types.Type) []types.Type {
	if t.Kind == types.KindMultiset {
		return []types.Type{t.Key(), t.Value()}
	}
	return types.Of(t.Fields)
}

// Fixed lists the Go types of the fixed layouts.
type Fixed interface {
	bool | int64 | float64 | decimal.Dec | Timestamp
}

// Values returns the rows of a vector whose layout is T's, to read or to overwrite.
func Values[T Fixed](v *Vector) []T {
	var zero T
	size := int(unsafe.Sizeof(zero))
	if v.width != size {
		panic(wrongLayout{v})
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(v.data))), len(v.data)/size)
}

// Append adds x to a vector whose layout is T's.
func Append[T Fixed](v *Vector, x T) {
	if v.width != int(unsafe.Sizeof(x)) {
		panic(wrongLayout{v})
	}
	*(*T)(unsafe.Pointer(&v.extend(v.width)[0])) = x
	v.n++
}

type wrongLayout struct{ v *Vector }

func (e wrongLayout) Error() string { return "vec: wrong layout for " + e.v.typ.String() }

// Bools returns the rows of a Bool vector.
func (v *Vector) Bools() []bool { return Values[bool](v) }

// Int64s returns the rows of an Int64 vector.
func (v *Vector) Int64s() []int64 { return Values[int64](v) }

// Float64s returns the rows of a Float64 vector.
func (v *Vector) Float64s() []float64 { return Values[float64](v) }

// Decimals returns the rows of a Decimal vector.
func (v *Vector) Decimals() []decimal.Dec { return Values[decimal.Dec](v) }

// Timestamps returns the rows of a Time vector.
func (v *Vector) Timestamps() []Timestamp { return Values[Timestamp](v) }
