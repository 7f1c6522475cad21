package jdbc

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice/internal/base/suggest"
	"sluice/internal/connector"
	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// table is a declared table, with a connection to the stored one.
type table struct {
	*Database
	*plan.Table
	env    connector.Env
	stored *StoredTable
	// name and alias are as Server.QuoteTable gives them.
	name, alias string
}

func openTable(ctx context.Context, env connector.Env, declared *plan.Table, use Use) (*table, error) {
	db, err := connect(ctx, env, declared.Options, use)
	if err != nil {
		return nil, err
	}
	t := &table{Database: db, Table: declared, env: env}
	name := jdbcspec.Table.Get(declared.Options)
	t.name, t.alias = db.QuoteTable(name)

	if use == ReadOnly && jdbcspec.Query.Get(declared.Options) != "" {
		t.stored, err = db.DescribeQuery(ctx, db, "SELECT * FROM "+t.relation()+" LIMIT 0")
	} else {
		t.stored, err = db.DescribeTable(ctx, db, name)
	}
	if err != nil {
		db.close()
		return nil, t.named(err)
	}
	return t, nil
}

func (t *table) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("table %s: %w", t.name, err)
}

// relation is what a scan reads. The database merges the subqueries into the query around them.
func (t *table) relation() string {
	from := t.name
	if query := jdbcspec.Query.Get(t.Options); query != "" {
		from = "(" + query + "\n) AS " + t.alias
	}
	if where := jdbcspec.Where.Get(t.Options); where != "" {
		from = "(SELECT * FROM " + from + " WHERE " + where + "\n) AS " + t.alias
	}
	return from
}

// always is the condition that every row meets.
const always = "TRUE"

// narrowed is the rows of the relation that meet some conditions. It has no subquery of its own, whose * would
// need the right to read every column.
func (t *table) narrowed(conditions ...string) string {
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(condition string) bool { return condition == always })
	if len(conditions) == 0 {
		return t.relation()
	}
	return t.relation() + " WHERE " + strings.Join(conditions, " AND ")
}

// tryQuery finds what the description cannot tell, such as a missing right or a mistake in the user's own SQL.
func (t *table) tryQuery(ctx context.Context, list string) error {
	return t.named(t.Exec(ctx, "SELECT "+list+" FROM "+t.relation()+" LIMIT 0"))
}

func (t *table) column(name string) (*Column, error) {
	if c := t.stored.Column(name); c != nil {
		return c, nil
	}
	var names []string
	for _, c := range t.stored.Columns {
		names = append(names, c.Name)
	}
	if near, ok := suggest.Closest(name, names); ok {
		return nil, fmt.Errorf("table %s: Unknown column '%s'; did you mean '%s'?", t.name, name, near)
	}
	return nil, fmt.Errorf("table %s: Unknown column '%s'", t.name, name)
}

// binding is a declared column, paired with the stored one.
type binding struct {
	Syntax
	stored   *Column
	declared types.Type
	family   Family
	// element is that of an array.
	element *binding
	// rounded counts the values that have lost fractional digits.
	rounded *connector.Losses
}

// bind pairs a declared column with the stored one, or refuses the pair.
func (t *table) bind(declared types.Field, use Use) (*binding, error) {
	stored, err := t.column(declared.Name)
	if err != nil {
		return nil, err
	}
	if stored.Generated && use != ReadOnly {
		const cure = "take it out of the declared table"
		return nil, connector.Final{Cause: fmt.Errorf("table %s: the database computes column %q; %s", t.name, stored.Name, cure)}
	}
	if !t.allows(stored, declared.Type, use) {
		verb := "read as"
		if use != ReadOnly {
			verb = "written from"
		}
		return nil,
			connector.Final{Cause: fmt.Errorf("table %s: column %q is of type %s, which cannot be %s %s; declare it as %s, and use CAST",
				t.name, stored.Name, stored.Type, verb, declared.Type.WithNotNull(false), stored.Exact)}
	}

	var syntax Syntax
	if family := FamilyOf(declared.Type); family == Array {
		syntax = t.Server.(Arrays).ArraySyntax(stored, FamilyOf(declared.Type.Elem()))
	} else {
		syntax = t.Syntax(stored, family)
	}
	return newBinding(syntax, stored, declared.Type, &connector.Losses{Env: t.env, Kind: spec.RoundedValues}), nil
}

func (t *table) allows(stored *Column, declared types.Type, use Use) bool {
	pair := t.dialect.Pairs[stored.Class]
	allowed := pair.Read
	if use != ReadOnly {
		allowed = pair.Write
	}
	family := FamilyOf(declared)
	return family.In(allowed) && (family != Array || t.allows(stored.Element, declared.Elem(), use))
}

func newBinding(syntax Syntax, stored *Column, declared types.Type, rounded *connector.Losses) *binding {
	b := &binding{Syntax: syntax, stored: stored, declared: declared.WithNotNull(false), family: FamilyOf(declared), rounded: rounded}
	if b.family == Array {
		b.element = newBinding(*syntax.Element, stored.Element, declared.Elem(), rounded)
	}
	return b
}

// noteRounding counts a value that has lost fractional digits on its way into a type.
func (b *binding) noteRounding(text []byte, into any) {
	b.rounded.Add(1, func() string {
		return fmt.Sprintf("column %q: %.60s has more digits than %s keeps, so it is rounded; "+
			"give the column and its declaration one type, and round with CAST where that is meant", b.stored.Name, text, into)
	})
}
