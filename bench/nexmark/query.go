package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sluice/bench/internal/race"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
	"sluice/planner"
)

//go:embed queries.sql
var text string

type query struct {
	name, sql   string
	definitions []string
	columns     []types.Field
	dir         string
	// grows says that the query's state grows with its input.
	grows bool
}

var titled = regexp.MustCompile(`(?s)-- (q\d+)(, growing)?:[^\n]*\n(.*?);\n`)

// queries gives those that -queries names, over the events in dir.
func queries(dir string) (all []query) {
	pattern := race.Must(regexp.Compile("^(" + *only + ")$"))
	head, _, _ := strings.Cut(strings.ReplaceAll(text, "${dir}", dir), ";\n\n")
	for _, m := range titled.FindAllStringSubmatch(text, -1) {
		if !pattern.MatchString(m[1]) {
			continue
		}
		result := race.Must(planner.Plan(planner.Request{SQL: head + ";" + m[3]}))
		if !result.Valid() {
			race.Check(fmt.Errorf("%s is refused: %v", m[1], result.Diagnostics))
		}
		all = append(all, query{
			name:        m[1],
			sql:         m[3],
			definitions: strings.Split(head, ";\n"),
			columns:     result.Outputs[0].Columns,
			dir:         dir,
			grows:       m[2] != "",
		})
	}
	if len(all) == 0 {
		race.Check(fmt.Errorf("-queries %q matches none of q0 to q22; write several as 'q1|q5'", *only))
	}
	return all
}

// job writes the query's rows to a sink that drops them, or for q10 to files.
func (q query) job(parallelism int, m mode) []string {
	var columns []string
	for _, c := range q.columns {
		columns = append(columns, ast.Backtick(c.Name)+" "+c.Type.WithNotNull(false).SQL())
	}
	sink := "WITH ('connector' = 'blackhole')"
	if q.name == "q10" {
		sink = fmt.Sprintf("PARTITIONED BY (dt, hm) WITH ('connector' = 'filesystem', 'path' = '%s/written', 'format' = 'csv')", q.dir)
	}
	return slices.Concat(m.settings(parallelism), q.definitions, []string{
		"CREATE TABLE sink (" + strings.Join(columns, ", ") + ") " + sink,
		"INSERT INTO sink " + q.sql,
	})
}

// digest counts the rows that the query leaves, and sums a hash of each.
func (q query) digest(m mode) []string {
	var texts []string
	for _, c := range q.columns {
		texts = append(texts, "COALESCE(CAST("+ast.Backtick(c.Name)+" AS STRING), 'NULL')")
	}
	sum := "SELECT COUNT(*), SUM(CAST(HASH_CODE(CONCAT_WS('|', " + strings.Join(texts, ", ") + ")) AS BIGINT)) FROM (" + q.sql + ")"
	return slices.Concat(m.settings(*cores), q.definitions, []string{sum})
}

// comparable is false for a query whose result depends on the wall clock.
func (q query) comparable() bool { return !strings.Contains(q.sql, "TABLE arrivals") }

// median measures -runs runs, each of which starts with no files written.
func (q query) median(run func() race.Cost) race.Cost {
	return race.Median(*runs, func() race.Cost {
		defer func() { race.Check(os.RemoveAll(filepath.Join(q.dir, "written"))) }()
		return run()
	})
}
