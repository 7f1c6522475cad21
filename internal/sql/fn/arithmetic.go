package fn

import (
	"errors"

	"sluice/internal/data/calendar"
	"sluice/internal/data/decimal"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

func init() {
	register("Arithmetic",
		Function{
			Name:     "+",
			Operator: true,
			Syntax:   "a + b",
			Doc:      "Adds numbers or intervals, or moves a time by an interval. Integers wrap.",
			Examples: examples(
				"1 + 2.5", "3.5",
				"DATE '2024-01-31' + INTERVAL '1' MONTH", "2024-02-29",
			),
			Type:    arithmeticType,
			Prepare: prepareArithmetic,
		},
		Function{
			Name:     "-",
			Operator: true,
			Syntax:   "a - b",
			Doc:      "Subtracts numbers or intervals, or moves a time back by an interval.",
			Examples: examples("5 - 7", "-2"),
			Type:     arithmeticType,
			Prepare:  prepareArithmetic,
		},
		Function{
			Name:     "*",
			Operator: true,
			Syntax:   "a * b",
			Doc:      "Multiplies numbers, or an interval by a number.",
			Examples: examples("1.5 * 4", "6.0"),
			Type:     arithmeticType,
			Prepare:  prepareArithmetic,
		},
		Function{
			Name:     "/",
			Operator: true,
			Syntax:   "a / b",
			Doc:      "Divides. Integers give an integer, and an exact division by zero fails.",
			Examples: examples(
				"7 / 2", "3",
				"7 / 2.0", "3.500000",
			),
			Type:    arithmeticType,
			Prepare: prepareArithmetic,
		},
		Function{
			Name:     "MOD",
			Aliases:  []string{"%"},
			Syntax:   "MOD(a, b)\na % b",
			Doc:      "Gives the remainder, which has the sign of a.",
			Examples: examples("MOD(-7, 3)", "-1"),
			Type:     arithmeticType,
			Prepare:  prepareArithmetic,
		},
		Function{
			Name:     "NEGATE",
			Operator: true,
			Syntax:   "-a",
			Doc:      "Changes the sign of a number or an interval.",
			Examples: examples("-(1 + 1)", "-2"),
			Type:     takes(likeFirst, "number", "interval"),
			Prepare: onNumber(func(n int64) int64 {
				return -n
			}, func(f float64) float64 {
				return -f
			}, decimal.Dec.Neg),
		},
	)
}

// onNumber is the Prepare of a function whose result has the type of its only argument.
func onNumber(
	ints func(int64) int64,
	floats func(float64) float64,
	decimals func(decimal.Dec) decimal.Dec,
) func(*Call) (Kernel, error) {
	return func(c *Call) (Kernel, error) {
		switch vec.LayoutOf(c.Result) {
		case vec.Float64:
			return map1(floats), nil
		case vec.Decimal:
			return map1(decimals), nil
		}
		return map1(func(n int64) int64 { return Wrap(ints(n), c.Result) }), nil
	}
}

func arithmeticType(c *Call) (types.Type, error) {
	if len(c.Args) != 2 {
		return c.mismatch()
	}
	c.inferNulls()
	a, b := c.Args[0].Type, c.Args[1].Type
	additive := c.Name == "+" || c.Name == "-"
	scaling := c.Name == "*" || c.Name == "/"
	divisor, known := c.Args[1].Int()

	var t types.Type
	switch {
	case c.Name == "/" && a.IsExactNumeric() && c.Args[0].known() && known && divisor == 0:
		return t, errors.New("a constant is divided by zero")
	case a.IsNumeric() && b.IsNumeric() && (c.Name != "MOD" || a.IsExactNumeric() && b.IsExactNumeric()):
		t = numberArithmeticType(c, a, b)
	case additive && a.IsInterval() && a.Kind == b.Kind:
		t = commonInterval(a, b)
	case additive && a.IsDateTime() && b.IsInterval(), scaling && a.IsInterval() && b.IsNumeric():
		t = a
	case c.Name == "+" && a.IsInterval() && b.IsDateTime(), c.Name == "*" && a.IsNumeric() && b.IsInterval():
		t = b
	case c.Name == "-" && a.IsDateTime() && b.IsDateTime():
		return t, errors.New("one time cannot be subtracted from another; use TIMESTAMPDIFF(SECOND, earlier, later)")
	default:
		return c.mismatch()
	}
	for i, arg := range c.Args {
		if t.IsInterval() && arg.Type.IsNumeric() {
			c.Coerce(i, types.Double)
		}
	}
	return t.WithNotNull(c.NotNull()), nil
}

func numberArithmeticType(c *Call, a, b types.Type) types.Type {
	t := commonNumber(a, b)
	switch {
	case t.IsApproximate():
		c.Coerce(0, t)
		c.Coerce(1, t)
		return t
	case t.IsInteger() && c.Name == "MOD":
		return b
	case t.IsInteger():
		return t
	}
	p1, s1 := digits(a)
	p2, s2 := digits(b)
	c.Coerce(0, types.Decimal(p1, s1))
	c.Coerce(1, types.Decimal(p2, s2))
	scale := max(s1, s2)
	switch c.Name {
	case "*":
		return cappedDecimal(p1+p2+1, s1+s2)
	case "/":
		scale = max(6, s1+p2+1)
		return cappedDecimal(p1-s1+s2+scale, scale)
	case "MOD":
		if scale == 0 {
			return b
		}
		return cappedDecimal(min(p1-s1, p2-s2)+scale, scale)
	}
	return cappedDecimal(max(p1-s1, p2-s2)+scale+1, scale)
}

// cappedDecimal gives up fractional digits, down to six, to stay within 38 digits.
func cappedDecimal(precision, scale int) types.Type {
	if over := precision - types.MaxDecimalPrecision; over > 0 {
		return types.Decimal(types.MaxDecimalPrecision, max(scale-over, min(scale, 6)))
	}
	return types.Decimal(precision, scale)
}

var errDivisionByZero = errors.New("division by zero")

func prepareArithmetic(c *Call) (Kernel, error) {
	a, b := c.Args[0].Type, c.Args[1].Type
	switch {
	case a.IsTimestamp() && b.Kind == types.KindIntervalDayTime:
		sign := int64(1)
		if c.Name == "-" {
			sign = -1
		}
		return map2(func(t vec.Timestamp, millis int64) vec.Timestamp {
			return vec.Timestamp{Millis: t.Millis + sign*millis, Nanos: t.Nanos}
		}), nil
	case c.Result.IsDateTime():
		return perRow(shiftTime)(c)
	case a.Kind == types.KindDecimal:
		return decimalArithmetic(c), nil
	case c.Result.IsInterval() && a.Kind != b.Kind:
		return perRow(scaleInterval)(c)
	case a.IsApproximate():
		return func(in *Rows, out *vec.Vector) error {
			dst := results[float64](in, out)
			combine(c.Name, dst, in.Args[0].Float64s(), in.Args[1].Float64s())
			if c.Result.Kind == types.KindFloat {
				for i := range dst {
					dst[i] = float64(float32(dst[i]))
				}
			}
			return nil
		}, nil
	}
	spare := spareBits(c.Result)
	return func(in *Rows, out *vec.Vector) error {
		dst := results[int64](in, out)
		if c.Name != "/" && c.Name != "MOD" {
			combine(c.Name, dst, in.Args[0].Int64s(), in.Args[1].Int64s())
		} else if err := divideInts(in, dst, c.Name == "MOD"); err != nil {
			return err
		}
		if spare > 0 { // Types narrower than BIGINT wrap.
			for i := range dst {
				dst[i] = dst[i] << spare >> spare
			}
		}
		return nil
	}, nil
}

func combine[T int64 | float64](op string, dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	switch op {
	case "+":
		for i := range dst {
			dst[i] = a[i] + b[i]
		}
	case "-":
		for i := range dst {
			dst[i] = a[i] - b[i]
		}
	case "*":
		for i := range dst {
			dst[i] = a[i] * b[i]
		}
	default:
		for i := range dst {
			dst[i] = a[i] / b[i]
		}
	}
}

func divideInts(in *Rows, dst []int64, remainder bool) error {
	a, b := in.Args[0].Int64s(), in.Args[1].Int64s()
	for i := range dst {
		switch {
		case b[i] == 0:
			if !in.Skips(i) {
				return errDivisionByZero
			}
		case remainder:
			dst[i] = a[i] % b[i]
		default:
			dst[i] = a[i] / b[i]
		}
	}
	return nil
}

func decimalArithmetic(c *Call) Kernel {
	op := map[string]func(decimal.Dec, int, decimal.Dec, int, int, int) (decimal.Dec, bool){
		"+": decimal.Add, "-": decimal.Add, "*": decimal.Mul, "/": decimal.Div, "MOD": decimal.Mod,
	}[c.Name]
	s1 := int(c.Args[0].Type.Scale)
	s2 := int(c.Args[1].Type.Scale)
	precision, scale := digits(c.Result)
	subtracts := c.Name == "-"
	divides := c.Name == "/" || c.Name == "MOD"
	whole := c.Result.IsInteger()
	return func(in *Rows, out *vec.Vector) error {
		out.Resize(in.N)
		b := in.Args[1].Decimals()
		for i, x := range in.Args[0].Decimals() {
			y := b[i]
			switch {
			case in.Skips(i):
				continue
			case divides && y.Sign() == 0:
				return errDivisionByZero
			case subtracts:
				y = y.Neg()
			}
			switch d, fits := op(x, s1, y, s2, precision, scale); {
			case !fits:
				out.SetNull(i)
			case whole:
				out.Int64s()[i] = d.Int64(0)
			default:
				out.Decimals()[i] = d
			}
		}
		return nil
	}
}

func scaleInterval(r *row) {
	switch {
	case r.Args[1].Type.IsInterval():
		r.setInt(int64(float64(r.int(1)) * r.float(0)))
	case r.Name == "*":
		r.setInt(int64(float64(r.int(0)) * r.float(1)))
	case r.float(1) == 0:
		r.err = errDivisionByZero
	default:
		r.setInt(int64(float64(r.int(0)) / r.float(1)))
	}
}

func shiftTime(r *row) {
	at, by := 0, 1
	if r.Args[0].Type.IsInterval() {
		at, by = 1, 0
	}
	amount := r.int(by)
	months := r.Args[by].Type.Kind == types.KindIntervalYearMonth
	if r.Name == "-" {
		amount = -amount
	}
	r.shift(at, amount, months)
}

// shift sets the result to the time in argument k, moved by months or milliseconds.
func (r *row) shift(k int, amount int64, months bool) {
	switch kind := r.Result.Kind; {
	case kind == types.KindDate && months:
		r.setInt(calendar.AddMonths(r.int(k)*calendar.Day, amount) / calendar.Day)
	case kind == types.KindDate:
		r.setInt(r.int(k) + amount/calendar.Day)
	case kind == types.KindTime && months:
		r.setArg(k)
	case kind == types.KindTime:
		r.setInt(calendar.FloorMod(r.int(k)+amount, calendar.Day))
	case months:
		t := r.timestamp(k)
		r.setTimestamp(vec.Timestamp{Millis: calendar.AddMonths(t.Millis, amount), Nanos: t.Nanos})
	default:
		t := r.timestamp(k)
		r.setTimestamp(vec.Timestamp{Millis: t.Millis + amount, Nanos: t.Nanos})
	}
}
