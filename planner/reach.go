package planner

import (
	"slices"
	"strconv"
	"strings"

	"sluice/catalog"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
)

// The planner never has the value of a named secret. This file notes where a script names one and which hosts
// its tables lead to, so that whoever starts it can judge both.

// checkReferences reports the references in a statement that would not be resolved.
func (s *session) checkReferences(st syntax.Statement) {
	if !strings.Contains(st.Text, spec.ReferenceStart) {
		return
	}
	refuse := func(value *ast.String, where string) {
		if value != nil && strings.Contains(value.Value, spec.ReferenceStart) {
			s.diags.Add(diag.Errorf(diag.MisplacedSecret, value.Span, "a secret cannot be given in %s, which Flink shows to everyone", where).WithHint("put it in the table's WITH clause"))
		}
	}
	ast.Walk(st.Node, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.Options:
			options := optionMap(n)
			for _, o := range n.List {
				if err := spec.CheckReferences(options, o.Key.Value); err != nil {
					s.errorf(diag.MisplacedSecret, o.Value.Span, "option '%s': %v", o.Key.Value, err)
				}
			}
		case *ast.Hint:
			for _, o := range n.Options {
				refuse(o.Value, "a hint")
			}
		case *ast.Set:
			refuse(n.Value, "a setting")
		case *ast.Literal:
			if spec.References(n.Value) != nil {
				s.diags.Add(diag.Warnf(diag.MisplacedSecret, n.Span, "this is only text: a secret is resolved in a connector's option, and no query can read it"))
			}
		}
		return true
	})
}

// reach notes where options lead.
func (s *session) reach(options spec.Options, at diag.Span, idle bool) {
	if s.flink == nil && !namesSecrets(options) { // The embedded engine's hosts are judged as they are dialled.
		return
	}
	r := spec.ReachOf(options)
	r.Span, r.Idle = at, idle
	if r.Secrets != nil || !idle && (r.Hosts != nil || r.Unclear != "") {
		s.result.Reaches = append(s.result.Reaches, r)
	}
}

func namesSecrets(options spec.Options) bool {
	for _, value := range options {
		if strings.Contains(value, spec.ReferenceStart) {
			return true
		}
	}
	return false
}

// reachTable notes one use of a table, whose options have the hints applied.
func (s *session) reachTable(o *catalog.Object, options spec.Options, at diag.Span, hints []*ast.Option) {
	if options[spec.ConnectorName.Key] != spec.Given { // Its rows are data, whatever they look like.
		s.reach(options, at, false)
	}
	for _, hint := range hints {
		if value, set := options[hint.Key.Value]; set && value != hint.Value.Value && spec.Steers(hint.Key.Value, hint.Value.Value) { // Either of two may be the one that Flink takes.
			s.reach(withOptions(options, []*ast.Option{hint}), at, false)
		}
		if s.flink != nil {
			s.flink.hinted[[2]string{hint.Key.Value, hint.Value.Value}] = true
		}
	}
	if s.outside(o.ID) && o.Options[spec.ConnectorName.Key] == "" {
		s.doubtHints(hints)
	}
}

// doubtHints notes the hints on a table whose options only Flink knows, and may hold its catalog's secret.
func (s *session) doubtHints(hints []*ast.Option) {
	for _, hint := range hints {
		if s.flink != nil && spec.Steers(hint.Key.Value, hint.Value.Value) {
			s.loseTrack(hint.Span, redirected)
		}
	}
}

// reachDefinition notes an object that Flink gets. A catalog connects as soon as it is defined.
func (s *session) reachDefinition(o *catalog.Object, at diag.Span) {
	s.reach(o.Options, at, o.ID.Space != catalog.Catalogs)
}

// doubtDefinition notes DDL that would take options from, or keep them in, a catalog that Sluice cannot see into.
func (s *session) doubtDefinition(st syntax.Statement, o *catalog.Object, kept bool) {
	if n, ok := st.Node.(*ast.CreateTable); ok && n.Like != nil && s.outside(s.tableID(n.Like.Source)) {
		s.loseTrack(st.Span, "LIKE takes options from a catalog that Sluice cannot see into")
	}
	if o == nil {
		return
	}
	s.reachDefinition(o, st.Span)
	if kept && namesSecrets(o.Options) {
		s.loseTrack(st.Span, keptOutside)
	}
}

const (
	keptOutside = "the catalog would keep a secret where others can read it; make the table TEMPORARY"
	redirected  = "a hint here redirects a table that Sluice cannot see into"
)

func (s *session) loseTrack(at diag.Span, why string) {
	if s.flink.Doubt == nil {
		s.flink.Doubt = &plan.Doubt{Span: at, Why: why}
	}
}

// traceSecrets finds the slots in the statements for Flink. Where Flink may read them otherwise than Sluice
// has, every option in their text counts as used.
func (s *session) traceSecrets() {
	f := s.flink
	if i := slices.IndexFunc(s.diags, func(d diag.Diagnostic) bool { return d.Severity == diag.Error }); i >= 0 {
		s.loseTrack(s.diags[i].Span, "Sluice finds an error here")
	}
	for i := range f.Statements {
		st := &f.Statements[i]
		if dialect := st.Settings[settings.Dialect.Name]; dialect != "" && !strings.EqualFold(dialect, "default") {
			s.loseTrack(st.Span, "this statement is in another dialect")
		}
		if strings.Contains(st.Text, spec.ReferenceStart) || strings.Contains(st.Text, "/*+") {
			s.findSlots(st)
		}
	}
	for _, st := range f.Statements {
		if f.Doubt != nil || st.Kind == plan.Change {
			s.reach(optionsInText(st.Text), st.Span, false)
		}
	}
	f.Reaches = s.result.Reaches
}

func (s *session) findSlots(st *plan.Statement) {
	for _, parsed := range syntax.ParseVerbatim(st.Text) {
		if parsed.Broken {
			s.loseTrack(st.Span, "Sluice cannot read this statement")
			continue
		}
		ast.Walk(parsed.Node, func(node ast.Node) bool {
			switch n := node.(type) {
			case *ast.Options:
				for _, o := range n.List {
					if _, err := spec.Resolve(o.Key.Value, o.Value.Value, nil); err != nil || spec.References(o.Value.Value) == nil {
						continue
					}
					st.Slots = append(st.Slots, plan.Slot{Literal: o.Value.Span, Key: o.Key.Value, Value: o.Value.Value})
					if st.Kind != plan.Define {
						s.loseTrack(st.Span, keptOutside)
					}
				}
			case *ast.Hint:
				for _, o := range n.Options {
					if !s.flink.hinted[[2]string{o.Key.Value, o.Value.Value}] && spec.Steers(o.Key.Value, o.Value.Value) {
						s.loseTrack(st.Span, redirected)
					}
				}
			}
			return true
		})
	}
}

// optionsInText gathers each key = 'value' of a text that need not be valid. A key that is repeated is kept
// under a longer name, which ends as it does.
func optionsInText(text string) spec.Options {
	options := spec.Options{}
	tokens := codeTokens(text)
	for i := 3; i < len(tokens); i++ {
		if tokens[i-1].Key != "=" || tokens[i].Kind != syntax.String || !opensKey(tokens[i-3]) && tokens[i-3].Kind != syntax.String && tokens[i-3].Key != "." {
			continue
		}
		key := tokens[i-2].Value()
		value := tokens[i].Value()
		for first := i - 3; first >= 0 && tokens[first].Kind == syntax.String; first-- {
			key = tokens[first].Value() + key
		}
		for ; i+1 < len(tokens) && tokens[i+1].Kind == syntax.String; i++ {
			value += tokens[i+1].Value()
		}
		if _, repeated := options[key]; repeated {
			key = strconv.Itoa(i) + "." + key
		}
		options[key] = value
	}
	return options
}
