package flinksql

import (
	"slices"
	"strconv"
	"strings"

	"sluice/catalog"
	"sluice/internal/connector/spec"
	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
)

// A named secret is filled into its slot when the job is submitted, provided that it goes only to hosts
// that it is meant for. This file finds the slots, and records a doubt wherever Sluice cannot tell where
// Flink would send a secret.

const (
	keptOutside = "the catalog would keep a secret where others can read it; make the table TEMPORARY"
	redirected  = "a hint here redirects a table that Sluice cannot see into"
)

type option struct{ key, value string }

func optionOf(n *ast.Option) option { return option{key: n.Key.Value, value: n.Value.Value} }

func (o option) affectsAddress() bool { return spec.AffectsAddress(o.key, o.value) }

// doubt keeps the first reason for which the script's hosts are not certain.
func (w *Writer) doubt(at diag.Span, why string) {
	if w.script.Doubt == nil {
		w.script.Doubt = &plan.Doubt{Span: at, Why: why}
	}
}

// NoteHints records hints whose effect on their table's hosts the planner has accounted for.
func (w *Writer) NoteHints(hints []*ast.Option) {
	if w == nil {
		return
	}
	for _, hint := range hints {
		w.checkedHints[optionOf(hint)] = true
	}
}

// NoteUncheckedHints records hints on a table whose options only Flink knows. Those may hold a secret.
func (w *Writer) NoteUncheckedHints(hints []*ast.Option) {
	if w == nil {
		return
	}
	for _, hint := range hints {
		if optionOf(hint).affectsAddress() {
			w.doubt(hint.Span, redirected)
		}
	}
}

// reachDefinition notes an object that Flink gets. Only a catalog connects as soon as it is defined.
func (w *Writer) reachDefinition(o *catalog.Object, at diag.Span) {
	idle := o.ID.Space != catalog.Catalogs
	w.planner.Reach(o.Options, at, idle)
}

// traceDefinition notes DDL that leaves the object o, which may be nil. An external catalog may store it.
func (w *Writer) traceDefinition(st syntax.Statement, o *catalog.Object, storedOutside bool) {
	if n, ok := st.Node.(*ast.CreateTable); ok && n.Like != nil && w.catalog.External(w.tableID(n.Like.Source)) {
		w.doubt(st.Span, "LIKE takes options from a catalog that Sluice cannot see into")
	}
	if o == nil {
		return
	}
	w.reachDefinition(o, st.Span)
	if storedOutside && mask.HasReferences(o.Options) {
		w.doubt(st.Span, keptOutside)
	}
}

// traceSecrets finds the slots of all statements. Where Flink may read a statement otherwise than Sluice
// has, every option in its text counts as used.
func (w *Writer) traceSecrets(diags diag.List) {
	if i := slices.IndexFunc(diags, func(d diag.Diagnostic) bool { return d.Severity == diag.Error }); i >= 0 {
		w.doubt(diags[i].Span, "Sluice finds an error here")
	}
	for i := range w.script.Statements {
		st := &w.script.Statements[i]
		if dialect := st.Settings[settings.Dialect.Name]; dialect != "" && !strings.EqualFold(dialect, "default") {
			w.doubt(st.Span, "this statement is in another dialect")
		}
		if strings.Contains(st.Text, mask.ReferenceStart) || strings.Contains(st.Text, "/*+") {
			w.findSlots(st)
		}
	}
	for _, st := range w.script.Statements {
		if w.script.Doubt != nil || st.Kind == plan.Change {
			w.planner.Reach(optionsInText(st.Text), st.Span, false)
		}
	}
}

// findSlots parses the very text that Flink gets, so that no secret is filled in anywhere else.
func (w *Writer) findSlots(st *plan.Statement) {
	for _, parsed := range syntax.ParseVerbatim(st.Text) {
		if parsed.Broken {
			w.doubt(st.Span, "Sluice cannot read this statement")
			continue
		}
		ast.Walk(parsed.Node, func(node ast.Node) bool {
			switch n := node.(type) {
			case *ast.Options:
				w.addSlots(st, n)
			case *ast.Hint:
				for _, o := range n.Options {
					if hint := optionOf(o); !w.checkedHints[hint] && hint.affectsAddress() {
						w.doubt(st.Span, redirected)
					}
				}
			}
			return true
		})
	}
}

func (w *Writer) addSlots(st *plan.Statement, options *ast.Options) {
	for _, o := range options.List {
		key, value := o.Key.Value, o.Value.Value
		if _, err := mask.Resolve(key, value, nil); err != nil || mask.References(value) == nil {
			continue
		}
		st.Slots = append(st.Slots, plan.Slot{Literal: o.Value.Span, Key: key, Value: value})
		if st.Kind != plan.Define {
			w.doubt(st.Span, keptOutside)
		}
	}
}

// optionsInText gathers each key = 'value' of a text that need not be valid. A key that is repeated is kept
// under a longer name, which ends as it does.
func optionsInText(text string) spec.Options {
	options := spec.Options{}
	tokens := syntax.CodeTokens(text)
	for i := 3; i < len(tokens); i++ {
		beforeKey := tokens[i-3]
		isKey := beforeKey.PrecedesOption() || beforeKey.Kind == syntax.String || beforeKey.Key == "."
		if !isKey || tokens[i-1].Key != "=" || tokens[i].Kind != syntax.String {
			continue
		}

		// Adjacent literals are one.
		key := tokens[i-2].Value()
		for first := i - 3; first >= 0 && tokens[first].Kind == syntax.String; first-- {
			key = tokens[first].Value() + key
		}
		value := tokens[i].Value()
		for i+1 < len(tokens) && tokens[i+1].Kind == syntax.String {
			i++
			value += tokens[i].Value()
		}

		if _, repeated := options[key]; repeated {
			key = strconv.Itoa(i) + "." + key
		}
		options[key] = value
	}
	return options
}
