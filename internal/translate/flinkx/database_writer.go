package flinkx

import (
	"slices"
	"strconv"
	"strings"

	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/sql/diag"
)

// defaultBatch is more than FlinkX's, since each batch waits for a commit.
const defaultBatch = 4096

func (t *translator) databaseWriter(dialect *jdbcspec.Dialect, out *output, parameter *value, in *input) {
	places := t.places(parameter, false)
	if len(places) > 1 {
		t.bad(places[1].table, "a writer has one table").Hint = "make a job for each"
	}
	t.locate(&out.table, dialect, parameter, places[0].connection, places[0].table)
	if at := parameter.get("semantic"); t.choice(at, "at-least-once", "exactly-once") == "exactly-once" {
		t.bad(at, "Sluice writes to a database at least once").Hint = "with the writeMode update, a row that comes again does no harm"
	}

	at := parameter.get("writeMode", "mode")
	mode := t.choice(at, jdbcspec.WriteInsert, jdbcspec.WriteReplace, jdbcspec.WriteUpdate)
	if !t.boolean(parameter.get("allReplace"), false) && mode == jdbcspec.WriteUpdate {
		mode = jdbcspec.WriteMerge
	}
	// A key lets a transformer update its results, and makes the plain upsert that Flink has. But a NULL in it fails
	// the job, and rows that are equal in it replace each other, whatever the database's keys are.
	forFlink := t.Flink || t.Describe == nil && !t.Runs
	keyed := mode != jdbcspec.WriteInsert && t.query.given() || mode == jdbcspec.WriteUpdate && t.limits == nil && forFlink
	key := t.uniqueKey(parameter)
	hasInstants := slices.ContainsFunc(in.fields, func(c column) bool { return c.stored.Instant })

	fields, primary := t.storedColumns(&out.table, parameter, t.query.given(), keyed && key == nil || hasInstants)
	for i, c := range fields {
		if find(fields, c.name) < i {
			t.report(diag.Error, diag.RepeatedColumn, c.at, "column %q is listed twice", c.name)
		}
	}
	out.fields = fields
	if parameter.get("column").isStar() {
		t.leaveGenerated(in, out)
	}
	t.keepInstants(in, out)

	if keyed && key == nil {
		key = primary
	}
	if keyed {
		out.key = keyAmong(out.fields, key)
	}
	if mode != jdbcspec.WriteInsert && (mode != jdbcspec.WriteUpdate || out.key == nil) {
		out.set(jdbcspec.WriteMode.Key, mode, at)
	}

	batch := parameter.get("batchSize")
	out.set(jdbcspec.FlushRows.Key, itoa(t.integer(batch, defaultBatch, 1)), batch)
	if interval := parameter.get("flushIntervalMills"); interval.given() {
		out.set(jdbcspec.FlushInterval.Key, itoa(t.integer(interval, 0, 0))+" ms", interval)
	}
	t.statements(dialect, out, jdbcspec.BeforeWrite.Key, parameter.get("preSql"))
	t.statements(dialect, out, jdbcspec.AfterWrite.Key, parameter.get("postSql"))
}

// leaveGenerated takes the columns that the database computes out of a writer's *, each with the reader's in its place.
func (t *translator) leaveGenerated(in *input, out *output) {
	paired := !t.query.given() && len(in.fields) == len(out.fields)
	for i, c := range slices.Backward(out.fields) {
		if !c.stored.Generated {
			continue
		}
		out.fields = slices.Delete(out.fields, i, i+1)
		if paired {
			in.fields = slices.Delete(in.fields, i, i+1)
		}
	}
}

// keepInstants copies a column of instants to another as instants, since two of them may have one wall clock.
func (t *translator) keepInstants(in *input, out *output) {
	if t.Flink || t.query.given() || len(in.fields) != len(out.fields) {
		return
	}
	for i, from := range in.fields {
		k := find(in.columns, from.name)
		asRead := k >= 0 && from.value == name(in.columns[k].name) && family(from.kind) == "TIMESTAMP"
		if asRead && from.stored.Instant && out.fields[i].stored.Instant && !out.fields[i].at.get("format").given() && in.readsOnce(k) {
			in.columns[k].kind = strings.Replace(from.kind, "TIMESTAMP", "TIMESTAMP_LTZ", 1)
			in.fields[i].kind = in.columns[k].kind
		}
	}
}

// readsOnce reports whether only one field is made of a column.
func (in *input) readsOnce(column int) bool {
	uses := 0
	for _, field := range in.fields {
		if strings.Contains(field.value, name(in.columns[column].name)) {
			uses++
		}
	}
	return uses == 1
}

// keyAmong gives a key by the fields' own names, or nil unless all its columns are among them.
func keyAmong(fields []column, key []string) (names []string) {
	for _, part := range key {
		k := find(fields, part)
		if k < 0 {
			return nil
		}
		names = append(names, fields[k].name)
	}
	return names
}

func (t *translator) uniqueKey(parameter *value) []string {
	at := parameter.get("uniqueKey", "updateKey")
	if at.kind != object {
		return t.texts(at)
	}
	keys := t.members(at)
	if len(keys) == 0 {
		return nil
	}
	return t.texts(keys[0])
}

// statements numbers a list of them under a wildcard key.
func (t *translator) statements(dialect *jdbcspec.Dialect, out *output, key string, v *value) {
	count := 0
	for _, item := range t.list(v) {
		for _, statement := range t.checkedStatements(dialect, item) {
			count++
			out.options = append(out.options, option{strings.TrimSuffix(key, "*") + strconv.Itoa(count), statement, item})
		}
	}
}
