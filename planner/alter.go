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
)

// target finds the object that DROP or ALTER names. It returns nil, and unless lenient says why, if
// there is none of that kind.
func (s *session) target(kind ast.Object, name *ast.Name, temporary, system, lenient bool) *catalog.Object {
	id := s.id(kind, name)
	if system {
		id = systemFunctionID(name)
	}
	o := s.catalog.Permanent(id)
	word := strings.ToLower(string(kind))
	if temporary {
		o = s.catalog.Temporary(id)
	}
	switch {
	case !temporary && s.catalog.Temporary(id) != nil:
		s.diags.Add(diag.Errorf(diag.WrongObjectKind, name.Span, "%q is temporary, and this statement is for a permanent %s", id.Base(), word).
			WithHint("a temporary object cannot be altered, and is dropped with DROP TEMPORARY %s", kind))
	case o != nil && o.Kind() == word:
		clear(s.views)
		return o
	case lenient:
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
	o := s.target(n.Object, n.Name, n.Temporary, n.System, n.IfExists)
	switch {
	case o == nil:
	case o.ID == s.database || o.ID == s.database.Parent():
		s.diags.Add(diag.Errorf(diag.ObjectInUse, n.Name.Span, "%s %q is the current one, and cannot be dropped", o.Kind(), o.ID.Base()).WithHint("USE another first"))
	case s.stores() && (o.ID == s.home() || o.ID == s.home().Parent()):
		s.errorf(diag.ObjectInUse, n.Name.Span, "%s %q is where every script starts, and cannot be dropped", o.Kind(), o.ID.Base())
	case n.Object == ast.DatabaseObject && !n.Cascade && len(s.catalog.Contents(o.ID)) > 0:
		s.diags.Add(diag.Errorf(diag.ObjectInUse, n.Name.Span, "database %q is not empty", o.ID.Base()).WithHint("add CASCADE to drop what it holds too"))
	default:
		s.catalog.Drop(o.ID, n.Temporary)
	}
}

func (s *session) alter(n *ast.Alter) {
	old := s.target(n.Object, n.Name, n.Temporary, n.System, n.IfExists)
	if old == nil {
		return
	}
	before := len(s.diags)
	changed := *old
	o := &changed
	switch a := n.Action.(type) {
	case *ast.SetOptions:
		o.Options = withOptions(o.Options, a.Options.List)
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
		if _, ok := s.defineView(o, a.Query, a.Text, nil, n.Temporary); ok {
			// Reading it in its new form shows whether it has come to read itself.
			s.catalog.Put(o, n.Temporary)
			clear(s.views)
			s.view(o, a.Span)
			s.catalog.Put(old, n.Temporary)
			clear(s.views)
		}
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
		if table := s.builder().Alter(o.Table, a); !s.diags[before:].HasErrors() {
			o.Table = table.Stored()
		}
	}
	if !s.diags[before:].HasErrors() {
		s.catalog.Put(o, n.Temporary)
		clear(s.views)
	}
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
