package fn

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"sluice/internal/data/decimal"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

// The outcomes of comparing two values. A comparison operator is the set that makes it true.
const (
	less = 1 << iota
	equal
	greater
	unordered // One side is NaN.
)

func init() {
	comparison := func(name string, accepted uint8, doc string, pairs ...string) Function {
		return Function{
			Name:     name,
			Operator: true,
			Syntax:   "a " + name + " b",
			Doc:      doc,
			Examples: examples(pairs...),
			Type:     comparisonType,
			Prepare:  func(c *Call) (Kernel, error) { return comparisonKernel(c, accepted), nil },
		}
	}
	distinct := func(name string, accepted uint8, doc string, pairs ...string) Function {
		f := comparison(name, accepted, doc, pairs...)
		f.SeesNulls = true
		f.Type = func(c *Call) (types.Type, error) {
			t, err := comparisonType(c)
			return t.WithNotNull(true), err
		}
		f.Prepare = func(c *Call) (Kernel, error) {
			return nullSafe(comparisonKernel(c, accepted), accepted == equal), nil
		}
		return f
	}
	register("Comparison",
		comparison("=", equal, "Tests for equality. A number cannot be equated with a string.", "1 = 1.0", "TRUE"),
		comparison("<>", less|greater|unordered, "Tests for inequality.", "'a' <> 'b'", "TRUE"),
		comparison("<", less, "Tests that a comes before b. Strings are ordered by their UTF-8 bytes.", "'Z' < 'a'", "TRUE"),
		comparison("<=", less|equal, "Tests that a does not come after b.", "2 <= 2", "TRUE"),
		comparison(">", greater, "Tests that a comes after b.", "DATE '2024-03-01' > '2024-02-01'", "TRUE"),
		comparison(">=", greater|equal, "Tests that a does not come before b.", "1 >= 2", "FALSE"),
		distinct("IS DISTINCT FROM", less|greater|unordered, "Is <>, with NULL as a value like any other.",
			"1 IS DISTINCT FROM NULL", "TRUE"),
		distinct("IS NOT DISTINCT FROM", equal, "Is =, with NULL as a value like any other.",
			"1 IS NOT DISTINCT FROM NULL", "FALSE"),
		Function{
			Name:      "IN",
			Operator:  true,
			SeesNulls: true,
			Syntax:    "a [NOT] IN (b, ...)\na [NOT] IN (query)\na [NOT] BETWEEN [SYMMETRIC] low AND high",
			Doc:       "Tests for one of several values, or for a range. With no match and a NULL among the values, IN gives NULL.",
			Examples: examples(
				"2 IN (1, 2)", "TRUE",
				"3 IN (1, NULL)", "NULL",
				"2 BETWEEN SYMMETRIC 3 AND 1", "TRUE",
			),
			Type: func(c *Call) (types.Type, error) {
				_, err := c.unify()
				return types.Boolean.WithNotNull(c.NotNull()), err
			},
			Prepare: prepareIn,
		},
		extreme("GREATEST", 1, "Gives the greatest value, or NULL if any is NULL.", "GREATEST(1, 2.5)", "2.5"),
		extreme("LEAST", -1, "Gives the least value, or NULL if any is NULL.", "LEAST('b', 'a')", "a"),
	)
}

func extreme(name string, sign int, doc string, pairs ...string) Function {
	return Function{
		Name:     name,
		Syntax:   name + "(value, ...)",
		Doc:      doc,
		Examples: examples(pairs...),
		Type:     takes(commonType, "null null*"),
		Prepare: perRow(func(r *row) {
			best := 0
			for k := range r.in {
				if vec.Compare(r.in[k], r.i, r.in[best], r.i)*sign > 0 {
					best = k
				}
			}
			r.setArg(best)
		}),
	}
}

func comparisonType(c *Call) (types.Type, error) {
	c.inferNulls()
	if c.Args[0].Type.Kind == types.KindNull {
		return c.mismatch()
	}
	a, b := c.Args[0].Type, c.Args[1].Type
	equality := !slices.Contains([]string{"<", "<=", ">", ">="}, c.Name)
	switch {
	case a.IsText() && b.IsText(), a.IsBinary() && b.IsBinary(), a.IsInteger() && b.IsInteger(),
		a.Kind == b.Kind && !a.IsNested() && a.Kind != types.KindOpaque:
	case a.IsText() || b.IsText():
		text, other := 0, b
		if b.IsText() {
			text, other = 1, a
		}
		if equality && other.IsNumeric() {
			return types.Invalid, fmt.Errorf("a number (%s) cannot be equated with a string; remove the quotes, or use CAST",
				other.WithNotNull(false))
		}
		if !CanCast(types.String, other) {
			return c.mismatch()
		}
		c.Coerce(text, other)
	case a.IsExactNumeric() && b.IsExactNumeric():
		c.Coerce(0, types.Decimal(digits(a)))
		c.Coerce(1, types.Decimal(digits(b)))
	case !equality && a.IsNested():
		return c.mismatch()
	default:
		if _, err := c.unify(); err != nil {
			return c.mismatch()
		}
	}
	nullableField := func(f types.Field) bool { return !f.Type.NotNull }
	if c.Name == "<>" && a.Kind == types.KindRow && slices.ContainsFunc(slices.Concat(a.Fields, b.Fields), nullableField) {
		return types.Boolean, nil
	}
	return gives(types.Boolean)(c)
}

func comparisonKernel(c *Call, accepted uint8) Kernel {
	t, other := c.Args[0].Type, c.Args[1].Type
	// An order of -1, 0 or 1 picks the bit less, equal or greater.
	holds := func(order int) bool { return accepted>>(order+1)&1 != 0 }
	switch vec.LayoutOf(t) {
	case vec.Int64:
		return compareOrdered[int64](accepted)
	case vec.Float64:
		return compareOrdered[float64](accepted)
	case vec.Decimal:
		return map2(func(a, b decimal.Dec) bool { return holds(decimal.Compare(a, int(t.Scale), b, int(other.Scale))) })
	case vec.Time:
		return map2(func(a, b vec.Timestamp) bool { return holds(a.Cmp(b)) })
	case vec.Bytes:
		return func(in *Rows, out *vec.Vector) error {
			dst := results[bool](in, out)
			a := in.Args[0].Strings()
			b := in.Args[1].Strings()
			for i := range dst {
				dst[i] = holds(bytes.Compare(a.At(i), b.At(i)))
			}
			return nil
		}
	}
	return func(in *Rows, out *vec.Vector) error {
		dst := results[bool](in, out)
		for i := range dst {
			dst[i] = holds(cmp.Compare(vec.Compare(in.Args[0], i, in.Args[1], i), 0))
		}
		return nil
	}
}

func compareOrdered[T int64 | float64](accepted uint8) Kernel {
	return func(in *Rows, out *vec.Vector) error {
		dst := results[bool](in, out)
		b := vec.Values[T](in.Args[1])
		for i, a := range vec.Values[T](in.Args[0]) {
			outcome := uint8(unordered)
			switch {
			case a == b[i]:
				outcome = equal
			case a < b[i]:
				outcome = less
			case a > b[i]:
				outcome = greater
			}
			dst[i] = outcome&accepted != 0
		}
		return nil
	}
}

func nullSafe(compare Kernel, same bool) Kernel {
	return func(in *Rows, out *vec.Vector) error {
		err := compare(in, out)
		a := in.Args[0]
		b := in.Args[1]
		dst := out.Bools()
		for i := range dst {
			if a.IsNull(i) || b.IsNull(i) {
				dst[i] = (a.IsNull(i) == b.IsNull(i)) == same
			}
		}
		return err
	}
}

func prepareIn(c *Call) (Kernel, error) {
	constants := map[string]bool{}
	var computed []int
	for k, a := range c.Args[1:] {
		if a.known() {
			constants[string(a.Value)] = true
		} else {
			computed = append(computed, k+1)
		}
	}
	var key []byte
	return perRow(func(r *row) {
		if r.null(0) {
			return
		}
		key = r.in[0].Encode(key[:0], r.i)
		found := constants[string(key)]
		unknown := false
		for _, k := range computed {
			found = found || vec.Compare(r.in[0], r.i, r.in[k], r.i) == 0
			unknown = unknown || r.null(k)
		}
		if found || !unknown {
			r.setBool(found)
		}
	})(c)
}
