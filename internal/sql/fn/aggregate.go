package fn

import (
	"fmt"

	"sluice/internal/sql/types"
)

func init() {
	mean := takes(summary(meanType), "number")
	anyValue := takes(summary(sameType), "any")
	register("Aggregates",
		Function{
			Name:   "COUNT",
			Kind:   Aggregate,
			Syntax: "COUNT(* | [DISTINCT] value)",
			Doc:    "Counts the rows, or the values that are not NULL.",
			Type:   takes(notNull(types.BigInt), "null?"),
		},
		Function{
			Name:   "APPROX_COUNT_DISTINCT",
			Kind:   Aggregate,
			Syntax: "APPROX_COUNT_DISTINCT(value)",
			Doc:    "Estimates the number of distinct values, in batch mode.",
			Type:   takes(notNull(types.BigInt), "any"),
		},
		Function{
			Name:   "SUM",
			Kind:   Aggregate,
			Syntax: "SUM([DISTINCT] number)",
			Doc:    "Adds the values. Integers keep their type, and wrap.",
			Type:   takes(summary(sumType), "number"),
		},
		Function{
			Name:   "AVG",
			Kind:   Aggregate,
			Syntax: "AVG([DISTINCT] number)",
			Doc:    "Gives the mean. That of integers is an integer.",
			Type:   mean,
		},
		Function{
			Name:   "MIN",
			Kind:   Aggregate,
			Syntax: "MIN(value)",
			Doc:    "Gives the least value.",
			Type:   takes(ordered(anyValue), "any"),
		},
		Function{
			Name:   "MAX",
			Kind:   Aggregate,
			Syntax: "MAX(value)",
			Doc:    "Gives the greatest value.",
			Type:   takes(ordered(anyValue), "any"),
		},
		Function{
			Name:   "VAR_POP",
			Kind:   Aggregate,
			Syntax: "VAR_POP(number)",
			Doc:    "Gives the variance of a population.",
			Type:   mean,
		},
		Function{
			Name:    "VAR_SAMP",
			Aliases: []string{"VARIANCE"},
			Kind:    Aggregate,
			Syntax:  "VAR_SAMP(number)",
			Doc:     "Gives the variance of a sample.",
			Type:    mean,
		},
		Function{
			Name:   "STDDEV_POP",
			Kind:   Aggregate,
			Syntax: "STDDEV_POP(number)",
			Doc:    "Gives the standard deviation of a population.",
			Type:   mean,
		},
		Function{
			Name:    "STDDEV_SAMP",
			Aliases: []string{"STDDEV"},
			Kind:    Aggregate,
			Syntax:  "STDDEV_SAMP(number)",
			Doc:     "Gives the standard deviation of a sample.",
			Type:    mean,
		},
		Function{
			Name:   "FIRST_VALUE",
			Kind:   Aggregate,
			Syntax: "FIRST_VALUE(value)",
			Doc:    "Gives the first value that is not NULL, in the order of arrival.",
			Type:   anyValue,
		},
		Function{
			Name:   "LAST_VALUE",
			Kind:   Aggregate,
			Syntax: "LAST_VALUE(value)",
			Doc:    "Gives the last value that is not NULL, in the order of arrival.",
			Type:   anyValue,
		},
		Function{
			Name:   "SINGLE_VALUE",
			Kind:   Aggregate,
			Syntax: "SINGLE_VALUE(value)",
			Doc:    "Gives the only value, and fails on several.",
			Type:   orNull(anyValue),
		},
		Function{
			Name:   "LISTAGG",
			Kind:   Aggregate,
			Syntax: "LISTAGG(text [, separator])",
			Doc:    "Joins the values, by default with commas.",
			Type:   takes(summary(sameType), "text text?"),
		},
		Function{
			Name:   "COLLECT",
			Kind:   Aggregate,
			Syntax: "COLLECT(value)",
			Doc:    "Gathers the values that are not NULL into a multiset.",
			Type:   takes(collectType, "any"),
		},
		Function{
			Name:   "ARRAY_AGG",
			Kind:   Aggregate,
			Syntax: "ARRAY_AGG([DISTINCT] value [IGNORE NULLS])",
			Doc:    "Gathers the values into an array.",
			Type:   takes(arrayAggregateType, "any"),
		},
		Function{
			Name:   "JSON_OBJECTAGG",
			Kind:   Aggregate,
			Syntax: "JSON_OBJECTAGG([KEY] key VALUE value [NULL | ABSENT ON NULL])",
			Doc:    "Writes an object. A key must not repeat.",
			Type:   takes(jsonAggregateType, "text any"),
		},
		Function{
			Name:   "JSON_ARRAYAGG",
			Kind:   Aggregate,
			Syntax: "JSON_ARRAYAGG(value [ABSENT | NULL ON NULL])",
			Doc:    "Writes an array.",
			Type:   takes(jsonAggregateType, "any"),
		},
		Function{
			Name:   "PERCENTILE",
			Kind:   Aggregate,
			Syntax: "PERCENTILE(number, fraction [, frequency])",
			Doc:    "Gives an exact percentile, or for an array of fractions, an array.",
			Type:   takes(percentileType, "double double int?", "double array int?"),
		},
		Function{
			Name:   "ROW_NUMBER",
			Kind:   Over,
			Syntax: "ROW_NUMBER() OVER (...)",
			Doc:    "Numbers the rows of a partition from 1.",
			Type:   takes(notNull(types.BigInt), ""),
		},
		Function{
			Name:   "RANK",
			Kind:   Over,
			Syntax: "RANK() OVER (...)",
			Doc:    "Ranks the rows, with gaps after ties.",
			Type:   takes(notNull(types.BigInt), ""),
		},
		Function{
			Name:   "DENSE_RANK",
			Kind:   Over,
			Syntax: "DENSE_RANK() OVER (...)",
			Doc:    "Ranks the rows, without gaps.",
			Type:   takes(notNull(types.BigInt), ""),
		},
		Function{
			Name:   "PERCENT_RANK",
			Kind:   Over,
			Syntax: "PERCENT_RANK() OVER (...)",
			Doc:    "Gives the rank as a fraction from 0 to 1, in batch mode.",
			Type:   takes(notNull(types.Double), ""),
		},
		Function{
			Name:   "CUME_DIST",
			Kind:   Over,
			Syntax: "CUME_DIST() OVER (...)",
			Doc:    "Gives the share of rows up to this one and its ties, in batch mode.",
			Type:   takes(notNull(types.Double), ""),
		},
		Function{
			Name:   "NTILE",
			Kind:   Over,
			Syntax: "NTILE(buckets) OVER (...)",
			Doc:    "Deals the rows into buckets from 1, in batch mode.",
			Type:   takes(notNull(types.BigInt), "int"),
		},
		Function{
			Name:   "LAG",
			Kind:   Over,
			Syntax: "LAG(value [, offset [, default]]) OVER (...)",
			Doc:    "Gives the value of an earlier row.",
			Type:   takes(neighbourType, "any int? null?"),
		},
		Function{
			Name:   "LEAD",
			Kind:   Over,
			Syntax: "LEAD(value [, offset [, default]]) OVER (...)",
			Doc:    "Gives the value of a later row, in batch mode.",
			Type:   takes(neighbourType, "any int? null?"),
		},
	)
}

// summary is a result that is NULL only if the values may be, or if there may be none.
func summary(derive func(types.Type) types.Type) Rule {
	return func(c *Call) (types.Type, error) {
		t := c.Args[0].Type.WithTime(types.NoTime)
		return derive(t).WithNotNull(t.NotNull && !c.MayBeEmpty), nil
	}
}

// arrayAggregateType follows Flink, where a group that may be empty does not make the array nullable.
func arrayAggregateType(c *Call) (types.Type, error) {
	t := c.Args[0].Type.WithTime(types.NoTime)
	return types.Array(t).WithNotNull(t.NotNull), nil
}

func ordered(rule Rule) Rule {
	return func(c *Call) (types.Type, error) {
		if t := c.Args[0].Type; t.IsNested() || t.IsBinary() || t.Kind == types.KindOpaque {
			return types.Invalid, fmt.Errorf("it cannot order values of type %s", t.WithNotNull(false))
		}
		return rule(c)
	}
}

func sumType(t types.Type) types.Type {
	if t.Kind == types.KindDecimal {
		t.Precision = types.MaxDecimalPrecision
	}
	return t
}

func meanType(t types.Type) types.Type {
	if t.Kind == types.KindDecimal {
		t.Scale = max(t.Scale, 6)
	}
	return sumType(t)
}

func jsonAggregateType(c *Call) (types.Type, error) {
	return types.VarChar(2000).WithNotNull(true), checkJSONType(c.Args[len(c.Args)-1].Type)
}

func neighbourType(c *Call) (types.Type, error) {
	t := c.Args[0].Type.WithTime(types.NoTime)
	if len(c.Args) < 3 {
		return t.WithNotNull(false), nil
	}
	fallback := c.Args[2].Type
	if _, err := Common(t, fallback); err != nil {
		return types.Invalid, err
	}
	if !t.IsText() || !fallback.IsText() {
		c.Coerce(2, t)
	}
	return t.WithNotNull(fallback.NotNull), nil
}

func collectType(c *Call) (types.Type, error) {
	return types.Multiset(c.Args[0].Type.WithTime(types.NoTime)).WithNotNull(true), nil
}

func percentileType(c *Call) (types.Type, error) {
	if c.Args[1].Type.Kind == types.KindArray {
		c.Coerce(1, types.Array(types.Double))
		return types.Array(types.Double), nil
	}
	return types.Double, nil
}

func sameType(t types.Type) types.Type { return t }
