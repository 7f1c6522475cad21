package main

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sluice/internal/syntax/ast"
	"sluice/internal/types"
	"sluice/planner"
)

//go:embed queries.sql
var text string

type query struct {
	name, sql   string
	definitions []string
	columns     []types.Field
	dir         string
}

var titled = regexp.MustCompile(`(?s)-- (q\d+):[^\n]*\n(.*?);\n`)

func queries(dir string) (all []query) {
	head, _, _ := strings.Cut(strings.ReplaceAll(text, "${dir}", dir), ";\n\n")
	for _, m := range titled.FindAllStringSubmatch(text, -1) {
		result := must(planner.Plan(planner.Request{SQL: head + ";" + m[2]}))
		if !result.Valid() {
			check(fmt.Errorf("%s is refused: %v", m[1], result.Diagnostics))
		}
		all = append(all, query{m[1], m[2], strings.Split(head, ";\n"), result.Outputs[0].Columns, dir})
	}
	return all
}

// job writes the query's rows to a sink that drops them, or for q10 to files.
func (q query) job(settings ...string) []string {
	var columns []string
	for _, c := range q.columns {
		columns = append(columns, ast.Backtick(c.Name)+" "+c.Type.WithNotNull(false).SQL())
	}
	sink := "WITH ('connector' = 'blackhole')"
	if q.name == "q10" {
		sink = fmt.Sprintf("PARTITIONED BY (dt, hm) WITH ('connector' = 'filesystem', 'path' = '%s/written', 'format' = 'csv')", q.dir)
	}
	return slices.Concat(settings, q.definitions, []string{"CREATE TABLE sink (" + strings.Join(columns, ", ") + ") " + sink, "INSERT INTO sink " + q.sql})
}

// digest counts the rows that the query leaves, and sums a hash of each.
func (q query) digest(settings ...string) []string {
	var texts []string
	for _, c := range q.columns {
		texts = append(texts, "CAST("+ast.Backtick(c.Name)+" AS STRING)")
	}
	sum := "SELECT COUNT(*), SUM(CAST(HASH_CODE(CONCAT_WS('|', " + strings.Join(texts, ", ") + ")) AS BIGINT)) FROM (" + q.sql + ")"
	return slices.Concat(settings, q.definitions, []string{sum})
}

// comparable is false for a query whose result depends on the wall clock.
func (q query) comparable() bool { return !strings.Contains(q.sql, "TABLE arrivals") }
