package fn

import (
	"fmt"
	"slices"

	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

func init() {
	test := func(name, kind, doc string, holds func(v *vec.Vector, i int) bool, pairs ...string) Function {
		return Function{
			Name:      name,
			Operator:  true,
			SeesNulls: true,
			Syntax:    "a " + name,
			Doc:       doc,
			Examples:  examples(pairs...),
			Type:      takes(notNull(types.Boolean), kind),
			Prepare: always(func(in *Rows, out *vec.Vector) error {
				dst := results[bool](in, out)
				for i := range dst {
					dst[i] = holds(in.Args[0], i)
				}
				return nil
			}),
		}
	}
	is := func(value, want bool) func(*vec.Vector, int) bool {
		return func(v *vec.Vector, i int) bool { return (!v.IsNull(i) && v.Bools()[i] == value) == want }
	}
	junction := takes(gives(types.Boolean), "bool bool*")
	register("Logic",
		Function{
			Name:     "AND",
			Operator: true,
			Syntax:   "a AND b",
			Doc:      "Is FALSE if either is, else NULL if either is.",
			Examples: examples("FALSE AND UNKNOWN", "FALSE"),
			Type:     junction,
		},
		Function{
			Name:     "OR",
			Operator: true,
			Syntax:   "a OR b",
			Doc:      "Is TRUE if either is, else NULL if either is.",
			Examples: examples("FALSE OR UNKNOWN", "NULL"),
			Type:     junction,
		},
		Function{
			Name:     "NOT",
			Operator: true,
			Syntax:   "NOT a",
			Doc:      "Negates a condition.",
			Examples: examples("NOT TRUE", "FALSE"),
			Type:     junction,
			Prepare:  always(map1(func(b bool) bool { return !b })),
		},
		test("IS NULL", "null", "Tests for NULL.", (*vec.Vector).IsNull, "1 IS NULL", "FALSE"),
		test("IS NOT NULL", "null", "Tests for a value.", func(v *vec.Vector, i int) bool {
			return !v.IsNull(i)
		}, "1 IS NOT NULL", "TRUE"),
		test("IS TRUE", "bool", "Tests for TRUE.", is(true, true), "UNKNOWN IS TRUE", "FALSE"),
		test("IS NOT TRUE", "bool", "Tests for FALSE or NULL.", is(true, false), "UNKNOWN IS NOT TRUE", "TRUE"),
		test("IS FALSE", "bool", "Tests for FALSE.", is(false, true), "UNKNOWN IS FALSE", "FALSE"),
		test("IS NOT FALSE", "bool", "Tests for TRUE or NULL.", is(false, false), "UNKNOWN IS NOT FALSE", "TRUE"),
	)
	register("Conditional",
		Function{
			Name:     "CASE",
			Operator: true,
			Syntax:   "CASE WHEN condition THEN a ... [ELSE b] END\nCASE value WHEN x THEN a ... [ELSE b] END",
			Doc:      "Gives the result of the first branch that holds; the others are not computed.",
			Examples: examples("CASE 2 WHEN 1 THEN 'one' ELSE 'more' END", "more"),
			Type:     caseType,
		},
		Function{
			Name:     "IF",
			Syntax:   "IF(condition, a, b)",
			Doc:      "Gives a if the condition holds, and otherwise b.",
			Examples: examples("IF(1 > 2, 'yes', 'no')", "no"),
			Type:     takes(ifType, "bool any any"),
		},
		Function{
			Name:     "COALESCE",
			Syntax:   "COALESCE(value, ...)",
			Doc:      "Gives the first value that is not NULL.",
			Examples: examples("COALESCE(NULL, 2, 3)", "2"),
			Type:     takes(coalesceType, "null null*"),
		},
		Function{
			Name:     "IFNULL",
			Syntax:   "IFNULL(value, fallback)",
			Doc:      "Gives the value, or the fallback if it is NULL.",
			Examples: examples("IFNULL(CAST(NULL AS INT), 0)", "0"),
			Type:     takes(coalesceType, "null null"),
		},
		Function{
			Name:     "NULLIF",
			Syntax:   "NULLIF(a, b)",
			Doc:      "Gives NULL if a equals b, and otherwise a.",
			Examples: examples("NULLIF(1, 1)", "NULL"),
		},
	)
}

// caseType takes each condition with its result, then the result of ELSE.
func caseType(c *Call) (types.Type, error) {
	last := len(c.Args) - 1
	for i := 0; i < last; i += 2 {
		if t := c.Args[i].Type; t.Kind != types.KindBoolean && t.Kind != types.KindNull {
			return types.Invalid, fmt.Errorf("WHEN needs a condition, and this one is %s", t.WithNotNull(false))
		}
		c.Coerce(i, types.Boolean)
	}
	return c.unify(append(c.every(1, 2), last)...)
}

func coalesceType(c *Call) (types.Type, error) {
	t, err := c.unify()
	return t.WithNotNull(slices.ContainsFunc(c.Args, func(a Arg) bool { return a.Type.NotNull })), err
}

func ifType(c *Call) (types.Type, error) {
	t, err := c.unify(1, 2)
	return t.WithNotNull(c.NotNull()), err
}
