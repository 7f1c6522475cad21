package fn

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sluice/internal/data/calendar"
	"sluice/internal/data/decimal"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

// Wrap keeps the bits of n that an integer type has, as Java's casts do.
func Wrap(n int64, t types.Type) int64 {
	spare := spareBits(t)
	return n << spare >> spare
}

// spareBits counts the bits of an int64 that an integer type does not have.
func spareBits(t types.Type) uint {
	if !t.IsInteger() {
		return 0
	}
	return [...]uint{56, 48, 32, 0}[t.Kind-types.KindTinyInt]
}

// Narrow rounds f to the precision of a FLOAT, if t is one.
func Narrow(f float64, t types.Type) float64 {
	if t.Kind == types.KindFloat {
		return float64(float32(f))
	}
	return f
}

// FloatToInt is Java's cast: it saturates at INT or BIGINT, and smaller types then wrap.
func FloatToInt(f float64, t types.Type) int64 {
	switch {
	case math.IsNaN(f):
		return 0
	case t.Kind < types.KindBigInt:
		return Wrap(int64(min(max(f, math.MinInt32), math.MaxInt32)), t)
	case f >= math.MaxInt64:
		return math.MaxInt64
	}
	return int64(max(f, math.MinInt64))
}

func floatToDecimal(f float64, t types.Type) (decimal.Dec, bool) {
	var buf [32]byte
	d, err := decimal.Parse(strconv.AppendFloat(buf[:0], f, 'e', -1, 64), int(t.Precision), int(t.Scale))
	return d, err == nil
}

// convertNumber converts between numbers and booleans.
func convertNumber(src *vec.Vector, from types.Type, i int, dst *vec.Vector, to types.Type) {
	var whole int64
	switch src.Layout() {
	case vec.Bool:
		if src.Bools()[i] {
			whole = 1
		}
	case vec.Int64:
		whole = src.Int64s()[i]
	}
	switch {
	case to.Kind == types.KindBoolean:
		nonzero := whole != 0
		if from.IsApproximate() {
			nonzero = src.Float64s()[i] != 0
		} else if from.Kind == types.KindDecimal {
			nonzero = src.Decimals()[i] != decimal.Dec{}
		}
		vec.Append(dst, nonzero)
	case to.Kind == types.KindDecimal:
		d, fits := decimal.Rescale(decimal.FromInt64(whole), 0, int(to.Precision), int(to.Scale))
		if from.IsApproximate() {
			d, fits = floatToDecimal(src.Float64s()[i], to)
		} else if from.Kind == types.KindDecimal {
			d, fits = decimal.Rescale(src.Decimals()[i], int(from.Scale), int(to.Precision), int(to.Scale))
		}
		vec.Append(dst, d)
		if !fits {
			dst.SetNull(dst.Len() - 1)
		}
	case to.IsApproximate():
		f := float64(whole)
		if from.IsApproximate() {
			f = src.Float64s()[i]
		} else if from.Kind == types.KindDecimal {
			f = src.Decimals()[i].Float64(digits(from))
		}
		vec.Append(dst, Narrow(f, to))
	case from.IsApproximate():
		vec.Append(dst, FloatToInt(src.Float64s()[i], to))
	case from.Kind == types.KindDecimal:
		vec.Append(dst, Wrap(src.Decimals()[i].Int64(int(from.Scale)), to))
	default:
		vec.Append(dst, Wrap(whole, to))
	}
}

func (c caster) fromText(to types.Type) converter {
	return func(src *vec.Vector, i int, dst *vec.Vector) error {
		if text := view(src.BytesAt(i)); !c.parse(text, dst, to) {
			return fmt.Errorf("%s is not a valid %s; TRY_CAST gives NULL for such values", excerpt(text), to.WithNotNull(false))
		}
		return nil
	}
}

func appendIf[T vec.Fixed](dst *vec.Vector, value T, ok bool) bool {
	if ok {
		vec.Append(dst, value)
	}
	return ok
}

func (c caster) parse(text string, dst *vec.Vector, to types.Type) bool {
	switch to.Kind {
	case types.KindBoolean:
		word := strings.ToLower(text)
		yes := slices.Contains([]string{"t", "true", "y", "yes", "1"}, word)
		return appendIf(dst, yes, yes || slices.Contains([]string{"f", "false", "n", "no", "0"}, word))
	case types.KindFloat, types.KindDouble:
		f, ok := ParseFloat(text, FloatBits(to))
		return appendIf(dst, f, ok)
	case types.KindDecimal:
		d, err := decimal.Parse([]byte(trimControls(text)), int(to.Precision), int(to.Scale))
		if errors.Is(err, decimal.ErrOverflow) {
			dst.AppendNull()
			return true
		}
		if f, ok := ParseFloat(text, 64); ok && err != nil { // Flink falls back on Java's syntax for doubles.
			d, err = decimal.Parse(strconv.AppendFloat(nil, f, 'e', -1, 64), int(to.Precision), int(to.Scale))
		}
		short := to.Precision <= 18 && len(text) <= 18
		if head := strayEnd.FindStringSubmatch(trimControls(text)); head != nil && err != nil && short {
			d, err = decimal.Parse([]byte(head[1]+"0"+head[2]), int(to.Precision), int(to.Scale))
		}
		return appendIf(dst, d, err == nil)
	case types.KindDate:
		days, ok := calendar.ParseDate(text)
		return appendIf(dst, days, ok)
	case types.KindTime:
		millis, ok := calendar.ParseTime(text)
		return appendIf(dst, millis, ok)
	case types.KindTimestamp, types.KindTimestampLTZ:
		t, ok := calendar.ParseTimestamp(text)
		if to.Kind == types.KindTimestampLTZ {
			t = calendar.FromLocal(t, c.zone)
		}
		return appendIf(dst, calendar.Truncate(t, int(to.Precision)), ok)
	}
	n, ok := parseWhole(strings.Trim(text, " "))
	return appendIf(dst, n, ok && Wrap(n, to) == n)
}

// FloatBits is the size of a FLOAT or a DOUBLE.
func FloatBits(t types.Type) int {
	if t.Kind == types.KindFloat {
		return 32
	}
	return 64
}

// parseWhole reads an integer, and drops a fraction after it.
func parseWhole(text string) (int64, bool) {
	whole, fraction, pointed := strings.Cut(text, ".")
	if pointed && (whole == "" || whole == "-" || whole == "+") {
		whole = "0"
	}
	n, err := strconv.ParseInt(whole, 10, 64)
	return n, err == nil && strings.Trim(fraction, "0123456789") == ""
}

// strayEnd matches a number with one more character, which Flink's reader of short decimals passes over.
var strayEnd = regexp.MustCompile(`^([+-]?)(\d*\.?\d*)[!-*,./:-~]$`)
