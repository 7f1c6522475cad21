package api

import (
	"fmt"
	"maps"

	"sluice/internal/sql/diag"
)

// Script is SQL with what its meaning depends on.
type Script struct {
	SQL       string            `json:"sql" doc:"A SQL script, or the JSON of a sync job."`
	Variables map[string]string `json:"variables,omitempty" doc:"The value of each ${name}."`
	Config    map[string]string `json:"config,omitempty" doc:"Flink configuration, in force until the script's own SET changes it."`
	Jars      []string          `json:"jars,omitempty" doc:"Jars of the library to put on the class path, each as NAME or NAME@VERSION."`
	Tables    []string          `json:"tables,omitempty" doc:"The ids of saved tables, which the script can then name without their databases."`
}

// Text is a script on its own.
type Text struct {
	SQL string `json:"sql"`
}

// TableRef names a table, saved or not.
type TableRef struct {
	Table     string            `json:"table" audit:"true" doc:"Its name, or the id of a saved one."`
	SQL       string            `json:"sql,omitempty" doc:"A script that defines it, if it is not saved."`
	Variables map[string]string `json:"variables,omitempty"`
}

// Rejection is the error for a script that is invalid, or cannot be used in the way that was asked.
type Rejection struct{ Diagnostics []diag.Located }

func (r *Rejection) Error() string {
	for _, d := range r.Diagnostics {
		if d.Severity != diag.Error {
			continue
		}
		return fmt.Sprintf("line %d, column %d: %s", d.Line, d.Column, d.Message)
	}
	return "the script is invalid"
}

// Overlay returns a new map with the variables or settings of base, and those of top in their place.
func Overlay(base, top map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, base)
	maps.Copy(all, top)
	return all
}
