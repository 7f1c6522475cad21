package bind

import (
	"slices"
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
)

// from binds an item of FROM. The node's columns are those of the scope.
func (b *binder) from(t ast.TableExpr, around *scope, hints []*ast.Hint) (*plan.Node, *scope) {
	if join, ok := t.(*ast.Join); ok {
		return b.join(join, around, hints)
	}
	inner, alias := unaliased(t)
	return b.aliased(b.relation(inner, around), t, alias, around)
}

func unaliased(t ast.TableExpr) (ast.TableExpr, *ast.Aliased) {
	if alias, ok := t.(*ast.Aliased); ok {
		return alias.Table, alias
	}
	return t, nil
}

func (b *binder) aliased(r Relation, t ast.TableExpr, alias *ast.Aliased, around *scope) (*plan.Node, *scope) {
	name := ""
	at := t.Pos()
	if ref, ok := t.(*ast.TableRef); ok {
		name = ref.Name.Last().Name
	}
	if alias != nil {
		r = b.renamed(r, alias.Columns)
		name = alias.Alias.Name
		at = alias.Alias.Span
	}
	return r.Node, newScope(around, r, name, at)
}

func (b *binder) relation(t ast.TableExpr, around *scope) Relation {
	switch n := t.(type) {
	case *ast.TableRef:
		if n.AsOf != nil {
			b.errorf(diag.InvalidTemporalJoin, n.AsOf.Pos(), "FOR SYSTEM_TIME AS OF belongs on the right side of a join")
		}
		return b.table(n, around)
	case *ast.DerivedTable:
		r := b.query(n.Query, around, false)
		r.Path = nil
		return r
	case *ast.Match:
		return b.match(n, around)
	case *ast.TableFunc:
		if kind := plan.WindowKind(strings.ToUpper(n.Call.Name.String())); windowLengths[kind] != nil {
			return b.windowTable(n.Call, kind, around)
		}
	case *ast.Join:
		node, in := b.join(n, around, nil)
		return Relation{Node: node.Project(n.Span, node.Pick(in.visible), in.names(in.visible)...), Open: in.isOpen()}
	case *ast.OpaqueTable:
		b.from(n.Table, around, nil)
		b.unverified(n.Span, "%s is not checked", n.Keyword)
		return b.opaque(n.Span)
	case *ast.Bad, *ast.Aliased:
		return b.opaque(t.Pos())
	}
	op, r := b.correlate(t, around)
	r.Node = plan.New(op, r.Node.Columns, t.Pos(), oneRow(t.Pos()))
	return r
}

func (b *binder) table(n *ast.TableRef, around *scope) Relation {
	for c := around.common; c != nil && len(n.Name.Parts) == 1; c = c.earlier {
		if c.name == n.Name.Last().Name {
			return c.relation
		}
	}
	r := b.Catalog.Table(n.Name, b.optionHints(n.Hints))
	if r.Node == nil {
		return b.opaque(n.Span)
	}
	b.partial = b.partial || r.Partial
	r.Spans = nil
	return r
}

// flinkOnlyTableFunctions are built into Flink, and Sluice does not model them.
var flinkOnlyTableFunctions = []string{"ML_PREDICT", "VECTOR_SEARCH"}

// correlate binds UNNEST or a table function over the columns of left. The relation has only columns.
func (b *binder) correlate(t ast.TableExpr, left *scope) (*plan.Correlate, Relation) {
	c := &context{scope: left, clause: "a table function"}
	if n, ok := t.(*ast.Unnest); ok {
		return b.unnest(n, c)
	}
	n := t.(*ast.TableFunc).Call
	f := b.Catalog.Function(n.Name)
	takesTable := slices.ContainsFunc(n.Args, func(x ast.Expr) bool {
		if named, ok := x.(*ast.NamedArg); ok {
			x = named.Value
		}
		_, isTable := x.(*ast.TableArg)
		return isTable
	})
	switch {
	case f != nil && takesTable, slices.Contains(flinkOnlyTableFunctions, strings.ToUpper(n.Name.String())):
		b.unverified(n.Name.Span, "the table function %s is not checked", n.Name)
	case f == nil && fn.Lookup(n.Name.String()) == nil:
		b.unknownFunction(n.Name)
	case f == nil:
		b.errorf(diag.MisplacedCall, n.Name.Span, "%s is not a table function", n.Name)
	default:
		return &plan.Correlate{}, b.userTable(n, f, c)
	}
	return &plan.Correlate{}, b.opaque(n.Span)
}

// spread gives a column for each field of a row, or one for any other value.
func spread(t types.Type) []types.Field {
	if t.Kind != types.KindRow {
		return []types.Field{{Name: generatedName(0), Type: t}}
	}
	columns := slices.Clone(t.Fields)
	for i := range columns {
		columns[i].Type.NotNull = columns[i].Type.NotNull && t.NotNull
	}
	return columns
}

func (b *binder) unnest(n *ast.Unnest, c *context) (*plan.Correlate, Relation) {
	op := &plan.Correlate{Function: plan.Unnest, Args: b.values(n.Args, c), Ordinality: n.Ordinality}
	var columns []types.Field
	switch t := op.Args[0].Type; {
	case len(op.Args) > 1:
		b.errorf(diag.NotInFlink, n.Span, "Flink's UNNEST takes one collection")
	case t.Kind == types.KindMap:
		columns = []types.Field{{Name: "KEY", Type: t.Key()}, {Name: "VALUE", Type: t.Value()}}
	case t.Kind == types.KindArray || t.Kind == types.KindMultiset:
		columns = spread(t.Elem())
		if t.Elem().Kind != types.KindRow {
			if name, ok := n.Args[0].(*ast.Name); ok {
				columns[0].Name = name.Last().Name
			}
		}
	case !t.IsUnchecked():
		b.errorf(diag.TypeMismatch, n.Args[0].Pos(), "UNNEST takes an ARRAY, a MAP or a MULTISET, and this is %s", t.WithNotNull(false))
	}
	if columns == nil {
		return op, b.opaque(n.Span)
	}
	if n.Ordinality {
		columns = append(columns, types.Field{Name: "ORDINALITY", Type: types.Int.WithNotNull(true)})
	}
	return op, Relation{Node: plan.New(&plan.Values{}, columns, n.Span)}
}
