package fn

import (
	"fmt"
	"strconv"
	"strings"
	"unsafe"

	"sluice/internal/data/decimal"
	"sluice/internal/data/vec"
)

// row is one row of a kernel's input, for functions whose work on a value outweighs a call.
type row struct {
	*Call
	in  []*vec.Vector
	i   int
	out *vec.Vector
	err error
	// compiled keeps what was last made from each text argument, such as a regular expression.
	compiled [4]struct {
		source string
		value  any
		err    error
	}
}

// perRow makes a Prepare from a function that sets the result of one row, or leaves it NULL.
func perRow(f func(r *row)) func(*Call) (Kernel, error) {
	return func(c *Call) (Kernel, error) {
		r := &row{Call: c}
		return func(in *Rows, out *vec.Vector) error {
			r.in = in.Args
			r.out = out
			r.err = nil
			for r.i = 0; r.i < in.N; r.i++ {
				if !in.Skips(r.i) {
					f(r)
					if r.err != nil {
						return r.err
					}
					if c.Env.TooWide(out.Size(), in.N) {
						return ErrTooWide
					}
				}
				if out.Len() == r.i {
					r.discard()
					out.AppendNull()
				}
			}
			return nil
		}, nil
	}
}

// discard drops the parts of a nested result that was begun.
func (r *row) discard() { r.out.Truncate(r.i) }

func (r *row) has(k int) bool  { return k < len(r.in) }
func (r *row) null(k int) bool { return r.in[k].IsNull(r.i) }

// text is valid until the kernel returns; clone it to keep it.
func (r *row) text(k int) string { return view(r.in[k].BytesAt(r.i)) }

func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (r *row) bool(k int) bool               { return r.in[k].Bools()[r.i] }
func (r *row) int(k int) int64               { return r.in[k].Int64s()[r.i] }
func (r *row) float(k int) float64           { return r.in[k].Float64s()[r.i] }
func (r *row) decimal(k int) decimal.Dec     { return r.in[k].Decimals()[r.i] }
func (r *row) timestamp(k int) vec.Timestamp { return r.in[k].Timestamps()[r.i] }

func (r *row) textOr(k int, absent string) string {
	if r.has(k) {
		return r.text(k)
	}
	return absent
}

func (r *row) intOr(k int, absent int64) int64 {
	if r.has(k) {
		return r.int(k)
	}
	return absent
}

func (r *row) setText(s string)             { r.out.AppendString(s) }
func (r *row) setBool(b bool)               { vec.Append(r.out, b) }
func (r *row) setInt(n int64)               { vec.Append(r.out, n) }
func (r *row) setCount(n int)               { vec.Append(r.out, int64(n)) }
func (r *row) setFloat(f float64)           { vec.Append(r.out, f) }
func (r *row) setTimestamp(t vec.Timestamp) { vec.Append(r.out, t) }
func (r *row) setArg(k int)                 { r.out.AppendFrom(r.in[k], r.i) }

// setDecimal leaves the result NULL on overflow, as Flink does.
func (r *row) setDecimal(d decimal.Dec, fits bool) {
	if fits {
		vec.Append(r.out, d)
	}
}

func (r *row) fail(format string, args ...any) { r.err = fmt.Errorf(format, args...) }

// MaxValueBytes is the longest string that a function makes, so that one row cannot exhaust memory.
const MaxValueBytes = 64 << 20

// fits fails the row if a result of count times size bytes would pass MaxValueBytes.
func (r *row) fits(count int64, size int) bool {
	if size > 0 && count > int64(MaxValueBytes/size) {
		r.fail("the result would be longer than the limit of %d MiB", MaxValueBytes>>20)
	}
	return r.err == nil
}

// compile makes something from source, which argument k gave, and keeps it while that stays the same.
func compile[T any](r *row, k int, source string, build func(string) (T, error)) (T, error) {
	slot := &r.compiled[k]
	if slot.value == nil || slot.source != source {
		slot.source = strings.Clone(source)
		slot.value, slot.err = build(slot.source)
	}
	return slot.value.(T), slot.err
}

// onText is the Prepare of a function from one string to another.
func onText(f func(string) string) func(*Call) (Kernel, error) {
	return perRow(func(r *row) { r.setText(f(r.text(0))) })
}

// excerpt quotes the start of a value for a message.
func excerpt(s string) string {
	const most = 80
	if len(s) > most {
		return strconv.Quote(strings.ToValidUTF8(s[:most], "")) + "..."
	}
	return strconv.Quote(s)
}
