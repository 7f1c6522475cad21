package schema

import (
	"maps"
	"slices"

	"sluice/catalog"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
)

const (
	including   = "INCLUDING"
	excluding   = "EXCLUDING"
	overwriting = "OVERWRITING"
)

// strategies says, for each feature of a LIKE clause, what happens to the base table's.
type strategies map[string]string

// CreateLike builds the table and the options of CREATE TABLE LIKE base.
func (b Builder) CreateLike(def *ast.CreateTable, base *catalog.Object) (*Table, map[string]string) {
	how := b.strategies(def.Like.Options)
	t := b.draft(base.Table, def.Like.Source.Span)
	own := b.declared(def)
	t.Columns = slices.DeleteFunc(t.Columns, func(c Column) bool { return how[feature(c)] == excluding })
	for _, c := range own.Columns {
		b.mergeColumn(t, c, how)
	}
	if own.Key != nil || how["CONSTRAINTS"] == excluding {
		if t.Key != nil && how["CONSTRAINTS"] != excluding {
			b.conflict(own.Key.Columns[0].Span, "a primary key", "EXCLUDING CONSTRAINTS")
		}
		t.Key = own.Key
	}
	if own.Watermark != nil || how["WATERMARKS"] == excluding {
		b.checkWatermarkReplaced(t.Watermark, own.Watermark, how["WATERMARKS"])
		t.Watermark = own.Watermark
	}
	// Flink keeps excluded partitions and an excluded distribution unless new ones replace them.
	if own.Partition != nil {
		if t.Partition != nil && how["PARTITIONS"] != excluding {
			b.conflict(own.Partition[0].Span, "partitions", "EXCLUDING PARTITIONS")
		}
		t.Partition = own.Partition
	}
	if own.Distribution != nil {
		if t.Distribution != nil && how["DISTRIBUTION"] != excluding {
			b.conflict(own.Distribution.Span, "a distribution", "EXCLUDING DISTRIBUTION")
		}
		t.Distribution = own.Distribution
	}
	b.resolve(t)
	return t, b.mergeOptions(base.Options, def.Options, how["OPTIONS"])
}

func (b Builder) strategies(options []*ast.LikeOption) strategies {
	how := strategies{}
	for _, o := range options {
		if how[o.Feature] != "" {
			b.errorf(diag.LikeConflict, o.Span, "the LIKE clause names %s twice", o.Feature)
		}
		if o.Strategy == overwriting && !slices.Contains([]string{"GENERATED", "METADATA", "OPTIONS", "WATERMARKS"}, o.Feature) {
			b.errorf(diag.LikeConflict, o.Span, "%s can be included or excluded, but not overwritten", o.Feature)
		}
		how[o.Feature] = o.Strategy
	}
	for _, f := range []string{"CONSTRAINTS", "DISTRIBUTION", "GENERATED", "METADATA", "OPTIONS", "PARTITIONS", "WATERMARKS"} {
		switch {
		case how[f] != "":
		case how["ALL"] != "":
			how[f] = how["ALL"]
		case f == "OPTIONS":
			how[f] = overwriting
		default:
			how[f] = including
		}
	}
	return how
}

// feature is the word by which a LIKE clause refers to columns such as c.
func feature(c Column) string {
	switch {
	case c.Computed != nil:
		return "GENERATED"
	case c.Metadata != nil:
		return "METADATA"
	}
	return ""
}

func (b Builder) mergeColumn(t *Table, c Column, how strategies) {
	i := t.Index(c.Name)
	switch {
	case i < 0:
		t.Columns = append(t.Columns, c)
	case c.Physical() || c.Kind() != t.Columns[i].Kind():
		b.errorf(diag.RepeatedColumn, c.Span, "the base table already has a %s column %q", t.Columns[i].Kind(), c.Name)
	case how[feature(c)] == overwriting:
		t.Columns[i] = c
	default:
		b.conflict(c.Span, "a column "+ast.QuoteIdent(c.Name), "OVERWRITING "+feature(c))
	}
}

func (b Builder) checkWatermarkReplaced(old, replacement *Watermark, strategy string) {
	switch {
	case old == nil || strategy == excluding:
	case old.Column.String() != replacement.Column.String():
		b.conflict(replacement.Column.Span, "a watermark, for "+old.Column.String(), "EXCLUDING WATERMARKS")
	case strategy != overwriting:
		b.conflict(replacement.Column.Span, "a watermark for "+old.Column.String(), "OVERWRITING WATERMARKS")
	}
}

func (b Builder) mergeOptions(base map[string]string, own *ast.Options, strategy string) map[string]string {
	merged := map[string]string{}
	if strategy != excluding {
		maps.Copy(merged, base)
	}
	if own == nil {
		return merged
	}
	for _, o := range own.List {
		if _, clash := base[o.Key.Value]; clash && strategy == including {
			b.conflict(o.Key.Span, "the option '"+o.Key.Value+"'", "OVERWRITING OPTIONS")
		}
		merged[o.Key.Value] = o.Value.Value
	}
	return merged
}

func (b Builder) conflict(at diag.Span, what, cure string) {
	b.Diags.Add(diag.Errorf(diag.LikeConflict, at, "the base table already has %s", what).
		WithHint("to replace it, write LIKE ... (%s)", cure))
}
