// Command reference writes the pages of docs/ that come from declarations in the code.
package main

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/settings"
	"sluice/planner"
	"sluice/server"
)

func main() {
	for name, text := range map[string]string{
		"openapi.json":  string(server.OpenAPI()),
		"functions.md":  functions(),
		"connectors.md": connectors(),
		"settings.md":   scriptSettings(),
	} {
		if err := os.WriteFile("docs/"+name, []byte(text), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

type page struct{ strings.Builder }

func newPage(title, introduction string) *page {
	p := &page{}
	p.paragraph("<!-- Written by scripts/generate.sh. -->\n# %s\n\n%s", title, introduction)
	return p
}

func (p *page) paragraph(format string, args ...any) {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
	fmt.Fprintf(p, format+"\n", args...)
}

func (p *page) table(headings ...string) {
	p.paragraph("| %s |\n%s|", strings.Join(headings, " | "), strings.Repeat("|---", len(headings)))
}

func (p *page) row(cells ...string) {
	for _, cell := range cells {
		p.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	p.WriteString("|\n")
}

func code(separator string, texts ...string) string {
	if len(texts) == 0 || texts[0] == "" {
		return ""
	}
	return "`" + strings.Join(texts, "`"+separator+"`") + "`"
}

func functions() string {
	p := newPage("Functions", "Every example runs as a test. [Differences from Flink](differences.md) lists the edge cases.")
	families := map[string][]*fn.Function{}
	for _, f := range fn.All() {
		families[f.Family] = append(families[f.Family], f)
	}
	for _, family := range slices.Sorted(maps.Keys(families)) {
		p.paragraph("## %s", family)
		p.table("Syntax", "Meaning", "Example")
		for _, f := range families[family] {
			var examples []string
			for _, e := range f.Examples {
				examples = append(examples, code("", e.SQL)+" → "+code("", e.Want))
			}
			doc := f.Doc
			if len(f.Aliases) > 0 {
				doc += " Also " + code(", ", f.Aliases...) + "."
			}
			p.row(code("<br>", strings.Split(f.Syntax, "\n")...), doc, strings.Join(examples, "<br>"))
		}
	}
	p.paragraph("## Missing against Flink\n\nCalls of these, and of user-defined functions, "+
		"are `unverified` and do not run on the embedded engine: %s.", code(", ", planner.FlinkOnlyFunctions()...))
	return p.String()
}

func connectors() string {
	p := newPage("Connectors and formats",
		"Validation checks every option below. In a key, `#` stands for a column and a final `*` for any suffix.")
	var flinkOnly []string
	for _, c := range spec.Connectors() {
		p.paragraph("## Connector `%s`\n\n%s Use: %s.", c.Name, c.Doc, strings.Join(c.Roles.Names(), ", "))
		p.options(c.Options, c.Metadata)
		if !c.Embedded {
			flinkOnly = append(flinkOnly, c.Name)
		}
	}
	for _, f := range spec.Formats() {
		p.paragraph("## Format `%s`\n\n%s Its keys follow the format's name and a dot.", f.Name, f.Doc)
		p.options(f.Options, f.Metadata)
	}
	connectors, formats := spec.Unmodelled()
	p.paragraph("## Missing against Flink\n\nValidated, but not run by the embedded engine: %s, and the options marked \"Flink only\".",
		code(", ", flinkOnly...))
	p.paragraph("Recognised, with their options left `unverified`: the connectors %s; the formats %s.", code(", ", connectors...),
		code(", ", formats...))
	return p.String()
}

func (p *page) options(options []spec.Option, metadata []spec.Metadata) {
	if len(options) > 0 {
		p.table("Option", "Type", "Default", "Meaning")
	}
	for _, o := range options {
		doc := o.Doc
		for _, note := range []struct {
			applies bool
			text    string
		}{
			{o.Required, " Required."},
			{o.Secret, " Masked."},
			{o.Deprecated, " Deprecated."},
			{o.FlinkOnly, " Flink only."},
			{spec.EmbeddedOnly(spec.Options{o.Key: ""}) != nil, " Embedded engine only."},
			{o.NoEffect, " No effect on the embedded engine."},
		} {
			if note.applies {
				doc += note.text
			}
		}
		p.row(code("", o.Key), cmp.Or(code(", ", o.Values...), o.Type), code("", o.Default), doc)
	}
	if len(metadata) > 0 {
		p.table("Metadata", "Type", "Writable", "Meaning")
	}
	for _, m := range metadata {
		p.row(code("", m.Key), code("", m.Type.String()), map[bool]string{true: "yes"}[m.Writable], m.Doc)
	}
}

func scriptSettings() string {
	p := newPage("Settings in scripts",
		"`SET 'key' = 'value'` checks the values of these keys, which Sluice reads. "+
			"Flink's other keys are accepted, and have no effect on the embedded engine.")
	p.table("Key", "Type", "Default", "Meaning")
	for _, name := range settings.Names() {
		if s := settings.Lookup(name); s.Honoured {
			p.row(code("", name), cmp.Or(code(", ", s.Choices...), s.Type), code("", s.Default), s.Doc)
		}
	}
	return p.String()
}
