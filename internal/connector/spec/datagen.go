package spec

import (
	"fmt"
	"slices"
	"strings"

	"sluice/internal/base/suggest"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

// Options of datagen. In a field's key, # is a column or a path such as tags.element.
var (
	GenRate     = long("rows-per-second", "How fast rows are made.", byDefault("10000"))
	GenRows     = long("number-of-rows", "How many rows to make. Unset, there is no end.")
	GenKind     = exactEnum("fields.#.kind", "How the column's values are made.", []string{"random", "sequence"}, byDefault("random"))
	GenStart    = long("fields.#.start", "The first value of a sequence.")
	GenEnd      = long("fields.#.end", "The last value of a sequence, which ends the table.")
	GenMin      = float("fields.#.min", "The least random number; by default the type's.")
	GenMax      = float("fields.#.max", "The greatest random number; by default the type's.")
	GenLength   = integer("fields.#.length", "The length of a string (100) or a collection (3).")
	GenVarLen   = boolean("fields.#.var-len", "Vary a string's length up to that length.", byDefault("false"))
	GenMaxPast  = duration("fields.#.max-past", "How far before now a timestamp may lie.", byDefault("0s"))
	GenNullRate = float("fields.#.null-rate", "The share of values that are NULL.", byDefault("0"))

	// GenMinInt and GenMaxInt read the bounds of an integer without rounding.
	GenMinInt = long(GenMin.Key, GenMin.Doc)
	GenMaxInt = long(GenMax.Key, GenMax.Doc)
)

var datagen = Connector{
	Name: "datagen", Doc: "Random or sequential rows, made from the schema.", Roles: Scan, Embedded: true, strict: true,
	Options: declare(GenRate, GenRows, scanParallelism, GenKind, GenStart, GenEnd, GenMin, GenMax, GenLength, GenVarLen, GenMaxPast, GenNullRate, ByteRate),
	schemaOptions: func(options Options, columns []types.Field) []Option {
		var all []Option
		for _, column := range columns {
			kind := GenKind.At(column.Name)
			all = append(all, kind.Option)
			if kind.Get(options) == "random" {
				walkGenerated(column.Name, column.Type, func(path string, t types.Type) { all = append(all, randomOptions(path, t)...) })
			}
			// A misspelt kind is one mistake: the keys of a sequence are not reported with it.
			if written, set := options[kind.Key]; set && written != "random" && countable(column.Type) {
				all = append(all, sequenceOptions(column)...)
			}
		}
		return all
	},
	rules: datagenRules,
}

// GeneratedPaths names the parts of a nested value at path, one for each of t.Fields.
func GeneratedPaths(path string, t types.Type) []string {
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

// walkGenerated visits a value and all its parts.
func walkGenerated(path string, t types.Type, visit func(path string, t types.Type)) {
	visit(path, t)
	for i, inner := range GeneratedPaths(path, t) {
		walkGenerated(inner, t.Fields[i].Type, visit)
	}
}

func countable(t types.Type) bool { return t.IsNumeric() || t.IsText() || t.IsBinary() }

func sequenceOptions(column types.Field) []Option {
	bound := long
	if column.Type.IsNumeric() && column.Type.Kind != types.KindBigInt {
		bound = integer
	}
	return declare(bound(GenStart.Key, GenStart.Doc, required).At(column.Name), bound(GenEnd.Key, GenEnd.Doc, required).At(column.Name))
}

func randomOptions(path string, t types.Type) []Option {
	nulls := GenNullRate.At(path)
	switch {
	case t.Kind == types.KindDate, t.Kind == types.KindTime:
		return nil
	case t.Kind == types.KindBigInt, t.Kind == types.KindIntervalDayTime:
		return declare(GenMinInt.At(path), GenMaxInt.At(path), nulls)
	case t.IsInteger(), t.Kind == types.KindIntervalYearMonth:
		return declare(integer(GenMin.Key, GenMin.Doc).At(path), integer(GenMax.Key, GenMax.Doc).At(path), nulls)
	case t.IsNumeric():
		return declare(GenMin.At(path), GenMax.At(path), nulls)
	case t.Kind == types.KindVarChar, t.Kind == types.KindVarBinary:
		return declare(GenLength.At(path), GenVarLen.At(path), nulls)
	case t.IsTimestamp():
		return declare(GenMaxPast.At(path), nulls)
	case t.IsNested() && t.Kind != types.KindRow:
		return declare(GenLength.At(path), nulls)
	}
	return declare(nulls)
}

func datagenRules(c *check) {
	c.setBounded(GenRows.isSet(c.Options), "set '"+GenRows.Key+"'")
	for _, column := range c.Columns {
		kind := GenKind.At(column.Name)
		t := column.Type
		if kind.Get(c.Options) == "sequence" {
			c.match.Bounded = true
			if !countable(t) && t.Kind != types.KindBoolean && t.Kind != types.KindDate && t.Kind != types.KindTime {
				c.fail(diag.InvalidOptionValue, AtValue, kind.Key, "'%s' cannot be 'sequence' for a column of type %s", kind.Key, t)
			}
			continue
		}
		if length := GenLength.At(column.Name); (t.IsText() || t.IsBinary()) && length.Get(c.Options) > int64(t.Precision) {
			c.badValue(length.Key, "at most the length of %s", t)
		}
		walkGenerated(column.Name, t, func(path string, t types.Type) {
			low, hasLow := GenMin.At(path).Lookup(c.Options)
			high, hasHigh := GenMax.At(path).Lookup(c.Options)
			if hasLow && hasHigh && low > high {
				c.warn(diag.ConflictingOptions, AtValue, GenMin.At(path).Key, "'%s' is greater than '%s', so the job will fail", GenMin.At(path).Key, GenMax.At(path).Key)
			}
		})
	}
	c.checkTypes("connector 'datagen'", c.Columns, func(t types.Type, _ int) string {
		if t.Kind == types.KindOpaque || t.Kind == types.KindNull {
			return "it cannot make such values"
		}
		return ""
	})
}

// adviceOnFieldKey explains why "fields." + rest is not among the keys.
func adviceOnFieldKey(rest string, columns []types.Field, keys []string) string {
	path := rest[:max(strings.LastIndexByte(rest, '.'), 0)]
	var paths []string
	var found types.Type
	for _, column := range columns {
		walkGenerated(column.Name, column.Type, func(p string, t types.Type) {
			paths = append(paths, p)
			if p == path {
				found = t
			}
		})
	}
	if !slices.Contains(paths, path) {
		if near, ok := suggest.Closest(path, paths); ok {
			return fmt.Sprintf("there is no physical column %q; did you mean %q?", path, near)
		}
		return fmt.Sprintf("there is no physical column %q", path)
	}
	if strings.HasSuffix(rest, ".start") || strings.HasSuffix(rest, ".end") {
		return fmt.Sprintf("a start and an end need '%s' = 'sequence'", GenKind.At(path).Key)
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return !strings.HasPrefix(key, "fields."+path+".") })
	if len(keys) == 0 {
		return fmt.Sprintf("it does not apply to this column of type %s", found)
	}
	return fmt.Sprintf("this column of type %s takes %s", found, quoteAll(keys))
}
