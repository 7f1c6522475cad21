package tables

import (
	"context"

	"sluice/internal/connector"
	"sluice/internal/connector/spec"
	"sluice/sqlgateway/api"
)

// Connectors is what a table's WITH clause may say.
type Connectors struct {
	Connectors      []ConnectorSpec        `json:"connectors"`
	Formats         []FormatSpec           `json:"formats"`
	OtherConnectors []string               `json:"otherConnectors" doc:"Those that exist for Flink, and whose options Sluice does not check."`
	OtherFormats    []string               `json:"otherFormats"`
	Imports         []connector.ImportForm `json:"imports" doc:"The ways to import tables, each with the options that it asks for."`
	Starter         map[string]string      `json:"starter" doc:"The options with which a form begins a new table."`
}

// ConnectorSpec is a connector with its options.
type ConnectorSpec struct {
	Name     string       `json:"name"`
	Doc      string       `json:"doc"`
	Roles    []string     `json:"roles" doc:"Any of source, lookup and sink."`
	Embedded bool         `json:"embedded" doc:"Whether the embedded engine has it."`
	Options  []OptionSpec `json:"options"`
}

// FormatSpec is a format with its options.
type FormatSpec struct {
	Name    string       `json:"name"`
	Doc     string       `json:"doc"`
	Options []OptionSpec `json:"options" doc:"Under 'value.format' = 'csv', their keys get the prefix value.csv."`
}

// OptionSpec is one key of a WITH clause.
type OptionSpec struct {
	Key       string   `json:"key" doc:"# stands for a column, and a final * for any suffix."`
	Doc       string   `json:"doc"`
	Type      string   `json:"type" doc:"Such as string, boolean, int, duration, enum or format."`
	Values    []string `json:"values,omitempty"`
	Default   string   `json:"default,omitempty"`
	Required  bool     `json:"required,omitempty"`
	Secret    bool     `json:"secret,omitempty"`
	Roles     []string `json:"roles,omitempty" doc:"The uses on which it has an effect; absent for all."`
	FlinkOnly bool     `json:"flinkOnly,omitempty" doc:"The embedded engine cannot use a table that has it."`
}

// ListConnectors lists the connectors and the formats, without their deprecated options.
func ListConnectors(context.Context, api.Caller, struct{}) (*Connectors, error) {
	all := &Connectors{Imports: connector.ImportForms()}
	for _, c := range spec.Connectors() {
		if c.Starter != nil {
			all.Starter = c.Starter
		}
		all.Connectors = append(all.Connectors, ConnectorSpec{
			Name:     c.Name,
			Doc:      c.Doc,
			Roles:    c.Roles.Names(),
			Embedded: c.Embedded,
			Options:  optionSpecs(c.Options),
		})
	}
	for _, f := range spec.Formats() {
		all.Formats = append(all.Formats, FormatSpec{Name: f.Name, Doc: f.Doc, Options: optionSpecs(f.Options)})
	}
	all.OtherConnectors, all.OtherFormats = spec.Unmodelled()
	return all, nil
}

func optionSpecs(options []spec.Option) []OptionSpec {
	list := []OptionSpec{}
	for _, o := range options {
		if o.Deprecated {
			continue
		}
		list = append(list, OptionSpec{
			Key:       o.Key,
			Doc:       o.Doc,
			Type:      o.Type,
			Values:    o.Values,
			Default:   o.Default,
			Required:  o.Required,
			Secret:    o.Secret,
			Roles:     o.Roles.Names(),
			FlinkOnly: o.FlinkOnly,
		})
	}
	return list
}
