package format

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"sluice/internal/data/decimal"
	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
)

// avro reads and writes Avro's binary encoding, in the schema that Flink derives from a table: a type that
// may be NULL is a union of null and itself.
type avro struct {
	lines
	columns []types.Field
	// into says which column of a batch takes each field, or -1; unread takes the others.
	into   []int
	unread *vec.Batch
	rest   []byte
	err    error
}

func newAvro(c Config) *avro {
	a := &avro{columns: c.Columns, unread: vec.NewBatch(types.Of(c.Columns))}
	for i := range c.Columns {
		a.into = append(a.into, slices.Index(c.Read, i))
	}
	return a
}

var errAvro = errors.New("the message does not fit the table's columns as Avro; they must have the writer's order, types and NOT NULL")

func (a *avro) Decode(message []byte, out *vec.Batch) error {
	a.rest = message
	a.err = nil
	a.unread.Reset()
	for i, c := range a.columns {
		v := a.unread.Cols[i]
		if a.into[i] >= 0 {
			v = out.Cols[a.into[i]]
		}
		a.value(v, c.Type)
		if a.err != nil {
			out.Truncate(out.Len())
			if len(message) > 5 && message[0] == 0 && message[1] == 0 {
				return fmt.Errorf("field %q: %w; it may be 'avro-confluent'", c.Name, a.err)
			}
			return fmt.Errorf("field %q: %w", c.Name, a.err)
		}
	}
	out.EndRow(vec.Insert)
	return nil
}

func (a *avro) long() int64 {
	n, used := binary.Varint(a.rest)
	if used <= 0 {
		a.err = errAvro
		return 0
	}
	a.rest = a.rest[used:]
	return n
}

// take gives zeros for what is not there, so that a caller need not check.
func (a *avro) take(n int64) (taken []byte) {
	if n < 0 || n > int64(len(a.rest)) {
		a.err = errAvro
		return make([]byte, 8)
	}
	taken, a.rest = a.rest[:n], a.rest[n:]
	return taken
}

func (a *avro) value(v *vec.Vector, t types.Type) {
	if !t.NotNull {
		if branch := a.long(); branch != 1 {
			v.AppendNull()
			if branch != 0 {
				a.err = errAvro
			}
			return
		}
	}
	switch v.Layout() {
	case vec.Bool:
		vec.Append(v, a.take(1)[0] == 1)
	case vec.Int64:
		if n := a.long(); t.IsInteger() {
			vec.Append(v, fn.Wrap(n, t))
		} else {
			vec.Append(v, n)
		}
	case vec.Float64:
		if t.Kind == types.KindFloat {
			vec.Append(v, float64(math.Float32frombits(binary.LittleEndian.Uint32(a.take(4)))))
		} else {
			vec.Append(v, math.Float64frombits(binary.LittleEndian.Uint64(a.take(8))))
		}
	case vec.Decimal:
		a.decimal(v, t, a.take(a.long()))
	case vec.Time:
		vec.Append(v, vec.Timestamp{Millis: a.long()})
	case vec.Bytes:
		v.AppendBytes(a.take(a.long()))
	case vec.Struct:
		for i, f := range t.Fields {
			a.value(v.Child(i), f.Type)
		}
		v.EndNested()
	case vec.List:
		a.blocks(v, t)
	}
}

func (a *avro) decimal(v *vec.Vector, t types.Type, bigEndian []byte) {
	var d decimal.Dec
	if len(bigEndian) > 16 || len(bigEndian) == 0 {
		a.err = errAvro
	} else if bigEndian[0] >= 0x80 {
		d = decimal.FromInt64(-1)
	}
	for _, b := range bigEndian {
		d = decimal.Dec{Hi: d.Hi<<8 | int64(d.Lo>>56), Lo: d.Lo<<8 | uint64(b)}
	}
	if d, fits := decimal.Rescale(d, int(t.Scale), int(t.Precision), int(t.Scale)); fits {
		vec.Append(v, d)
	} else {
		v.AppendNull()
	}
}

// entryTypes gives the types of what a collection holds. Avro's keys are never NULL.
func entryTypes(t types.Type) []types.Type {
	switch t.Kind {
	case types.KindArray:
		return []types.Type{t.Elem()}
	case types.KindMultiset:
		return []types.Type{t.Key().WithNotNull(true), types.Int}
	}
	return []types.Type{t.Key().WithNotNull(true), t.Value()}
}

func (a *avro) blocks(v *vec.Vector, t types.Type) {
	parts := entryTypes(t)
	for count := a.long(); count != 0 && a.err == nil; count = a.long() {
		if count < 0 { // The block's size follows.
			count = -count
			a.long()
		}
		if count < 0 || count > int64(len(a.rest)) {
			a.err = errAvro
		}
		for ; count > 0 && a.err == nil; count-- {
			for i, part := range parts {
				a.value(v.Child(i), part)
			}
		}
	}
	v.EndNested()
}

func (a *avro) Encode(dst []byte, cols []*vec.Vector, row int, _ vec.RowKind) ([]byte, error) {
	a.err = nil
	for i, c := range a.columns {
		dst = a.append(dst, cols[i], c.Type, row)
		if a.err != nil {
			return nil, fmt.Errorf("field %q: %w", c.Name, a.err)
		}
	}
	return dst, nil
}

func (a *avro) append(dst []byte, v *vec.Vector, t types.Type, i int) []byte {
	switch {
	case v.IsNull(i) && t.NotNull:
		a.err = errors.New("its Avro schema has no place for NULL")
		return dst
	case v.IsNull(i):
		return append(dst, 0)
	case !t.NotNull:
		dst = binary.AppendVarint(dst, 1)
	}
	switch v.Layout() {
	case vec.Bool:
		if v.Bools()[i] {
			return append(dst, 1)
		}
		return append(dst, 0)
	case vec.Int64:
		return binary.AppendVarint(dst, v.Int64s()[i])
	case vec.Float64:
		if t.Kind == types.KindFloat {
			return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(v.Float64s()[i])))
		}
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v.Float64s()[i]))
	case vec.Decimal:
		var buf [16]byte
		d := v.Decimals()[i]
		b := binary.BigEndian.AppendUint64(buf[:0], uint64(d.Hi))
		b = binary.BigEndian.AppendUint64(b, d.Lo)
		// Leading bytes that only repeat the sign are left out.
		for len(b) > 1 && (b[0] == 0 && b[1] < 0x80 || b[0] == 0xff && b[1] >= 0x80) {
			b = b[1:]
		}
		return append(binary.AppendVarint(dst, int64(len(b))), b...)
	case vec.Time:
		return binary.AppendVarint(dst, v.Timestamps()[i].Millis)
	case vec.Bytes:
		return append(binary.AppendVarint(dst, int64(len(v.BytesAt(i)))), v.BytesAt(i)...)
	case vec.Struct:
		for k, f := range t.Fields {
			dst = a.append(dst, v.Child(k), f.Type, i)
		}
		return dst
	}
	from, to := v.Range(i)
	if from < to {
		dst = binary.AppendVarint(dst, int64(to-from))
	}
	parts := entryTypes(t)
	for ; from < to; from++ {
		for k, part := range parts {
			dst = a.append(dst, v.Child(k), part, from)
		}
	}
	return append(dst, 0)
}
