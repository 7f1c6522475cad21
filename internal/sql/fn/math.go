package fn

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"strconv"

	"sluice/internal/data/decimal"
	"sluice/internal/sql/types"
)

func init() {
	double := func(name, doc string, f func(float64) float64, pairs ...string) Function {
		return Function{
			Name:     name,
			Syntax:   name + "(x)",
			Doc:      doc,
			Examples: examples(pairs...),
			Type:     takes(gives(types.Double), "double"),
			Prepare:  always(map1(f)),
		}
	}
	constant := func(name, doc string, value float64, pairs ...string) Function {
		return Function{
			Name:     name,
			Syntax:   name + "()",
			Doc:      doc,
			Examples: examples(pairs...),
			Type:     takes(notNull(types.Double), ""),
			Prepare:  perRow(func(r *row) { r.setFloat(value) }),
		}
	}
	pi := constant("PI", "Gives π.", math.Pi, "PI()", "3.141592653589793")
	pi.Bare = true
	register("Mathematics",
		double("SQRT", "Gives the square root.", squareRoot, "SQRT(2.25)", "1.5"),
		double("EXP", "Raises e to a power.", math.Exp, "EXP(0)", "1.0"),
		double("LN", "Gives the natural logarithm.", math.Log, "LN(1)", "0.0"),
		double("LOG10", "Gives the logarithm to base 10.", log10, "LOG10(1000)", "3.0"),
		double("LOG2", "Gives the logarithm to base 2.", log2, "LOG2(8)", "3.0"),
		double("SIN", "Gives the sine.", math.Sin, "SIN(0)", "0.0"),
		double("COS", "Gives the cosine.", math.Cos, "COS(0)", "1.0"),
		double("TAN", "Gives the tangent.", math.Tan, "TAN(0)", "0.0"),
		double("COT", "Gives the cotangent.", cotangent, "ROUND(COT(1), 3)", "0.642"),
		double("ASIN", "Gives the arc sine.", math.Asin, "ASIN(0)", "0.0"),
		double("ACOS", "Gives the arc cosine.", math.Acos, "ACOS(1)", "0.0"),
		double("ATAN", "Gives the arc tangent.", math.Atan, "ATAN(0)", "0.0"),
		double("SINH", "Gives the hyperbolic sine.", math.Sinh, "SINH(0)", "0.0"),
		double("COSH", "Gives the hyperbolic cosine.", math.Cosh, "COSH(0)", "1.0"),
		double("TANH", "Gives the hyperbolic tangent.", math.Tanh, "TANH(0)", "0.0"),
		double("DEGREES", "Converts radians to degrees.", degrees, "DEGREES(PI())", "180.0"),
		double("RADIANS", "Converts degrees to radians.", radians, "RADIANS(180)", "3.141592653589793"),
		pi,
		constant("E", "Gives e.", math.E, "E()", "2.718281828459045"),
		Function{
			Name:     "POWER",
			Aliases:  []string{"POW"},
			Syntax:   "POWER(x, y)",
			Doc:      "Raises x to the power y.",
			Examples: examples("POWER(2, 10)", "1024.0"),
			Type:     takes(gives(types.Double), "double double"),
			Prepare:  always(map2(math.Pow)),
		},
		Function{
			Name:     "ATAN2",
			Syntax:   "ATAN2(y, x)",
			Doc:      "Gives the angle of a point.",
			Examples: examples("ATAN2(0, 1)", "0.0"),
			Type:     takes(gives(types.Double), "double double"),
			Prepare:  always(map2(math.Atan2)),
		},
		Function{
			Name:     "LOG",
			Syntax:   "LOG([base,] x)",
			Doc:      "Gives the logarithm, by default the natural one.",
			Examples: examples("LOG(2, 8)", "3.0"),
			Type:     takes(gives(types.Double), "double double?"),
			Prepare: perRow(func(r *row) {
				if r.has(1) {
					r.setFloat(math.Log(r.float(1)) / math.Log(r.float(0)))
				} else {
					r.setFloat(math.Log(r.float(0)))
				}
			}),
		},
		Function{
			Name:     "ABS",
			Syntax:   "ABS(x)",
			Doc:      "Drops the sign.",
			Examples: examples("ABS(-1.5)", "1.5"),
			Type:     takes(likeFirst, "number", "interval"),
			Prepare:  onNumber(func(n int64) int64 { return max(n, -n) }, math.Abs, decimal.Dec.Abs),
		},
		Function{
			Name:     "SIGN",
			Syntax:   "SIGN(x)",
			Doc:      "Gives -1, 0 or 1, in the type of x.",
			Examples: examples("SIGN(-2.5)", "-1.0"),
			Type:     takes(likeFirst, "number"),
			Prepare:  prepareSign,
		},
		Function{
			Name:   "FLOOR",
			Syntax: "FLOOR(x)\nFLOOR(time TO unit)",
			Doc:    "Rounds a number or a time down.",
			Examples: examples(
				"FLOOR(-1.5)", "-2",
				"FLOOR(TIME '12:44:31' TO MINUTE)", "12:44:00",
			),
			Type:    takes(wholeType, "number", "datetime keyword"),
			Prepare: prepareWhole(decimal.Floor, math.Floor),
		},
		Function{
			Name:    "CEIL",
			Aliases: []string{"CEILING"},
			Syntax:  "CEIL(x)\nCEIL(time TO unit)",
			Doc:     "Rounds a number or a time up.",
			Examples: examples(
				"CEIL(1.2)", "2",
				"CEIL(DATE '2024-02-10' TO MONTH)", "2024-03-01",
			),
			Type:    takes(wholeType, "number", "datetime keyword"),
			Prepare: prepareWhole(decimal.Ceiling, math.Ceil),
		},
		Function{
			Name:   "ROUND",
			Syntax: "ROUND(x [, places])",
			Doc:    "Rounds, with halves away from zero.",
			Examples: examples(
				"ROUND(2.345, 2)", "2.35",
				"ROUND(1250, -2)", "1300",
			),
			Type:    takes(roundedType, "number int?"),
			Prepare: rounding(decimal.HalfUp),
		},
		Function{
			Name:     "TRUNCATE",
			Syntax:   "TRUNCATE(x [, places])",
			Doc:      "Drops digits, toward zero.",
			Examples: examples("TRUNCATE(2.349, 2)", "2.34"),
			Type:     takes(roundedType, "number int?"),
			Prepare:  rounding(decimal.Down),
		},
		Function{
			Name:     "BIN",
			Syntax:   "BIN(n)",
			Doc:      "Writes an integer in binary.",
			Examples: examples("BIN(12)", "1100"),
			Type:     takes(gives(types.String), "int"),
			Prepare:  perRow(func(r *row) { r.setText(strconv.FormatUint(uint64(r.int(0)), 2)) }),
		},
		Function{
			Name:       "RAND",
			Syntax:     "RAND([seed])",
			Doc:        "Gives a random DOUBLE from 0 up to 1. With a constant seed the sequence is Java's.",
			Volatility: PerRow,
			Examples:   examples("RAND(42)", "0.7275636800328681"),
			Type:       takes(gives(types.Double), "int?"),
			Prepare:    random(1, func(r *row, g *javaRandom) { r.setFloat(g.float()) }),
		},
		Function{
			Name:       "RAND_INTEGER",
			Syntax:     "RAND_INTEGER([seed,] bound)",
			Doc:        "Gives a random INT from 0 up to the bound.",
			Volatility: PerRow,
			Examples:   examples("RAND_INTEGER(42, 100)", "30"),
			Type:       takes(gives(types.Int), "int int?"),
			Prepare: random(2, func(r *row, g *javaRandom) {
				if bound := r.int(len(r.in) - 1); bound > 0 && bound <= math.MaxInt32 {
					r.setInt(g.below(bound))
				} else {
					r.fail("the bound must be a positive INT, and is %d", bound)
				}
			}),
		},
	)
}

func log2(x float64) float64      { return math.Log(x) / math.Ln2 }
func cotangent(x float64) float64 { return 1 / math.Tan(x) }
func degrees(x float64) float64   { return x * (180 / math.Pi) }
func radians(x float64) float64   { return x * (math.Pi / 180) }

// log10 is exact on powers of ten, as Java's is.
func log10(x float64) float64 {
	y := math.Log(x) / math.Ln10
	if near := math.Round(y); math.Abs(near) < 300 && math.Pow10(int(near)) == x {
		return near
	}
	return y
}

func prepareSign(c *Call) (Kernel, error) {
	ints := func(n int64) int64 { return int64(cmp.Compare(n, 0)) }
	floats := func(f float64) float64 {
		if f == 0 || math.IsNaN(f) {
			return f
		}
		return math.Copysign(1, f)
	}
	decimals := func(d decimal.Dec) decimal.Dec {
		d, _ = decimal.Rescale(decimal.FromInt64(int64(d.Sign())), 0, decimal.MaxPrecision, int(c.Result.Scale))
		return d
	}
	return onNumber(ints, floats, decimals)(c)
}

func wholeType(c *Call) (types.Type, error) {
	t, err := likeFirst(c)
	t.Scale = 0
	return t, err
}

func prepareWhole(mode decimal.Rounding, floats func(float64) float64) func(*Call) (Kernel, error) {
	return func(c *Call) (Kernel, error) {
		if len(c.Args) == 2 {
			return roundTime(c, mode == decimal.Ceiling)
		}
		return onNumber(func(n int64) int64 { return n }, floats, func(d decimal.Dec) decimal.Dec {
			d, _ = decimal.Round(d, int(c.Args[0].Type.Scale), 0, mode, decimal.MaxPrecision, 0)
			return d
		})(c)
	}
}

func roundedType(c *Call) (types.Type, error) {
	t, _ := likeFirst(c)
	places := int64(0)
	known := true
	if len(c.Args) == 2 {
		places, known = c.Args[1].Int()
	}
	if t.Kind == types.KindDecimal && known && places < int64(t.Scale) {
		scale := int32(max(places, 0))
		t.Precision = min(t.Precision-t.Scale+1+scale, types.MaxDecimalPrecision)
		t.Scale = scale
	}
	return t, nil
}

func rounding(mode decimal.Rounding) func(*Call) (Kernel, error) {
	return perRow(func(r *row) {
		places := int(min(max(r.intOr(1, 0), -400), 400))
		switch t := r.Args[0].Type; {
		case t.IsApproximate():
			f := r.float(0)
			if math.IsNaN(f) || math.IsInf(f, 0) {
				r.fail("%v cannot be rounded", f)
				return
			}
			r.setFloat(Narrow(roundFloat(f, places, mode), t))
		case t.IsInteger():
			d, _ := decimal.Round(decimal.FromInt64(r.int(0)), 0, places, mode, decimal.MaxPrecision, 0)
			r.setInt(Wrap(d.Int64(0), t))
		default:
			r.setDecimal(decimal.Round(r.decimal(0), int(t.Scale), places, mode, int(r.Result.Precision), int(r.Result.Scale)))
		}
	})
}

// roundFloat rounds the digits that f prints as, which is what Java's BigDecimal.valueOf sees.
func roundFloat(f float64, places int, mode decimal.Rounding) float64 {
	const fractionDigits = 16
	var buf [48]byte
	mantissa, exponent, _ := bytes.Cut(strconv.AppendFloat(buf[:0], f, 'e', -1, 64), []byte("e"))
	power, _ := strconv.Atoi(string(exponent))
	d, _ := decimal.Parse(mantissa, decimal.MaxPrecision, fractionDigits)
	d, _ = decimal.Round(d, fractionDigits, places+power, mode, decimal.MaxPrecision, fractionDigits)
	text := strconv.AppendInt(append(decimal.Append(buf[:0], d, fractionDigits), 'e'), int64(power), 10)
	rounded, _ := strconv.ParseFloat(string(text), 64)
	return rounded
}

// javaRandom is the generator that java.util.Random specifies.
type javaRandom uint64

const randomMultiplier = 0x5DEECE66D

func (g *javaRandom) next(size uint) int64 {
	*g = (*g*randomMultiplier + 0xB) & (1<<48 - 1)
	return int64(*g >> (48 - size))
}

func (g *javaRandom) float() float64 { return float64(g.next(26)<<27+g.next(27)) / (1 << 53) }

func (g *javaRandom) below(bound int64) int64 {
	for {
		n := g.next(31)
		if bound&(bound-1) == 0 {
			return bound * n >> 31
		}
		if n-n%bound+bound-1 <= math.MaxInt32 {
			return n % bound
		}
	}
}

// random prepares a random function. In a call with that many arguments, the first is the seed.
func random(argsWithSeed int, draw func(*row, *javaRandom)) func(*Call) (Kernel, error) {
	return func(c *Call) (Kernel, error) {
		g := javaRandom(rand.Uint64())
		started := false
		return perRow(func(r *row) {
			if len(r.in) == argsWithSeed && (!started || !c.Args[0].known()) {
				g = javaRandom(r.int(0) ^ randomMultiplier)
				started = true
			}
			draw(r, &g)
		})(c)
	}
}

// squareRoot is a power, as in Flink, so that the root of -0 is 0.
func squareRoot(x float64) float64 { return math.Pow(x, 0.5) }
