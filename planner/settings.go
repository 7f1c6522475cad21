package planner

import (
	"maps"
	"strings"

	"sluice/catalog"
	"sluice/internal/base/suggest"
	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax/ast"
)

func (s *session) use(n *ast.Use) {
	clear(s.views) // One may call CURRENT_DATABASE().
	if !n.Catalog {
		id := s.databaseID(n.Name)
		found := s.find(id, n.Name)
		if found != nil || s.catalog.External(id) || s.broken[id] {
			s.database = id
		}
		return
	}
	id := catalog.CatalogID(n.Name.String())
	o := s.find(id, n.Name)
	switch {
	case id == s.database.Parent():
	case id == s.home().Parent():
		s.database = s.home()
	case o != nil:
		s.database = firstDatabase(o)
	case s.broken[id]:
		s.database = catalog.DatabaseID(id.Catalog, "default")
	}
}

func (s *session) set(n *ast.Set) {
	if n.Key == nil {
		s.staticPairs(n.Span, "set", "key", "value", mask.Options(s.settings))
		return
	}
	key := n.Key.Value
	if info := settings.Lookup(key); info == nil {
		// Flink takes any key, so only a near miss is worth a word.
		if near, ok := suggest.Closest(key, settings.Names()); ok {
			s.diags.Add(diag.Warnf(diag.UnknownSetting, n.Key.Span, "'%s' is not a setting that Sluice knows", key).
				WithHint("did you mean '%s'?", near).
				WithFix(n.Key.Span, ast.QuoteString(near)))
		}
	} else if err := info.Check(n.Value.Value); err != nil {
		s.errorf(diag.InvalidSetting, n.Value.Span, "'%s' cannot be '%s': %v", key, n.Value.Value, err)
		return
	}
	if key == settings.Dialect.Name && !strings.EqualFold(n.Value.Value, "default") {
		s.unverified(n.Value.Span, "statements are checked in the default dialect, not in this one")
	}
	s.settings = s.settings.With(key, n.Value.Value)
	clear(s.views)
}

func (s *session) reset(n *ast.Reset) {
	s.settings = maps.Clone(s.settings)
	if n.Key == nil {
		clear(s.settings)
	} else {
		delete(s.settings, n.Key.Value)
	}
	clear(s.views)
}
