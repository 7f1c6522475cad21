package format

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"

	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
)

// raw reads and writes a message as the value of a table's only column.
type raw struct {
	lines
	typ     types.Type
	reads   bool
	little  bool
	charset encoding.Encoding // Nil for UTF-8.
}

func newRaw(c Config) (*raw, error) {
	r := &raw{typ: c.Columns[0].Type, reads: len(c.Read) > 0, little: spec.RawEndianness.Get(c.Options) == "little-endian"}
	name := spec.RawCharset.Get(c.Options)
	if !strings.EqualFold(name, "UTF-8") && r.typ.IsText() {
		r.charset, _ = ianaindex.IANA.Encoding(name)
		if r.charset == nil {
			return nil, fmt.Errorf("the embedded engine has no character set %q", name)
		}
	}
	return r, nil
}

var rawSizes = map[types.Kind]int{
	types.KindBoolean:  1,
	types.KindTinyInt:  1,
	types.KindSmallInt: 2,
	types.KindInt:      4,
	types.KindBigInt:   8,
	types.KindFloat:    4,
	types.KindDouble:   8,
}

func (r *raw) Decode(message []byte, out *vec.Batch) (err error) {
	size := rawSizes[r.typ.Kind]
	switch {
	case !r.reads:
	case r.charset != nil:
		message, err = r.charset.NewDecoder().Bytes(message)
		out.Cols[0].AppendBytes(message)
	case r.typ.IsText():
		out.Cols[0].AppendBytes(bytes.ToValidUTF8(message, []byte("\uFFFD")))
	case size == 0:
		out.Cols[0].AppendBytes(message)
	case len(message) != size:
		return fmt.Errorf("a raw %s has %d bytes, and this record has %d", r.typ.Kind, size, len(message))
	default:
		r.appendNumber(out.Cols[0], message)
	}
	out.EndRow(vec.Insert)
	return err
}

func (r *raw) appendNumber(v *vec.Vector, message []byte) {
	var word uint64
	for i := range message {
		word |= uint64(message[i]) << r.shift(i, len(message))
	}
	switch r.typ.Kind {
	case types.KindBoolean:
		vec.Append(v, word != 0)
	case types.KindFloat:
		vec.Append(v, float64(math.Float32frombits(uint32(word))))
	case types.KindDouble:
		vec.Append(v, math.Float64frombits(word))
	default:
		vec.Append(v, fn.Wrap(int64(word), r.typ))
	}
}

func (r *raw) shift(i, size int) int {
	if r.little {
		return 8 * i
	}
	return 8 * (size - 1 - i)
}

func (r *raw) Encode(dst []byte, cols []*vec.Vector, row int, _ vec.RowKind) ([]byte, error) {
	var word uint64
	switch v := cols[0]; {
	case v.IsNull(row):
		return nil, errors.New("the raw format cannot write NULL to a file; filter such rows out")
	case r.charset != nil:
		encoded, err := encoding.ReplaceUnsupported(r.charset.NewEncoder()).Bytes(v.BytesAt(row))
		return append(dst, encoded...), err
	case v.Layout() == vec.Bytes:
		return append(dst, v.BytesAt(row)...), nil
	case v.Layout() == vec.Int64:
		word = uint64(v.Int64s()[row])
	case r.typ.Kind == types.KindFloat:
		word = uint64(math.Float32bits(float32(v.Float64s()[row])))
	case r.typ.Kind == types.KindDouble:
		word = math.Float64bits(v.Float64s()[row])
	case v.Bools()[row]:
		word = 1
	}
	for i := range rawSizes[r.typ.Kind] {
		dst = append(dst, byte(word>>r.shift(i, rawSizes[r.typ.Kind])))
	}
	return dst, nil
}
