package bind

import (
	"slices"
	"strings"

	"sluice/internal/base/suggest"
	"sluice/internal/base/units"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax/ast"
)

// OptionHints gives the options of the OPTIONS hints on a table.
func OptionHints(env Env, hints []*ast.Hint) []*ast.Option {
	return (&binder{Env: env}).optionHints(hints)
}

func (b *binder) optionHints(hints []*ast.Hint) (options []*ast.Option) {
	for _, h := range hints {
		switch {
		case !strings.EqualFold(h.Name.Name, "OPTIONS"):
			b.misplacedHint(h)
		case !settings.OptionHints.Get(b.Settings):
			b.errorf(diag.InvalidTableHint, h.Span, "OPTIONS hints are turned off by '%s'", settings.OptionHints.Name)
		case h.Options == nil:
			b.errorf(diag.InvalidTableHint, h.Span, "an OPTIONS hint is written OPTIONS('key' = 'value', ...)")
		default:
			options = append(options, h.Options...)
		}
	}
	return options
}

var hintNames = []string{"OPTIONS", "BROADCAST", "SHUFFLE_HASH", "SHUFFLE_MERGE", "NEST_LOOP", "MULTI_JOIN", "LOOKUP", "STATE_TTL"}

// misplacedHint reports a hint that means nothing where it stands. Flink refuses one that it does not know.
func (b *binder) misplacedHint(h *ast.Hint) {
	name := strings.ToUpper(h.Name.Name)
	if slices.Contains(hintNames, name) {
		b.Diags.Add(diag.Warnf(diag.NoEffect, h.Name.Span, "Flink ignores the hint %s here", name))
		return
	}
	d := diag.Errorf(diag.InvalidQueryHint, h.Name.Span, "unknown hint %s", name).WithHint("Flink has %s", strings.Join(hintNames, ", "))
	if near, ok := suggest.Closest(name, hintNames); ok {
		d = d.WithHint("did you mean %s?", near).WithFix(h.Name.Span, near)
	}
	b.Diags.Add(d)
}

// checkHints checks that the hints after SELECT name tables of its FROM clause.
func (b *binder) checkHints(hints []*ast.Hint, in *scope) {
	for _, h := range hints {
		var tables []*ast.String
		switch name := strings.ToUpper(h.Name.Name); name {
		case "BROADCAST", "SHUFFLE_HASH", "SHUFFLE_MERGE", "NEST_LOOP", "MULTI_JOIN":
			tables = h.Args
		case "LOOKUP":
			if i := slices.IndexFunc(h.Options, func(o *ast.Option) bool { return o.Key.Value == "table" }); i >= 0 {
				tables = append(tables, h.Options[i].Value)
			} else {
				b.errorf(diag.InvalidQueryHint, h.Span, "a LOOKUP hint needs the option 'table'")
			}
		case "STATE_TTL":
			for _, o := range h.Options {
				if _, err := units.ParseDuration(o.Value.Value); err != nil {
					b.errorf(diag.InvalidQueryHint, o.Value.Span, "STATE_TTL: %v", err)
				}
				tables = append(tables, o.Key)
			}
		default:
			b.misplacedHint(h)
		}
		for _, t := range tables {
			if len(in.tables) > 0 && !in.answersTo(t.Value) && (len(in.tables) > 1 || h.Options != nil) {
				b.errorf(diag.InvalidQueryHint, t.Span,
					"the hint %s names %q, which is not a table or an alias in FROM", h.Name.Name, t.Value)
			}
		}
	}
}

func (s *scope) answersTo(name string) bool {
	return slices.ContainsFunc(s.tables, func(t table) bool {
		return t.name == name || strings.HasSuffix("."+strings.Join(t.path, "."), "."+name)
	})
}

// stateTTL gives what a STATE_TTL hint says of each input that is a single table, or nil.
func stateTTL(hints []*ast.Hint, inputs ...*scope) (ttl []int64) {
	for _, h := range hints {
		for _, o := range h.Options {
			for i, in := range inputs {
				if strings.EqualFold(h.Name.Name, "STATE_TTL") && len(in.tables) == 1 && in.answersTo(o.Key.Value) {
					if ttl == nil {
						ttl = slices.Repeat([]int64{-1}, len(inputs))
					}
					length, _ := units.ParseDuration(o.Value.Value)
					ttl[i] = length.Milliseconds()
				}
			}
		}
	}
	return ttl
}
