// Package datagenspec declares the connector datagen.
package datagenspec

import (
	"fmt"
	"slices"
	"strings"

	"sluice/internal/base/suggest"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

// The options. In a field's key, # is a column or a path such as tags.element.
var (
	Rate     = spec.Long("rows-per-second", "How fast rows are made.", spec.Default("10000"))
	Rows     = spec.Long("number-of-rows", "How many rows to make. Unset, there is no end.")
	Kind     = spec.ExactEnum("fields.#.kind", "How the column's values are made.", []string{"random", "sequence"}, spec.Default("random"))
	Start    = spec.Long("fields.#.start", "The first value of a sequence.")
	End      = spec.Long("fields.#.end", "The last value of a sequence, which ends the table.")
	Min      = spec.Float("fields.#.min", "The least random number; by default the type's.")
	Max      = spec.Float("fields.#.max", "The greatest random number; by default the type's.")
	Length   = spec.Integer("fields.#.length", "The length of a string (100) or a collection (3).")
	VarLen   = spec.Boolean("fields.#.var-len", "Vary a string's length up to that length.", spec.Default("false"))
	MaxPast  = spec.Duration("fields.#.max-past", "How far before now a timestamp may lie.", spec.Default("0s"))
	NullRate = spec.Float("fields.#.null-rate", "The share of values that are NULL.", spec.Default("0"))

	// MinInt and MaxInt read the bounds of an integer without rounding.
	MinInt = spec.Long(Min.Key, Min.Doc)
	MaxInt = spec.Long(Max.Key, Max.Doc)
)

// Connector is the declaration.
var Connector = &spec.Connector{
	Name:  "datagen",
	Doc:   "Random or sequential rows, made from the schema.",
	Roles: spec.Scan,
	Options: spec.Declare(
		Rate, Rows, spec.ScanParallelism,
		Kind, Start, End, Min, Max, Length, VarLen, MaxPast, NullRate,
		spec.ByteRate,
	),
	NoCommonOptions: true,
	ColumnOptions:   columnOptions,
	ExplainKey:      explainKey,
	Rules:           rules,
	DebugInput:      spec.DebugLive,
	Shipped:         true,
}

// PartPaths names the parts of a nested value at path, one for each of t.Fields.
func PartPaths(path string, t types.Type) []string {
	switch t.Kind {
	case types.KindArray, types.KindMultiset:
		return []string{path + ".element"}
	case types.KindMap:
		return []string{path + ".key", path + ".value"}
	}
	var paths []string
	for _, f := range t.Fields {
		paths = append(paths, path+"."+f.Name)
	}
	return paths
}

// walk visits a value and all its parts.
func walk(path string, t types.Type, visit func(path string, t types.Type)) {
	visit(path, t)
	for i, inner := range PartPaths(path, t) {
		walk(inner, t.Fields[i].Type, visit)
	}
}

func countable(t types.Type) bool { return t.IsNumeric() || t.IsText() || t.IsBinary() }

func columnOptions(options spec.Options, columns []types.Field) (all []spec.Option) {
	for _, column := range columns {
		kind := Kind.At(column.Name)
		all = append(all, kind.Option)
		if kind.Get(options) == "random" {
			walk(column.Name, column.Type, func(path string, t types.Type) {
				all = append(all, randomOptions(path, t)...)
			})
		}
		// A misspelt kind is one mistake: the keys of a sequence are not reported with it.
		if written, set := options[kind.Key]; set && written != "random" && countable(column.Type) {
			all = append(all, sequenceOptions(column)...)
		}
	}
	return all
}

func sequenceOptions(column types.Field) []spec.Option {
	bound := spec.Long
	if column.Type.IsNumeric() && column.Type.Kind != types.KindBigInt {
		bound = spec.Integer
	}
	return spec.Declare(
		bound(Start.Key, Start.Doc, spec.Required).At(column.Name),
		bound(End.Key, End.Doc, spec.Required).At(column.Name),
	)
}

func randomOptions(path string, t types.Type) []spec.Option {
	nulls := NullRate.At(path)
	switch {
	case t.Kind == types.KindDate, t.Kind == types.KindTime:
		return nil
	case t.Kind == types.KindBigInt, t.Kind == types.KindIntervalDayTime:
		return spec.Declare(MinInt.At(path), MaxInt.At(path), nulls)
	case t.IsInteger(), t.Kind == types.KindIntervalYearMonth:
		return spec.Declare(spec.Integer(Min.Key, Min.Doc).At(path), spec.Integer(Max.Key, Max.Doc).At(path), nulls)
	case t.IsNumeric():
		return spec.Declare(Min.At(path), Max.At(path), nulls)
	case t.Kind == types.KindVarChar, t.Kind == types.KindVarBinary:
		return spec.Declare(Length.At(path), VarLen.At(path), nulls)
	case t.IsTimestamp():
		return spec.Declare(MaxPast.At(path), nulls)
	case t.IsNested() && t.Kind != types.KindRow:
		return spec.Declare(Length.At(path), nulls)
	}
	return spec.Declare(nulls)
}

func rules(c *spec.Check) {
	c.SetBounded(Rows.IsSet(c.Options), "set '"+Rows.Key+"'")
	for _, column := range c.Columns {
		if Kind.At(column.Name).Get(c.Options) == "sequence" {
			checkSequence(c, column)
		} else {
			checkRandom(c, column)
		}
	}
	c.CheckTypes("connector 'datagen'", c.Columns, func(t types.Type, _ int) string {
		if t.Kind == types.KindOpaque || t.Kind == types.KindNull {
			return "it cannot make such values"
		}
		return ""
	})
}

func checkSequence(c *spec.Check, column types.Field) {
	c.Match.Bounded = true
	t := column.Type
	if !countable(t) && t.Kind != types.KindBoolean && t.Kind != types.KindDate && t.Kind != types.KindTime {
		key := Kind.At(column.Name).Key
		c.Fail(diag.InvalidOptionValue, spec.AtValue, key, "'%s' cannot be 'sequence' for a column of type %s", key, t)
	}
}

func checkRandom(c *spec.Check, column types.Field) {
	length := Length.At(column.Name)
	if t := column.Type; (t.IsText() || t.IsBinary()) && length.Get(c.Options) > int64(t.Precision) {
		c.BadValue(length.Key, "at most the length of %s", t)
	}
	walk(column.Name, column.Type, func(path string, _ types.Type) {
		low, hasLow := Min.At(path).Lookup(c.Options)
		high, hasHigh := Max.At(path).Lookup(c.Options)
		if hasLow && hasHigh && low > high {
			key := Min.At(path).Key
			c.Warn(diag.ConflictingOptions, spec.AtValue, key, "'%s' is greater than '%s', so the job will fail", key, Max.At(path).Key)
		}
	})
}

// explainKey says why a key that starts with "fields." does not exist.
func explainKey(key string, columns []types.Field, unset []string) string {
	rest, ofField := strings.CutPrefix(key, "fields.")
	if !ofField {
		return ""
	}
	path := rest[:max(strings.LastIndexByte(rest, '.'), 0)]

	var paths []string
	typeAt := map[string]types.Type{}
	for _, column := range columns {
		walk(column.Name, column.Type, func(path string, t types.Type) {
			paths = append(paths, path)
			typeAt[path] = t
		})
	}
	t, exists := typeAt[path]
	if !exists {
		if near, ok := suggest.Closest(path, paths); ok {
			return fmt.Sprintf("there is no physical column %q; did you mean %q?", path, near)
		}
		return fmt.Sprintf("there is no physical column %q", path)
	}

	if strings.HasSuffix(rest, ".start") || strings.HasSuffix(rest, ".end") {
		return fmt.Sprintf("a start and an end need '%s' = 'sequence'", Kind.At(path).Key)
	}
	ofColumn := slices.DeleteFunc(unset, func(key string) bool { return !strings.HasPrefix(key, "fields."+path+".") })
	if len(ofColumn) == 0 {
		return fmt.Sprintf("it does not apply to this column of type %s", t)
	}
	return fmt.Sprintf("this column of type %s takes %s", t, spec.QuoteAll(ofColumn))
}
