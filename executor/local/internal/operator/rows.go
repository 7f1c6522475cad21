package operator

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"slices"

	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/state"
)

// sliceOverhead is what a row that is kept in a slice of its own costs beside its bytes.
const sliceOverhead = 48

// rowEncoder encodes some columns of a row. What it returns is valid until its next call.
type rowEncoder struct {
	columns []int
	buf     []byte
}

func (k *rowEncoder) of(b *vec.Batch, i int) []byte {
	k.buf = k.buf[:0]
	for _, c := range k.columns {
		k.buf = b.Cols[c].Encode(k.buf, i)
	}
	return k.buf
}

// wholeRow encodes every column of an input.
func wholeRow(input *plan.Node) rowEncoder {
	return rowEncoder{columns: plan.Range(0, len(input.Columns))}
}

// withTime puts a time after a key, and splitTime takes it off again.
func withTime(dst, key []byte, t int64) []byte {
	return binary.LittleEndian.AppendUint64(append(dst[:0], key...), uint64(t))
}

func splitTime(timed []byte) (key []byte, t int64) {
	at := len(timed) - 8
	return timed[:at], int64(binary.LittleEndian.Uint64(timed[at:]))
}

// A packed list holds rows one after another, each after its length and a tag, such as its kind.
func pack(dst []byte, tag byte, row []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(row)))
	dst = append(dst, tag)
	return append(dst, row...)
}

func unpack(packed []byte) iter.Seq2[byte, []byte] {
	return func(yield func(byte, []byte) bool) {
		for rest := packed; len(rest) > 0; {
			size, used := binary.Uvarint(rest)
			tag := rest[used]
			rest = rest[used+1:]
			if !yield(tag, rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// decodePacked fills a batch with a packed list whose tags are kinds.
func decodePacked(b *vec.Batch, packed []byte) {
	b.Reset()
	for kind, row := range unpack(packed) {
		vec.DecodeRow(row, b.Cols)
		b.EndRow(vec.RowKind(kind))
	}
}

// buffer holds rows by key until their time has come.
type buffer struct {
	rows       *state.Map
	timers     state.Timers
	id, packed []byte
}

func newBuffer() buffer { return buffer{rows: state.NewMap(0)} }

func (b *buffer) Size() int64 { return b.rows.Size() + b.timers.Size() }

func (b *buffer) put(key []byte, due int64, tag byte, row []byte) {
	b.id = withTime(b.id, key, due)
	b.packed = pack(b.packed[:0], tag, row)
	s, added := b.rows.Insert(b.id)
	b.rows.Append(s, b.packed)
	if added {
		b.timers.Set(key, due)
	}
}

// drain hands over the rows that are due at now, in the order of their times.
func (b *buffer) drain(now int64, take func(key []byte, due int64, packed []byte) error) error {
	for key, due, ok := b.timers.Pop(now); ok; key, due, ok = b.timers.Pop(now) {
		b.id = withTime(b.id, key, due)
		s := b.rows.Find(b.id)
		if err := take(key, due, b.rows.Value(s)); err != nil {
			return err
		}
		b.rows.Remove(s)
	}
	return nil
}

func sortKey(dst []byte, order []plan.SortKey, b *vec.Batch, i int) []byte {
	for _, k := range order {
		dst = b.Cols[k.Column].EncodeOrdered(dst, i, k.Descending, !k.NullsFirst)
	}
	return dst
}

// sortedRows lists the rows of b in order, and ties as they came, with each row's sort key.
func sortedRows(b *vec.Batch, order []plan.SortKey) (rows []int32, keys vec.Strings) {
	rows = make([]int32, b.Len())
	keys.Offsets = make([]int32, 1, b.Len()+1)
	for i := range rows {
		rows[i] = int32(i)
		keys.Data = sortKey(keys.Data, order, b, i)
		keys.Offsets = append(keys.Offsets, int32(len(keys.Data)))
	}
	slices.SortFunc(rows, func(i, j int32) int { return cmp.Or(bytes.Compare(keys.At(int(i)), keys.At(int(j))), int(i-j)) })
	return rows, keys
}

// sign is 1 for a change that adds a row, and -1 for one that takes a row away.
func sign(kind vec.RowKind) int64 {
	if kind.Adds() {
		return 1
	}
	return -1
}
