package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"
)

type column struct {
	name string
	kind kind
}

func ofKind(columns []column, kinds ...kind) []column {
	return slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return !slices.Contains(kinds, c.kind) })
}

func names(columns []column) string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = c.name
	}
	return strings.Join(list, ", ")
}

// relation is a table or a view. Each has the key columns k and n, of few values.
type relation struct {
	name    string
	columns []column
	// timed says that it has the event time ts, which is not among its columns.
	timed, updating bool
	// ordered says that the order of its changes is defined, so that they can be compared one by one.
	ordered bool
	// final says that no operator may read it.
	final bool
}

// query is a generated script with its data.
type query struct {
	seed  uint64
	batch bool
	// views each read the ones before, and the result is selected from the last.
	views    []view
	selected []expression
	// data holds the lines of each table's file.
	data map[string][]string
	// uses names its operators and families of functions, and stateful counts the operators with state.
	uses     map[string]bool
	stateful int
}

type view struct {
	relation
	sql string
}

type generator struct {
	*rand.Rand
	query
	// oneInput says that no operator waits for two inputs, so that it is certain which rows are late.
	oneInput bool
}

func pick[T any](g *generator, list []T) T { return list[g.IntN(len(list))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

var tableColumns = []column{
	{"k", text},
	{"n", integer},
	{"id", integer},
	{"big", long},
	{"price", fixed},
	{"ratio", double},
	{"s", text},
	{"flag", boolean},
	{"born", timestamp},
	{"tags", array},
}

const (
	plainColumns = "k STRING, n INT, id INT, big BIGINT, price DECIMAL(8, 2), ratio DOUBLE, " +
		"s STRING, flag BOOLEAN, born TIMESTAMP(3), tags ARRAY<INT>, ts TIMESTAMP(3)"
	watermark = ", WATERMARK FOR ts AS ts - INTERVAL '3' SECOND"
	// changes is the table that holds a changelog.
	changes = "c"
)

func (g *generator) table(name string) relation {
	g.data[name] = nil
	return relation{name: name, columns: tableColumns, timed: name != changes, updating: name == changes, ordered: true}
}

func generate(seed uint64) query {
	g := &generator{
		Rand:     rand.New(rand.NewPCG(seed, 0)),
		oneInput: true,
		query:    query{seed: seed, data: map[string][]string{}, uses: map[string]bool{}},
	}
	source := "a"
	g.batch = g.chance(15)
	if g.batch {
		g.uses["batch mode"] = true
	} else if g.chance(10) {
		source = changes
		g.uses["changelog source"] = true
	}
	r := g.table(source)
	r = g.add(r, "SELECT * FROM "+r.name)
	for want := pick(g, []int{0, 1, 1, 1, 2, 2, 2, 2, 2, 3}); g.stateful < want && !r.final; {
		if g.chance(30) {
			r = g.apply(r, statelessOperators)
		}
		r = g.apply(r, statefulOperators)
		g.stateful++
	}
	for _, c := range r.columns {
		if g.stateful > 0 && (len(r.columns) < 7 || g.chance(50)) {
			g.selected = append(g.selected, expression{sql: c.name})
		}
	}
	expressions := 2
	if g.stateful == 0 {
		expressions = 6
	}
	for range expressions {
		g.selected = append(g.selected, g.expression(pick(g, []kind("iildfssbtDa?")), r.columns, 2+g.IntN(2)))
	}
	for _, name := range slices.Sorted(maps.Keys(g.data)) {
		g.data[name] = g.rows(name == changes)
	}
	return g.query
}

// add makes a query the next view.
func (g *generator) add(r relation, sql string) relation {
	r.name = fmt.Sprintf("v%d", len(g.views))
	g.views = append(g.views, view{r, sql})
	return r
}

// rows makes a table's file. Times are whole seconds, so that each watermark follows its row at once in both engines.
func (g *generator) rows(changelog bool) (lines []string) {
	spell := func(t time.Time) string { return t.Format("2006-01-02 15:04:05.000") }
	now := time.Date(2024, 3, 1, 9, 59, 50, 0, time.UTC)
	live := []map[string]any{}
	for id := range 12 + g.IntN(14) {
		now = now.Add(time.Duration(pick(g, []int{0, 1, 1, 2, 2, 3, 7})) * time.Second)
		behind := g.IntN(3)
		if g.oneInput && g.chance(12) {
			behind = 3 + g.IntN(10)
		}
		row := map[string]any{
			"k":     pick(g, []string{"a", "a", "b", "b", "c"}),
			"n":     g.IntN(5),
			"big":   pick(g, []int64{0, 1, -7, 42, 5_000_000_000}),
			"price": float64(g.IntN(4000)-800) / 100,
			"ratio": float64(g.IntN(64)-16) / 8,
			"s":     pick(g, []string{"", "a", "ab", "a,b,c", " Hello World ", "12", "3.5", "true", "día", "B"}),
			"flag":  g.chance(50),
			"born":  spell(time.UnixMilli(1_600_000_000_000 + g.Int64N(200_000_000_000)).UTC()),
			"tags":  pick(g, [][]any{{}, {1}, {2, 2}, {3, 1, 2}, {nil, 4}}),
		}
		for _, c := range tableColumns {
			if g.chance(9) {
				row[c.name] = nil
			}
		}
		row["id"] = id
		row["ts"] = spell(now.Add(-time.Duration(behind) * time.Second))
		var record any = row
		if changelog {
			record = g.change(&live, row)
		}
		line, _ := json.Marshal(record) // It is plain data.
		lines = append(lines, string(line))
	}
	return lines
}

// change inserts a row, or replaces or deletes one of those that are live.
func (g *generator) change(live *[]map[string]any, row map[string]any) map[string]any {
	if len(*live) < 3 || g.chance(50) {
		*live = append(*live, row)
		return map[string]any{"op": "c", "after": row}
	}
	at := g.IntN(len(*live))
	before := (*live)[at]
	if g.chance(35) {
		*live = slices.Delete(*live, at, at+1)
		return map[string]any{"op": "d", "before": before}
	}
	row["id"] = before["id"]
	(*live)[at] = row
	return map[string]any{"op": "u", "before": before, "after": row}
}

// mode says what of the answers must agree.
func (q query) mode() string {
	if q.views[len(q.views)-1].ordered && !q.batch {
		return "changelog"
	}
	return "table"
}

// statements spells the query over files whose names start with prefix.
func (q query) statements(prefix string) (list []string) {
	if q.batch {
		list = append(list, "SET 'execution.runtime-mode' = 'batch'")
	}
	for _, name := range slices.Sorted(maps.Keys(q.data)) {
		columns := plainColumns + watermark
		format := "json"
		if name == changes {
			columns, format = plainColumns, "debezium-json"
		}
		options := fmt.Sprintf("'connector' = 'filesystem', 'path' = '%s%s.json', 'format' = '%s'", prefix, name, format)
		list = append(list, fmt.Sprintf("CREATE TABLE %s (%s) WITH (%s)", name, columns, options))
	}
	// They are not CREATE VIEW, since Flink prints a view's query and often cannot read that back.
	views := make([]string, len(q.views))
	for i, v := range q.views {
		views[i] = v.name + " AS (" + v.sql + ")"
	}
	items := make([]string, len(q.selected))
	for i, e := range q.selected {
		items[i] = fmt.Sprintf("%s AS r%d", e.sql, i)
	}
	last := q.views[len(q.views)-1]
	return append(list, "WITH "+strings.Join(views, ",\n")+"\nSELECT "+strings.Join(items, ", ")+" FROM "+last.name)
}

func (q query) writeData(prefix string) error {
	for name, lines := range q.data {
		content := strings.Join(append(slices.Clip(lines), ""), "\n")
		if err := os.WriteFile(prefix+name+".json", []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}
