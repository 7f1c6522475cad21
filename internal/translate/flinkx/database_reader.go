package flinkx

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/sql/diag"
)

func (t *translator) databaseReader(dialect *jdbcspec.Dialect, in *input, parameter *value) {
	query := parameter.get("customSql")
	places := t.places(parameter, query.given())
	t.locate(&in.table, dialect, parameter, places[0].connection, places[0].table)
	if query.given() {
		in.set(jdbcspec.Query.Key, t.checkedQuery(dialect, query), query)
	}
	where := parameter.get("where")
	condition := t.checkedCondition(dialect, where)

	listed, _ := t.storedColumns(&in.table, parameter, true, true)
	t.readColumns(in, parameter.get("column"), listed)
	if condition != nil && t.Flink {
		in.filter = portable(condition, in.columns)
	}
	if condition != nil && in.filter == "" {
		in.set(jdbcspec.Where.Key, where.text, where)
	}
	t.split(in, parameter, listed)
	t.increment(in, parameter, listed)
	t.order(in, parameter, listed)

	for _, p := range places[1:] {
		more := table{at: in.at, options: slices.Clone(in.options)}
		t.locate(&more, dialect, parameter, p.connection, p.table)
		if jdbcspec.Increment.IsSet(more.optionMap()) {
			t.bad(p.table, "an incremental read has one location, and so one table").Hint = "make a job for each table"
		}
		if parameter.get("column").isStar() {
			t.checkSameColumns(&more, parameter, listed, p.table)
		}
		in.more = append(in.more, more)
	}
}

// place is one of the tables that a reader names.
type place struct{ connection, table *value }

// places lists every table of every connection. There is always one, which may be absent.
func (t *translator) places(parameter *value, hasQuery bool) (all []place) {
	connections := t.list(t.require(parameter.get("connection")))
	if len(connections) == 0 {
		connections = []*value{t.first(parameter.get("connection"), "connection")}
	}
	for _, connection := range connections {
		connection = t.object(connection)
		named := connection.get("table")
		tables := t.list(named)
		switch {
		case len(tables) == 0 && hasQuery:
			tables = []*value{{parent: named, key: "[0]", span: named.span}}
		case len(tables) == 0 || hasQuery: // A query is read once for each connection.
			tables = []*value{t.first(named, "table")}
		}
		for _, table := range tables {
			if !table.given() && !hasQuery && len(t.list(named)) > 0 {
				t.bad(table, "this needs a table")
			}
			all = append(all, place{connection, table})
		}
	}
	return all
}

// checkSameColumns keeps * from leaving out a column that the first table lacks.
func (t *translator) checkSameColumns(more *table, parameter *value, first []column, at *value) {
	own, _ := t.storedColumns(more, parameter, true, true)
	same := func(a, b column) bool { return strings.EqualFold(a.name, b.name) && a.kind == b.kind }
	if first != nil && own != nil && !slices.EqualFunc(first, own, same) {
		t.bad(at, "this table's columns are not those of the first").Hint = "list the columns to read"
	}
}

// readColumns declares the table's columns, and the fields that the job makes of them.
func (t *translator) readColumns(in *input, at *value, columns []column) {
	if columns == nil { // Only a check goes on without them, and any that fit the writer will do.
		columns = t.writersColumns(at)
	}
	if columns == nil {
		columns = []column{{name: "f0", at: at}}
	}
	for _, c := range columns {
		in.fields = append(in.fields, t.field(c, func(c column) column {
			c.kind = cmp.Or(c.kind, text)
			if find(in.columns, c.name) < 0 {
				in.columns = append(in.columns, c)
			}
			c.value = name(in.columns[find(in.columns, c.name)].name)
			if c.kind == text && c.at.get("parseFormat").given() {
				return t.fromText(c, c.value)
			}
			return t.formatted(c)
		}))
	}
	in.fields = distinct(in.fields)
	if in.columns == nil {
		t.bad(at, "at least one column must be the table's")
	}
}

// columnNamed reads a column's name, or its index in the list.
func (t *translator) columnNamed(at *value, listed []column) string {
	written := strings.Trim(t.text(at), "` ")
	index, err := strconv.Atoi(written)
	switch {
	case err != nil || listed == nil:
		return written
	case index < 0 || index >= len(listed):
		t.bad(at, "there is no column at this index, which counts from 0")
		return ""
	}
	return listed[index].name
}

func (t *translator) split(in *input, parameter *value, listed []column) {
	at := parameter.get("splitPk")
	strategy := parameter.get("splitStrategy")
	key := t.columnNamed(at, listed)
	by := t.choice(strategy, "range", "mod")
	k := find(listed, key)
	numeric := k < 0 || listed[k].kind == "" || isNumeric(listed[k].kind)
	const hint = "name a numeric column, or set speed.readerChannel to 1"
	switch {
	case key == "" && t.readers > 1:
		t.report(diag.Error, diag.MissingOption, at, "this is required with several channels").Hint = hint
	case !numeric && t.readers > 1:
		t.bad(at, "rows can be split only by a number, and %q is none", key).Hint = hint
	case key == "" || !numeric:
	case !t.Flink:
		in.set(jdbcspec.SplitColumn.Key, key, at)
		if by == "mod" {
			in.set(jdbcspec.SplitBy.Key, by, strategy)
		}
	case t.readers > 1:
		t.ignored(at, "on Flink one channel reads the whole table")
	}
}

func (t *translator) increment(in *input, parameter *value, listed []column) {
	at := parameter.get("increColumn")
	start := parameter.get("startLocation")
	below := parameter.get("useMaxFunc")
	polling := parameter.get("polling")
	if !at.given() && start.given() {
		at = parameter.get("splitPk")
	}
	polls := t.boolean(polling, false)
	belowMax := t.boolean(below, false)
	interval := t.integer(parameter.get("pollingInterval"), 5000, 1)
	if fromMax := parameter.get("pollingFromMax"); t.boolean(fromMax, false) && polls && !start.given() {
		t.bad(fromMax, "Sluice cannot begin at the present maximum").Hint = "give that value as startLocation"
	}
	if !at.given() {
		if start.given() {
			t.ignored(start, "this has no effect without increColumn")
		} else if polls {
			t.ignored(polling, "this has no effect without increColumn")
		}
		return
	}
	in.set(jdbcspec.Increment.Key, t.columnNamed(at, listed), at)
	if start.given() {
		if count := int64(strings.Count(t.text(start), ",") + 1); count != 1 && count != t.readers {
			t.bad(start, "this must be one value, or one for each of the %d channels", t.readers)
		}
		in.set(jdbcspec.Start.Key, start.text, start)
	}
	switch {
	case polls && belowMax:
		t.report(diag.Error, diag.ConflictingOptions, below, "this cannot go with polling")
	case polls:
		in.endless = true
		in.set(jdbcspec.Poll.Key, itoa(interval)+" ms", polling)
	case belowMax:
		in.set(jdbcspec.BelowMax.Key, "true", below)
	}
}

func (t *translator) order(in *input, parameter *value, listed []column) {
	at := parameter.get("orderByColumn")
	restore := t.setting.get("restore")
	named := restore.get("restoreColumnName")
	index := restore.get("restoreColumnIndex")
	switch indexed := t.integer(index, -1, -1) >= 0; {
	case !t.restores() || t.Flink:
	case named.given() && indexed && listed != nil && !strings.EqualFold(t.columnNamed(index, listed), named.text):
		t.report(diag.Error, diag.ConflictingOptions, index, "the column at this index is not the one in restoreColumnName")
	case named.given():
		at = named
	case indexed:
		at = index
	}
	if at.given() {
		in.set(jdbcspec.OrderColumn.Key, t.columnNamed(at, listed), at)
	}
}
