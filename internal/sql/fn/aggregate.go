package fn

import (
	"fmt"

	"sluice/internal/sql/types"
)

func init() {
	aggregate := func(name, args, doc string, rule Rule, aliases ...string) Function {
		return Function{Name: name, Aliases: aliases, Kind: Aggregate, Syntax: name + "(" + args + ")", Doc: doc, Type: rule}
	}
	over := func(name, args, doc string, rule Rule) Function {
		return Function{Name: name, Kind: Over, Syntax: name + "(" + args + ") OVER (...)", Doc: doc, Type: rule}
	}
	mean := takes(summary(meanType), "number")
	one := takes(summary(func(t types.Type) types.Type { return t }), "any")
	register("Aggregates",
		aggregate("COUNT", "* | [DISTINCT] value", "Counts the rows, or the values that are not NULL.", takes(notNull(types.BigInt), "null?")),
		aggregate("APPROX_COUNT_DISTINCT", "value", "Estimates the number of distinct values, in batch mode.", takes(notNull(types.BigInt), "any")),
		aggregate("SUM", "[DISTINCT] number", "Adds the values. Integers keep their type, and wrap.", takes(summary(sumType), "number")),
		aggregate("AVG", "[DISTINCT] number", "Gives the mean. That of integers is an integer.", mean),
		aggregate("MIN", "value", "Gives the least value.", takes(ordered(one), "any")),
		aggregate("MAX", "value", "Gives the greatest value.", takes(ordered(one), "any")),
		aggregate("VAR_POP", "number", "Gives the variance of a population.", mean),
		aggregate("VAR_SAMP", "number", "Gives the variance of a sample.", mean, "VARIANCE"),
		aggregate("STDDEV_POP", "number", "Gives the standard deviation of a population.", mean),
		aggregate("STDDEV_SAMP", "number", "Gives the standard deviation of a sample.", mean, "STDDEV"),
		aggregate("FIRST_VALUE", "value", "Gives the first value that is not NULL, in the order of arrival.", one),
		aggregate("LAST_VALUE", "value", "Gives the last value that is not NULL, in the order of arrival.", one),
		aggregate("SINGLE_VALUE", "value", "Gives the only value, and fails on several.", orNull(one)),
		aggregate("LISTAGG", "text [, separator]", "Joins the values, by default with commas.", takes(summary(func(t types.Type) types.Type { return t }), "text text?")),
		aggregate("COLLECT", "value", "Gathers the values that are not NULL into a multiset.", takes(func(c *Call) (types.Type, error) {
			return types.Multiset(c.Args[0].Type.WithTime(types.NoTime)).WithNotNull(true), nil
		}, "any")),
		aggregate("ARRAY_AGG", "[DISTINCT] value [IGNORE NULLS]", "Gathers the values into an array.", takes(arrayAggregateType, "any")),
		aggregate("JSON_OBJECTAGG", "[KEY] key VALUE value [NULL | ABSENT ON NULL]", "Writes an object. A key must not repeat.", takes(jsonAggregateType, "text any")),
		aggregate("JSON_ARRAYAGG", "value [ABSENT | NULL ON NULL]", "Writes an array.", takes(jsonAggregateType, "any")),
		aggregate("PERCENTILE", "number, fraction [, frequency]", "Gives an exact percentile, or for an array of fractions, an array.", takes(func(c *Call) (types.Type, error) {
			if c.Args[1].Type.Kind == types.KindArray {
				c.Coerce(1, types.Array(types.Double))
				return types.Array(types.Double), nil
			}
			return types.Double, nil
		}, "double double int?", "double array int?")),
		over("ROW_NUMBER", "", "Numbers the rows of a partition from 1.", takes(notNull(types.BigInt), "")),
		over("RANK", "", "Ranks the rows, with gaps after ties.", takes(notNull(types.BigInt), "")),
		over("DENSE_RANK", "", "Ranks the rows, without gaps.", takes(notNull(types.BigInt), "")),
		over("PERCENT_RANK", "", "Gives the rank as a fraction from 0 to 1, in batch mode.", takes(notNull(types.Double), "")),
		over("CUME_DIST", "", "Gives the share of rows up to this one and its ties, in batch mode.", takes(notNull(types.Double), "")),
		over("NTILE", "buckets", "Deals the rows into buckets from 1, in batch mode.", takes(notNull(types.BigInt), "int")),
		over("LAG", "value [, offset [, default]]", "Gives the value of an earlier row.", takes(neighbourType, "any int? null?")),
		over("LEAD", "value [, offset [, default]]", "Gives the value of a later row, in batch mode.", takes(neighbourType, "any int? null?")),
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
