package fn

import (
	"encoding/binary"

	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

// Value is one value in the stored encoding of package vec. Nil means that the value is not known.
type Value []byte

// NullValue is NULL, of any type.
var NullValue = Value{0}

// ValueAt copies row i of v.
func ValueAt(v *vec.Vector, i int) Value { return v.Encode(nil, i) }

// BoolValue makes a BOOLEAN.
func BoolValue(b bool) Value {
	if b {
		return Value{2}
	}
	return Value{1}
}

// IntValue makes a value of any type with the layout vec.Int64.
func IntValue(n int64) Value { return binary.AppendVarint(Value{1}, n) }

// BytesValue makes a string of characters or of bytes.
func BytesValue(s string) Value {
	return append(binary.AppendUvarint(Value{1}, uint64(len(s))), s...)
}

// IsNull reports whether v is known to be NULL.
func (v Value) IsNull() bool { return len(v) == 1 && v[0] == NullValue[0] }

// Vector returns a vector of type t whose only row is v.
func (v Value) Vector(t types.Type) *vec.Vector {
	out := vec.New(t)
	out.Decode(v)
	return out
}

func (a Arg) known() bool { return a.Value != nil && !a.Value.IsNull() }

// Bool returns a constant BOOLEAN that is not NULL.
func (a Arg) Bool() (value, ok bool) {
	if !a.known() || a.Type.Kind != types.KindBoolean {
		return false, false
	}
	return a.Value[0] == 2, true
}

// Int returns a constant integer, date, time or interval that is not NULL.
func (a Arg) Int() (int64, bool) {
	if !a.known() || vec.LayoutOf(a.Type) != vec.Int64 {
		return 0, false
	}
	n, _ := binary.Varint(a.Value[1:])
	return n, true
}

// Text returns a constant string, of characters or bytes, that is not NULL.
func (a Arg) Text() (string, bool) {
	if !a.known() || vec.LayoutOf(a.Type) != vec.Bytes {
		return "", false
	}
	_, used := binary.Uvarint(a.Value[1:])
	return string(a.Value[1+used:]), true
}
