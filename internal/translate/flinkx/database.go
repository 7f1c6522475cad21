package flinkx

import (
	"cmp"
	"slices"
	"strings"

	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/mask"
	"sluice/internal/sql/diag"
)

// locate declares where a database's plugin leads. Its table is named, unless a query takes the table's place.
func (t *translator) locate(side *table, dialect *jdbcspec.Dialect, parameter, connection, named *value) {
	side.set(spec.ConnectorName.Key, jdbcspec.Name, side.at.get("name"))
	at := t.first(connection.get("jdbcUrl"), "URL")
	url, query, _ := strings.Cut(t.text(at), "?")
	if at.given() && !strings.HasPrefix(url, "jdbc:"+dialect.Name+"://") {
		t.bad(at, "this must look like %s", dialect.ExampleURL())
	}
	url, side.name = dialect.Sync.Locate(url, t.text(connection.get("schema")), t.text(named))

	parameters := []string{query}
	for _, item := range t.members(parameter.get("properties")) {
		parameters = append(parameters, item.key+"="+t.text(item))
	}
	if t.Flink {
		parameters = append(parameters, dialect.Sync.FlinkParameters...)
	}
	if query := strings.TrimPrefix(strings.Join(parameters, "&"), "&"); query != "" {
		url += "?" + query
	}
	side.set(jdbcspec.URL.Key, url, at)
	side.set(jdbcspec.Table.Key, cmp.Or(side.name, "query"), named)

	login := parameter
	if !parameter.get("username").given() && connection.get("username").given() {
		login = connection
	}
	side.set(jdbcspec.User.Key, t.text(t.require(login.get("username"))), login.get("username"))
	side.set(jdbcspec.Password.Key, t.text(login.get("password")), login.get("password"))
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

	cause := mask.Scrub(err.Error(), mask.Secrets(side.optionMap()))
	if vital {
		t.report(diag.Error, diag.BadInput, at, "%s cannot be read from the database: %s", lacking, cause)
		return nil
	}
	t.guessed = t.guessed || lacking != "" && !t.Runs
	const guess = "the database cannot be asked for its columns, so they are as the job gives them, or else text"
	t.report(diag.Warning, diag.Unverified, at, "%s: %s", guess, cause)
	return nil
}

// storedColumns reads a plugin's columns, and completes them from the database if their types are needed or wished for.
func (t *translator) storedColumns(side *table, parameter *value, typed, wish bool) (columns []column, key []string) {
	at := t.require(parameter.get("column"))
	columns = t.columns(at)
	if at.kind == list && len(at.items) == 0 {
		t.bad(at, `this must list the columns, or be ["*"]`)
	}
	lacking := ""
	switch {
	case columns == nil:
		lacking = "the columns"
	case typed && slices.ContainsFunc(columns, func(c column) bool { return c.kind == "" && !c.isConstant() }):
		lacking = "the types of the columns"
	case !wish:
		return columns, nil
	}
	isReader := side.at.key == "reader"
	found := t.describe(side, at, lacking, columns == nil || lacking != "" && t.Runs && isReader)
	if found == nil {
		return columns, nil
	}

	var stored []column
	for _, c := range found.Columns {
		kind := c.Exact
		if t.Flink {
			kind = c.Portable
		}
		stored = append(stored, column{name: c.Name, kind: kind.String(), stored: c, at: &value{parent: at, key: "[0]", span: at.span}})
	}
	if columns == nil {
		return stored, found.Key
	}
	for i, c := range columns {
		switch k := find(stored, c.name); {
		case c.isConstant():
		case k >= 0:
			columns[i].stored = stored[k].stored
			columns[i].kind = t.chooseKind(c.kind, stored[k].kind)
		case isReader:
			t.report(diag.Error, diag.UnknownColumn, c.at, "the database has no column %q here", c.name)
		}
	}
	return columns, found.Key
}

// chooseKind prefers the database's type, which loses nothing, to the job's.
func (t *translator) chooseKind(jobs, stored string) string {
	switch {
	case jobs == "" || family(jobs) == family(stored):
		return stored
	case t.query.given(): // A transformer was written for the job's types.
		return jobs
	case stored == "BOOLEAN" && isNumeric(jobs) && !t.Flink:
		return jobs
	}
	return stored
}
