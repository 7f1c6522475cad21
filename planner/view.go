package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sluice/catalog"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
	"sluice/planner/internal/bind"
	"sluice/planner/internal/schema"
)

// boundView is a view's rows, with the first thing in its query that only Flink can do, which holds for each use of it.
type boundView struct {
	bind.Relation
	flinkOnly string
}

func (s *session) createView(n *ast.CreateView) {
	o := &catalog.Object{ID: s.tableID(n.Name), Comment: n.Comment.OrEmpty()}
	s.flinkOnly = ""
	r, valid := s.defineView(o, n.Query, n.Text, n.Columns, n.Temporary)
	if !valid {
		return
	}
	if created := s.create(o, n.Name, modifiers{temporary: n.Temporary, ifNotExists: n.IfNotExists}); created {
		s.views[o] = boundView{r, s.flinkOnly}
	}
}

// defineView sets the view of o, and reports whether its query is valid.
func (s *session) defineView(o *catalog.Object, q ast.Query, sql string, names []*ast.Ident, temporary bool) (bind.Relation, bool) {
	before := len(s.diags)
	s.temporaryRead = nil
	r := bind.View(s.env(), q)
	if s.temporaryRead != nil && s.stores() && !temporary {
		s.errorf(diag.InvalidView, q.Pos(),
			"view %q cannot be stored, since it reads %q, which is temporary", o.ID.Name, s.temporaryRead.ID.Name)
	}
	o.View = &catalog.View{Query: sql, Sources: r.Node.Names(), Catalog: s.database.Catalog, Database: s.database.Database}
	own := o.View.Sources
	switch {
	case names != nil:
		own = schema.Names(names)
		if r.Open {
			o.View.Sources = nil
		} else if len(own) != len(r.Node.Columns) {
			list := names[0].To(names[len(names)-1].Span)
			s.errorf(diag.ColumnCount, list, "view %q names %d columns, and its query has %d", o.ID.Name, len(own), len(r.Node.Columns))
		}
		first := positionsOf(own)
		for i, id := range names {
			if first[id.Name] < i {
				s.errorf(diag.RepeatedColumn, id.Span, "column %q is listed twice", id.Name)
			}
		}
	case r.Repeated != nil:
		s.diags.Add(diag.Errorf(diag.RepeatedColumn, q.Pos(), "view %q has two columns named %q", o.ID.Name, r.Repeated[0]).
			WithHint("give each its own name with AS"))
	}
	if s.failedSince(before) {
		return r, false
	}
	for i, name := range own {
		t := types.Unknown
		if i < len(o.View.Sources) {
			t = r.Node.Columns[i].Type
		}
		o.View.Columns = append(o.View.Columns, catalog.Column{Name: name, Type: t.SQL()})
	}
	return s.withViewColumns(o, r, q.Pos()), true
}

// maxViewDepth bounds the views that are stacked on one another.
const maxViewDepth = 20000

// view gives the rows of a view. It is bound once, until a definition, a setting or the database changes.
func (s *session) view(o *catalog.Object, at diag.Span) bind.Relation {
	if r, known := s.views[o]; known {
		if r.Node == nil {
			s.errorf(diag.InvalidView, at, "view %q reads itself", o.ID.Name)
		}
		if r.flinkOnly != "" {
			s.unsupported(at, "%s", r.flinkOnly)
		}
		return r.Relation
	}
	if s.viewDepth >= maxViewDepth {
		s.errorf(diag.LimitExceeded, at, "views are stacked deeper than the limit of %d", maxViewDepth)
		return bind.Relation{}
	}
	before := len(s.diags)
	s.views[o] = boundView{}
	outer := s.flinkOnly
	s.flinkOnly = ""
	s.viewDepth++
	env := s.envAt(environment{database: o.View.DefinedIn(), settings: s.settings})
	env.Index = nil
	query := s.builder().LoadQuery(o.View.Query, at)
	r := s.withViewColumns(o, bind.View(env, query), at)
	s.viewDepth--
	for i := before; i < len(s.diags); i++ {
		if d := &s.diags[i]; d.Span == at && !strings.HasPrefix(d.Message, "in view ") {
			d.Message = fmt.Sprintf("in view %q: %s", o.ID.Name, d.Message)
			d.Fix = nil
		}
	}
	s.views[o] = boundView{r, s.flinkOnly}
	s.flinkOnly = cmp.Or(outer, s.flinkOnly)
	return r
}

// withViewColumns gives a view's query the columns that the view was defined with.
func (s *session) withViewColumns(o *catalog.Object, r bind.Relation, at diag.Span) bind.Relation {
	if r.Open && len(o.View.Sources) < len(o.View.Columns) {
		r.Node = plan.New(&plan.Values{}, nil, at)
	}
	values := make([]*expr.Expr, len(o.View.Columns))
	names := make([]string, len(o.View.Columns))
	given := r.Node.Names()
	positions := positionsOf(given)
	for i, c := range o.View.Columns {
		names[i] = c.Name
		values[i] = expr.External(at, "?", types.Unknown)
		if i >= len(o.View.Sources) {
			continue
		}
		if source, found := positions[o.View.Sources[i]]; found {
			values[i] = r.Node.Column(source)
			continue
		}
		r.Partial = true
		if !r.Open {
			s.errorf(diag.UnknownColumn, at, "its column %q no longer exists", o.View.Sources[i])
		}
	}
	if !slices.Equal(names, given) || !slices.Equal(given, o.View.Sources) {
		r.Node = r.Node.Project(at, values, names...)
	}
	return bind.Relation{Node: r.Node, Open: r.Open, Partial: r.Partial}
}
