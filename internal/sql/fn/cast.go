package fn

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"sluice/internal/data/calendar"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

// The functions that convert their argument to the type of their call.
const (
	Cast    = "CAST"
	TryCast = "TRY_CAST"
	// LegacyCast is CAST under table.exec.legacy-cast-behaviour: NULL on failure, and no trimming.
	LegacyCast = "LEGACY_CAST"
	// Assign converts a value for a sink, whose own settings say what happens to its length.
	Assign = "ASSIGN"
)

func init() {
	register("Conversion",
		Function{
			Name:     Cast,
			Operator: true,
			Syntax:   "CAST(value AS type)",
			Doc:      "Converts a value, and fails if it cannot. A decimal that overflows is NULL.",
			Examples: examples(
				"CAST('42' AS INT)", "42",
				"CAST(2.5 AS DECIMAL(2, 0))", "3",
			),
			Prepare: castKernel(caster{trim: true}),
		},
		Function{
			Name:     TryCast,
			Operator: true,
			Syntax:   "TRY_CAST(value AS type)",
			Doc:      "Converts a value, and gives NULL if it cannot.",
			Examples: examples("TRY_CAST('many' AS INT)", "NULL"),
			Prepare:  castKernel(caster{trim: true, lenient: true}),
		},
		Function{
			Name:     LegacyCast,
			Operator: true,
			Prepare:  castKernel(caster{lenient: true, printer: printer{legacy: true}}),
		},
		Function{
			Name:     Assign,
			Operator: true,
			Prepare:  castKernel(caster{}),
		},
		Function{
			Name:      "TYPEOF",
			Syntax:    "TYPEOF(value [, serializable])",
			Doc:       "Names the type of a value.",
			SeesNulls: true,
			Examples:  examples("TYPEOF(1.5)", "DECIMAL(2, 1) NOT NULL"),
			Type:      takes(nullable(types.String), "null bool?"),
			Prepare: perRow(func(r *row) {
				name := r.Args[0].Type.String()
				if r.has(1) && !r.null(1) && r.bool(1) {
					name = strings.NewReplacer("STRING", "VARCHAR(2147483647)", "BYTES", "VARBINARY(2147483647)").Replace(name)
				}
				r.setText(name)
			}),
		},
	)
}

type caster struct {
	printer
	// trim cuts or pads a string to the length of its new type.
	trim bool
	// lenient gives NULL for a value that cannot be converted.
	lenient bool
}

// converter appends row i of src, which is not NULL, to dst.
type converter func(src *vec.Vector, i int, dst *vec.Vector) error

func castKernel(how caster) func(*Call) (Kernel, error) {
	return func(c *Call) (Kernel, error) {
		how := how
		how.zone = c.Env.Location()
		from, to := c.Args[0].Type, c.Result
		if from.Kind == types.KindOpaque || to.Kind == types.KindOpaque {
			return nil, unsupported("a cast from %s to %s", from, to)
		}
		if how.keepsValues(from, to) {
			return func(in *Rows, out *vec.Vector) error {
				out.AppendRange(in.Args[0], 0, in.N)
				return nil
			}, nil
		}
		if from.IsInteger() && to.Kind == types.KindDouble {
			return map1(func(n int64) float64 { return float64(n) }), nil
		}
		convert := how.converter(from, to)
		return perRow(func(r *row) {
			if err := convert(r.in[0], r.i, r.out); !how.lenient {
				r.err = err
			}
		})(c)
	}
}

// KeepsValues reports whether CAST from one type to another changes nothing in a vector.
func KeepsValues(from, to types.Type) bool { return caster{trim: true}.keepsValues(from, to) }

func (c caster) keepsValues(from, to types.Type) bool {
	switch {
	case from.Kind == types.KindNull || from.SameValues(to):
		return true
	case from.IsInteger() && to.IsInteger(), from.IsApproximate() && to.IsApproximate():
		return from.Kind <= to.Kind
	case from.IsText() && to.IsText(), from.IsBinary() && to.IsBinary():
		return !c.trim || !isFixed(to) && from.Precision <= to.Precision
	case from.IsNested():
		return sameNesting(from, to, c.keepsValues)
	}
	widens := from.Kind == to.Kind && from.Scale == to.Scale && from.Precision <= to.Precision
	return widens || from.IsInterval() && to.IsInterval()
}

func isFixed(t types.Type) bool { return t.Kind == types.KindChar || t.Kind == types.KindBinary }

func (c caster) converter(from, to types.Type) converter {
	switch {
	case c.keepsValues(from, to):
		return func(src *vec.Vector, i int, dst *vec.Vector) error {
			dst.AppendFrom(src, i)
			return nil
		}
	case to.IsText() || to.IsBinary():
		return c.toString(from, to)
	case to.IsNested():
		return c.toNested(from, to)
	case from.IsText():
		return c.fromText(to)
	case to.IsDateTime():
		return c.toDateTime(from, to)
	}
	return func(src *vec.Vector, i int, dst *vec.Vector) error {
		convertNumber(src, from, i, dst, to)
		return nil
	}
}

func (c caster) toString(from, to types.Type) converter {
	length := int(to.Precision)
	padding := byte(0)
	if to.IsText() {
		padding = ' '
	}
	return func(src *vec.Vector, i int, dst *vec.Vector) error {
		buf := dst.BeginBytes()
		start := len(buf)
		if src.Layout() == vec.Bytes {
			buf = append(buf, src.BytesAt(i)...)
		} else {
			buf = c.append(buf, src, from, i)
		}
		if from.IsBinary() && to.IsText() {
			buf = append(buf[:start], validText(string(buf[start:]))...)
		}
		if c.trim && length != types.MaxLength {
			if length > MaxValueBytes && isFixed(to) {
				return fmt.Errorf("%s is longer than the limit of %d MiB", to, MaxValueBytes>>20)
			}
			kept := min(len(buf)-start, length)
			count := len(buf) - start
			if to.IsText() {
				kept = runeOffset(view(buf[start:]), length)
				count = utf8.RuneCount(buf[start:])
			}
			buf = buf[:start+kept]
			for ; isFixed(to) && count < length; count++ {
				buf = append(buf, padding)
			}
		}
		dst.EndBytes(buf)
		return nil
	}
}

// validText replaces each byte that is not UTF-8, as Java's decoder does.
func validText(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return string([]rune(s))
}

func (c caster) toNested(from, to types.Type) converter {
	parts := make([]converter, len(to.Fields), len(to.Fields)+1)
	for f := range parts {
		parts[f] = c.converter(from.Fields[f].Type, to.Fields[f].Type)
	}
	if to.Kind == types.KindMultiset {
		parts = append(parts, c.converter(types.Int, types.Int))
	}
	return func(src *vec.Vector, i int, dst *vec.Vector) error {
		start := i
		end := i + 1
		if to.Kind != types.KindRow {
			start, end = src.Range(i)
		}
		for f, convert := range parts {
			for e := start; e < end; e++ {
				if src.Child(f).IsNull(e) {
					dst.Child(f).AppendNull()
				} else if err := convert(src.Child(f), e, dst.Child(f)); err != nil {
					return err
				}
			}
		}
		dst.EndNested()
		return nil
	}
}

func (c caster) toDateTime(from, to types.Type) converter {
	return func(src *vec.Vector, i int, dst *vec.Vector) error {
		var t vec.Timestamp
		switch from.Kind {
		case types.KindDate:
			t.Millis = src.Int64s()[i] * calendar.Day
		case types.KindTime:
			t.Millis = src.Int64s()[i]
		default:
			t = src.Timestamps()[i]
		}
		switch {
		case from.Kind == to.Kind:
		case from.Kind == types.KindTimestampLTZ:
			t = calendar.ToLocal(t, c.zone)
		case to.Kind == types.KindTimestampLTZ:
			t = calendar.FromLocal(t, c.zone)
		}
		switch to.Kind {
		case types.KindDate:
			vec.Append(dst, calendar.FloorDiv(t.Millis, calendar.Day))
		case types.KindTime:
			vec.Append(dst, calendar.FloorMod(t.Millis, calendar.Day))
		default:
			vec.Append(dst, calendar.Truncate(t, int(to.Precision)))
		}
		return nil
	}
}
