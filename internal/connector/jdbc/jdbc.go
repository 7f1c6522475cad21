// Package jdbc scans, looks up and writes the tables of SQL databases, as Flink's connector of that name does.
// It knows no database: each is a Dialect in a folder below this one.
package jdbc

import (
	"context"
	"fmt"

	"sluice/internal/connector"
	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
)

// dialects is filled while the program starts, and only read afterwards.
var dialects []*Dialect

// NewConnector gives the registration, with these dialects. It is called once.
func NewConnector(all ...*Dialect) connector.Connector {
	dialects = all
	var declarations []*jdbcspec.Dialect
	for _, d := range all {
		declarations = append(declarations, d.Spec)
	}
	return connector.Connector{
		Spec:      jdbcspec.Declare(declarations),
		NewSource: newSource,
		NewSink:   newSink,
		NewLookup: newLookup,
		Check:     check,
		Describe:  describe,
		Twins:     &connector.Twins{Create: createTwin, Fill: fillTwin},
		Importer:  newImporter(),
	}
}

func dialectOf(options spec.Options) (*Dialect, error) {
	declared := jdbcspec.DialectOf(jdbcspec.URL.Get(options))
	for _, d := range dialects {
		if d.Spec == declared {
			return d, nil
		}
	}
	return nil, fmt.Errorf("the 'url' must look like %s", dialects[0].Spec.ExampleURL())
}

// check finds what a scan of all the table's columns would, before its first row.
func check(ctx context.Context, declared *plan.Table, env connector.Env) error {
	t, err := openTable(ctx, env, declared, ReadOnly)
	if err != nil {
		return err
	}
	defer t.close()
	rows, err := newFetcher(t, plan.Range(0, len(declared.Columns)), 0)
	if err != nil {
		return err
	}
	return t.tryQuery(ctx, rows.selectList())
}

func describe(ctx context.Context, options spec.Options, env connector.Env) (*spec.Description, error) {
	t, err := openTable(ctx, env, &plan.Table{Options: options}, ReadOnly)
	if err != nil {
		return nil, err
	}
	defer t.close()

	found := &spec.Description{Key: t.stored.visibleKey()}
	for _, c := range t.stored.Columns {
		if !c.Invisible {
			found.Columns = append(found.Columns, c.StoredColumn)
		}
	}
	return found, nil
}
