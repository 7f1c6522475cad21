package jdbc

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sluice/internal/connector"
	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/connector/spec"
)

func newImporter() *connector.Importer {
	importer := &connector.Importer{
		Accepts:  func(options spec.Options) bool { return jdbcspec.URL.Get(options) != "" },
		Needs:    "a url, for a database",
		Discover: Discover,
	}
	for _, d := range dialects {
		fields := []connector.ImportField{
			{Key: jdbcspec.URL.Key, Label: "JDBC URL", Placeholder: d.Spec.ExampleURL(), Required: true},
			{Key: jdbcspec.User.Key, Label: "User"},
			{Key: jdbcspec.Password.Key, Label: "Password", Secret: true},
		}
		importer.Forms = append(importer.Forms, connector.ImportForm{
			ID:     d.Spec.Name,
			Title:  d.Spec.Title + " database",
			Hint:   "The database's tables appear here, for you to choose from.",
			Fields: fields,
		})
		if d.ParseDDL != nil {
			importer.Forms = append(importer.Forms, connector.ImportForm{
				ID:     d.Spec.Name + "-ddl",
				Title:  d.Spec.Title + " DDL",
				Hint:   "The tables of the statements appear here. The database is not asked.",
				Fields: fields,
				DDL:    true,
			})
		}
	}
	return importer
}

// Discover defines a jdbc table for each of the named tables of a database or a dump, or for all.
func Discover(ctx context.Context, request connector.ImportRequest, env connector.Env) ([]*connector.Definition, error) {
	found, err := findTables(ctx, request, env)
	if err != nil {
		return nil, err
	}
	var definitions []*connector.Definition
	for _, stored := range found {
		definitions = append(definitions, define(stored, request.Options))
	}
	return definitions, nil
}

func findTables(ctx context.Context, request connector.ImportRequest, env connector.Env) ([]*StoredTable, error) {
	dialect, err := dialectOf(request.Options)
	if err != nil {
		return nil, err
	}
	if request.DDL != "" {
		if dialect.ParseDDL == nil {
			return nil, fmt.Errorf("the DDL of %s cannot be read; leave it out, and the database is asked", dialect.Spec.Title)
		}
		return dialect.ParseDDL(request)
	}

	db, err := connect(ctx, env, request.Options, ReadOnly)
	if err != nil {
		return nil, err
	}
	defer db.close()
	names := request.Names
	if len(names) == 0 {
		names, err = db.Tables(ctx, db)
	}
	if err == nil && len(names) == 0 {
		err = errors.New("the database has no table that this user may see")
	}
	if err != nil {
		return nil, err
	}

	var found []*StoredTable
	for _, name := range names {
		stored, err := db.DescribeTable(ctx, db, name)
		if err != nil {
			return nil, err
		}
		found = append(found, stored)
	}
	return found, nil
}

func define(stored *StoredTable, options spec.Options) *connector.Definition {
	d := connector.NewDefinition(stored.Name, spec.Options{spec.ConnectorName.Key: jdbcspec.Name}, options)
	d.Options[jdbcspec.Table.Key] = stored.Name
	maps.Copy(d.Options, stored.Options)
	d.Comment = stored.Comment
	d.PrimaryKey = stored.Key
	d.Warnings = stored.Doubts

	for _, c := range stored.Columns {
		notNull := c.NotNull || slices.Contains(stored.Key, c.Name)
		d.Columns = append(d.Columns, connector.Column{Name: c.Name, Type: c.Portable.WithNotNull(notNull), Comment: c.Comment})
		if c.Doubt != "" {
			d.Warnf("column %q %s", c.Name, c.Doubt)
		}
		if c.Generated {
			d.Warnf("the database computes column %q, so take it out to write the table", c.Name)
		}
	}
	return d
}
