package planner

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sluice/catalog"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
	"sluice/planner/internal/qualify"
)

// target is the object that DROP or ALTER names.
type target struct {
	kind                        ast.Object
	name                        *ast.Name
	temporary, system, ifExists bool
}

// findTarget returns nil if there is no such object, and says why unless the statement has IF EXISTS.
func (s *session) findTarget(t target) *catalog.Object {
	name := t.name
	id := s.objectID(t.kind, name)
	if t.system {
		id = qualify.SystemFunction(name)
	}
	o := s.catalog.Permanent(id)
	if t.temporary {
		o = s.catalog.Temporary(id)
	}
	word := strings.ToLower(string(t.kind))
	switch {
	case !t.temporary && s.catalog.Temporary(id) != nil:
		d := diag.Errorf(diag.WrongObjectKind, name.Span, "%q is temporary, and this statement is for a permanent %s", id.Base(), word)
		s.diags.Add(d.WithHint("a temporary object cannot be altered, and is dropped with DROP TEMPORARY %s", t.kind))
	case o != nil && o.Kind() == word:
		clear(s.views)
		return o
	case t.ifExists:
	case o != nil:
		s.errorf(diag.WrongObjectKind, name.Span, "%q is a %s, not a %s", id.Base(), o.Kind(), word)
	case s.catalog.Get(id) != nil:
		s.errorf(diag.WrongObjectKind, name.Span, "%q is not temporary", id.Base())
	default:
		s.missing(id, name, len(name.Parts)-1)
	}
	return nil
}

func (s *session) drop(n *ast.Drop) {
	o := s.findTarget(target{kind: n.Object, name: n.Name, temporary: n.Temporary, system: n.System, ifExists: n.IfExists})
	switch {
	case o == nil:
	case o.ID == s.database || o.ID == s.database.Parent():
		s.diags.Add(diag.Errorf(diag.ObjectInUse, n.Name.Span, "%s %q is the current one, and cannot be dropped", o.Kind(), o.ID.Base()).
			WithHint("USE another first"))
	case s.stores() && s.isHome(o.ID):
		s.errorf(diag.ObjectInUse, n.Name.Span, "%s %q is where every script starts, and cannot be dropped", o.Kind(), o.ID.Base())
	case n.Object == ast.DatabaseObject && !n.Cascade && len(s.catalog.Contents(o.ID)) > 0:
		s.diags.Add(diag.Errorf(diag.ObjectInUse, n.Name.Span, "database %q is not empty", o.ID.Base()).
			WithHint("add CASCADE to drop what it holds too"))
	default:
		s.catalog.Drop(o.ID, n.Temporary)
	}
}

func (s *session) alter(n *ast.Alter) {
	old := s.findTarget(target{kind: n.Object, name: n.Name, temporary: n.Temporary, system: n.System, ifExists: n.IfExists})
	if old == nil {
		return
	}
	before := len(s.diags)
	changed := *old
	o := &changed
	switch a := n.Action.(type) {
	case *ast.SetOptions:
		o.Options = ast.Override(o.Options, a.Options.List)
		if n.Object == ast.CatalogObject {
			s.checkCatalog(o, a.Span)
		}
	case *ast.ResetOptions:
		s.resetOptions(o, a)
	case *ast.SetComment:
		o.Comment = a.Comment.Value
	case *ast.SetClass:
		o.Function = &catalog.Function{Class: a.Class.Value, Language: cmp.Or(a.Language, "JAVA")}
	case *ast.SetQuery:
		s.replaceQuery(o, old, a, n.Temporary)
	case *ast.Rename:
		o.ID.Name = a.To.Last().Name // As in Flink, it stays in its database.
		if s.catalog.Permanent(o.ID) != nil {
			s.errorf(diag.AlreadyExists, a.To.Span, "%q already exists", o.ID.Name)
		} else if s.checkName(o.ID, a.To) {
			s.catalog.Drop(old.ID, false)
		}
	case *ast.ChangePartitions:
		s.checkPartitions(o, a)
	default:
		table := s.builder().Alter(o.Table, a)
		if !s.failedSince(before) {
			o.Table = table.Stored()
		}
	}
	if !s.failedSince(before) {
		s.catalog.Put(o, n.Temporary)
		clear(s.views)
	}
}

// replaceQuery gives o, a copy of the view old, another query.
func (s *session) replaceQuery(o, old *catalog.Object, a *ast.SetQuery, temporary bool) {
	_, valid := s.defineView(o, a.Query, a.Text, nil, temporary)
	if !valid {
		return
	}
	// Reading it in its new form shows whether it has come to read itself.
	s.catalog.Put(o, temporary)
	clear(s.views)
	s.view(o, a.Span)
	s.catalog.Put(old, temporary)
	clear(s.views)
}

func (s *session) resetOptions(o *catalog.Object, a *ast.ResetOptions) {
	essential := spec.ConnectorName.Key
	if o.Table == nil {
		essential = "type"
	}
	o.Options = maps.Clone(o.Options)
	if len(a.Keys) == 0 {
		s.errorf(diag.InvalidAlter, a.Span, "RESET needs at least one key")
	}
	for _, key := range a.Keys {
		delete(o.Options, key.Value)
		if key.Value == essential {
			s.errorf(diag.InvalidAlter, key.Span, "the option '%s' cannot be reset", essential)
		}
	}
}

func (s *session) checkPartitions(o *catalog.Object, a *ast.ChangePartitions) {
	for _, p := range a.Partitions {
		for _, v := range p.Values {
			if !slices.Contains(o.Table.PartitionKeys, v.Column.Name) {
				s.errorf(diag.InvalidPartition, v.Column.Span, "%q is not a partition key of table %q", v.Column.Name, o.ID.Name)
				return
			}
		}
	}
	s.diags.Add(diag.Warnf(diag.NoEffect, a.Span, "Sluice's catalog keeps no list of partitions; a table's partitions are its folders"))
}
