package connector

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/types"
)

// Importer finds tables in an outside system.
type Importer struct {
	// Forms are the ways to ask, from which the console draws its import page.
	Forms []ImportForm
	// Accepts reports whether options which name no connector are meant for this one.
	Accepts func(spec.Options) bool
	// Needs says in a message what Accepts looks for, such as "a topic". It is empty if that is the connector's name.
	Needs    string
	Discover func(context.Context, ImportRequest, Env) ([]*Definition, error)
}

// ImportForm is one way to import tables.
type ImportForm struct {
	ID        string        `json:"id"`
	Connector string        `json:"connector"`
	Title     string        `json:"title"`
	Hint      string        `json:"hint" doc:"What the import finds."`
	Fields    []ImportField `json:"fields"`
	DDL       bool          `json:"ddl,omitempty" doc:"It reads pasted CREATE TABLE statements, and asks no server."`
	Named     bool          `json:"named,omitempty" doc:"It finds one table, whose name may be given."`
}

// ImportField is an option that a form asks for.
type ImportField struct {
	Key         string `json:"key"`
	Label       string `json:"label"`
	Placeholder string `json:"placeholder,omitempty"`
	Required    bool   `json:"required,omitempty"`
	Secret      bool   `json:"secret,omitempty"`
}

// ImportRequest says where to look for tables.
type ImportRequest struct {
	// Options lead to the system, and every table that is found gets them.
	Options spec.Options
	// Names are the tables to take, by default all. For a Named form, the first is the name to give.
	Names []string
	// DDL, if there is any, is the system's own, and is read instead of asking a server.
	DDL string
}

// Definition is a table that was found.
type Definition struct {
	Name       string
	Comment    string
	Columns    []Column
	PrimaryKey []string
	Options    spec.Options
	// Warnings say what is doubtful in it.
	Warnings []string
}

// Column is a physical column of a Definition.
type Column struct {
	Name    string
	Type    types.Type
	Comment string
}

// NewDefinition starts a definition whose options are the defaults, overridden by those of the request.
func NewDefinition(name string, defaults, options spec.Options) *Definition {
	merged := spec.Options{}
	maps.Copy(merged, defaults)
	maps.Copy(merged, options)
	return &Definition{Name: name, Options: merged}
}

// Warnf adds a warning that names the table.
func (d *Definition) Warnf(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf("table %q: %s", d.Name, fmt.Sprintf(format, args...)))
}

// Import finds tables with the connector that accepts the request's options. One that they name is asked first.
func Import(ctx context.Context, request ImportRequest, env Env) ([]*Definition, error) {
	chosen := named(spec.ConnectorName.Get(request.Options))
	for _, c := range slices.Concat([]Connector{chosen}, registered) {
		if c.Importer != nil && c.Importer.Accepts(request.Options) {
			return c.Importer.Discover(ctx, request, env)
		}
	}

	var needs []string
	for _, c := range importers() {
		if c.Importer.Needs != "" {
			needs = append(needs, c.Importer.Needs)
		}
	}
	return nil, fmt.Errorf("the options must have %s", strings.Join(needs, ", or "))
}

// ImportForms lists every way to import tables.
func ImportForms() (forms []ImportForm) {
	for _, c := range importers() {
		for _, form := range c.Importer.Forms {
			form.Connector = c.Spec.Name
			forms = append(forms, form)
		}
	}
	return forms
}

// importers lists the connectors that have an Importer, by name.
func importers() []Connector {
	found := slices.DeleteFunc(slices.Clone(registered), func(c Connector) bool { return c.Importer == nil })
	slices.SortFunc(found, func(a, b Connector) int { return cmp.Compare(a.Spec.Name, b.Spec.Name) })
	return found
}
