package flinkx

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/mask"
	"sluice/internal/sql/diag"
)

// database declares where a MySQL plugin leads.
func (t *translator) database(side *table, parameter *value, needsTable bool) {
	side.set(spec.ConnectorName.Key, "jdbc", side.at.get("name"))
	connection := t.object(t.first(parameter.get("connection"), "connection"))
	at := t.first(connection.get("jdbcUrl"), "URL")
	url, query, _ := strings.Cut(t.text(at), "?")
	host, isMySQL := strings.CutPrefix(url, "jdbc:mysql://")
	if !isMySQL && at.given() {
		t.bad(at, "this must look like jdbc:mysql://host:3306/database")
	}
	named := connection.get("table")
	schema := t.text(connection.get("schema"))
	if needsTable || len(t.list(named)) > 0 {
		named = t.first(named, "table")
		side.name = strings.ReplaceAll(t.text(named), "`", "")
	}
	if before, after, qualified := strings.Cut(side.name, "."); qualified {
		schema, side.name = before, after
	}
	host, _, _ = strings.Cut(host, "/")
	if schema != "" {
		url = "jdbc:mysql://" + host + "/" + schema
	}
	parameters := []string{query}
	for _, item := range t.object(parameter.get("properties")).items {
		parameters = append(parameters, item.key+"="+t.text(item))
	}
	if t.Flink { // Java's driver would give these as a BOOLEAN and a DATE.
		parameters = append(parameters, "tinyInt1isBit=false", "yearIsDateType=false")
	}
	query = strings.TrimPrefix(strings.Join(parameters, "&"), "&")
	if query != "" {
		url += "?" + query
	}
	side.set(spec.JDBCURL.Key, url, at)
	side.set(spec.JDBCTable.Key, cmp.Or(side.name, "query"), named)
	user := parameter.get("username")
	password := parameter.get("password")
	if !user.given() && connection.get("username").given() {
		user = connection.get("username")
		password = connection.get("password")
	}
	side.set(spec.JDBCUser.Key, t.text(t.require(user)), user)
	side.set(spec.JDBCPassword.Key, t.text(password), password)
	side.options = append(side.options, t.limits...)
}

// describe asks the database for a table's columns. Where it cannot, lacking says what the job does not tell
// itself; it is vital if no script can be written without it.
func (t *translator) describe(side *table, at *value, lacking string, vital bool) *spec.Description {
	if t.Describe == nil || t.failed {
		if lacking != "" && !t.failed {
			t.guessed = true
			t.report(diag.Info, diag.Unverified, at, "%s will be read from the database when the job starts", lacking)
		}
		return nil
	}
	found, err := t.Describe(side.optionMap())
	if err == nil {
		return found
	}
	if cause := mask.Scrub(err.Error(), mask.Secrets(side.optionMap())); vital {
		t.report(diag.Error, diag.BadInput, at, "%s cannot be read from the database: %s", lacking, cause)
	} else {
		t.guessed = t.guessed || lacking != "" && !t.Runs
		t.report(diag.Warning, diag.Unverified, at, "the database cannot be asked for its columns, so they are as the job gives them, or else text: %s", cause)
	}
	return nil
}

// mysqlColumns reads a plugin's columns, and completes them from the database if there is a need or a wish.
func (t *translator) mysqlColumns(side *table, parameter *value, typed, wish bool) (columns []column, key []string) {
	at := t.require(parameter.get("column"))
	columns = t.columns(at)
	if at.kind == list && len(at.items) == 0 {
		t.bad(at, `this must list the columns, or be ["*"]`)
	}
	lacking := ""
	if columns == nil {
		lacking = "the columns"
	} else if typed && slices.ContainsFunc(columns, func(c column) bool { return c.kind == "" && !c.isConstant() }) {
		lacking = "the types of the columns"
	} else if !wish {
		return columns, nil
	}
	found := t.describe(side, at, lacking, columns == nil || lacking != "" && t.Runs && side.at.key == "reader")
	if found == nil {
		return columns, nil
	}
	var stored []column
	for _, c := range found.Columns {
		stored = append(stored, column{name: c.Name, kind: t.storedType(c.Type), at: &value{parent: at, key: "[0]", span: at.span}})
	}
	if columns == nil {
		return stored, found.Key
	}
	for i, c := range columns {
		switch k := find(stored, c.name); {
		case c.isConstant():
		case k < 0 && side.at.key == "reader":
			t.report(diag.Error, diag.UnknownColumn, c.at, "the database has no column %q here", c.name)
		case k >= 0 && (c.kind == "" || !t.query.given() || family(c.kind) == family(stored[k].kind)): // A transformer was written for the job's types.
			columns[i].kind = stored[k].kind
		}
	}
	return columns, found.Key
}

// storedType is the type in which a column of MySQL's loses nothing.
func (t *translator) storedType(mysql string) string {
	if mysql == "datetime" || mysql == "timestamp" {
		mysql += "(0)"
	}
	kind := flinkType(mysql)
	if family(kind) == "TIME" && !t.Flink { // MySQL's has microseconds, a sign and 838 hours.
		return text
	}
	return kind
}

func (t *translator) mysqlReader(in *input, parameter *value) {
	query := parameter.get("customSql")
	t.database(&in.table, parameter, !query.given())
	if query.given() {
		in.set(spec.JDBCQuery.Key, t.mysqlQuery(query), query)
	}
	condition := t.mysqlCondition(parameter.get("where"))
	columns, _ := t.mysqlColumns(&in.table, parameter, true, true)
	listed := columns
	if columns == nil { // Only a check goes on without them, and any that fit the writer will do.
		columns = t.writersColumns(parameter.get("column"))
		if columns == nil {
			columns = []column{{name: "f0", at: parameter.get("column")}}
		}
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
		t.bad(parameter.get("column"), "at least one column must be the table's")
	}
	if condition != nil && t.Flink {
		in.filter = portable(condition, in.columns)
	}
	if at := parameter.get("where"); condition != nil && in.filter == "" {
		in.set(spec.JDBCWhere.Key, at.text, at)
	}
	t.split(in, parameter, listed)
	t.increment(in, parameter, listed)
	t.order(in, parameter, listed)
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
	numeric := find(listed, key) < 0 || listed[find(listed, key)].kind == "" || isNumeric(listed[find(listed, key)].kind)
	switch {
	case key == "" && t.readers > 1:
		t.report(diag.Error, diag.MissingOption, at, "this is required with several channels").Hint = "name a numeric column, or set speed.readerChannel to 1"
	case !numeric && t.readers > 1:
		t.bad(at, "rows can be split only by a number, and %q is none", key).Hint = "name a numeric column, or set speed.readerChannel to 1"
	case key == "" || !numeric:
	case !t.Flink:
		in.set(spec.JDBCSplitKey.Key, key, at)
		if by == "mod" {
			in.set(spec.JDBCSplitBy.Key, by, strategy)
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
	if !at.given() {
		if start.given() {
			t.ignored(start, "this has no effect without increColumn")
		} else if polls {
			t.ignored(polling, "this has no effect without increColumn")
		}
		return
	}
	in.set(spec.JDBCIncrement.Key, t.columnNamed(at, listed), at)
	if start.given() {
		if count := int64(strings.Count(t.text(start), ",") + 1); count != 1 && count != t.readers {
			t.bad(start, "this must be one value, or one for each of the %d channels", t.readers)
		}
		in.set(spec.JDBCStart.Key, start.text, start)
	}
	switch {
	case polls && belowMax:
		t.report(diag.Error, diag.ConflictingOptions, below, "this cannot go with polling")
	case polls:
		in.endless = true
		in.set(spec.JDBCPoll.Key, itoa(t.integer(parameter.get("pollingInterval"), 5000, 1))+" ms", polling)
	case belowMax:
		in.set(spec.JDBCBelowMax.Key, "true", below)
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
		in.set(spec.JDBCOrder.Key, t.columnNamed(at, listed), at)
	}
}

// defaultBatch is more than FlinkX's, since each batch waits for a commit.
const defaultBatch = 4096

func (t *translator) mysqlWriter(out *output, parameter *value, _ *input) {
	t.database(&out.table, parameter, true)
	at := parameter.get("writeMode", "mode")
	mode := t.choice(at, spec.WriteInsert, spec.WriteReplace, spec.WriteUpdate)
	if !t.boolean(parameter.get("allReplace"), false) && mode == spec.WriteUpdate {
		mode = spec.WriteMerge
	}
	// A key lets a transformer update its results, and makes the plain upsert that Flink has. But a NULL in it fails
	// the job, and rows that are equal in it replace each other, whatever MySQL's keys are.
	forFlink := t.Flink || t.Describe == nil && !t.Runs
	keyed := mode != spec.WriteInsert && t.query.given() || mode == spec.WriteUpdate && t.limits == nil && forFlink
	key := t.uniqueKey(parameter)
	fields, primary := t.mysqlColumns(&out.table, parameter, t.query.given(), keyed && key == nil)
	for i, c := range fields {
		if find(fields, c.name) < i {
			t.report(diag.Error, diag.RepeatedColumn, c.at, "column %q is listed twice", c.name)
		}
	}
	out.fields = fields
	if keyed {
		if key == nil {
			key = primary
		}
		for _, part := range key {
			if find(fields, part) < 0 {
				out.key = nil
				break
			}
			out.key = append(out.key, fields[find(fields, part)].name)
		}
	}
	if mode != spec.WriteInsert && (mode != spec.WriteUpdate || out.key == nil) {
		out.set(spec.JDBCWriteMode.Key, mode, at)
	}
	batch := parameter.get("batchSize")
	interval := parameter.get("flushIntervalMills")
	out.set(spec.JDBCFlushRows.Key, itoa(t.integer(batch, defaultBatch, 1)), batch)
	if interval.given() {
		out.set(spec.JDBCFlushInterval.Key, itoa(t.integer(interval, 0, 0))+" ms", interval)
	}
	t.statements(out, spec.JDBCBeforeWrite.Key, parameter.get("preSql"))
	t.statements(out, spec.JDBCAfterWrite.Key, parameter.get("postSql"))
}

func (t *translator) uniqueKey(parameter *value) []string {
	at := parameter.get("uniqueKey", "updateKey")
	if at.kind == object && len(at.items) > 0 {
		at = at.items[0]
	} else if at.kind == object {
		return nil
	}
	return t.texts(at)
}

// statements numbers a list of them under a wildcard key.
func (t *translator) statements(out *output, key string, v *value) {
	count := 0
	for _, item := range t.list(v) {
		for _, statement := range t.mysqlStatements(item) {
			count++
			out.options = append(out.options, option{strings.TrimSuffix(key, "*") + strconv.Itoa(count), statement, item})
		}
	}
}
