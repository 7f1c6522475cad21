package postgres

import (
	"context"
	"errors"
	"fmt"

	"sluice/internal/connector/jdbc"
)

// CreateTwin makes the twin in its table's own database, which is the only place for it.
func (s *server) CreateTwin(ctx context.Context, db *jdbc.Database, twin string, _ *jdbc.Database, original string) error {
	twin, _ = s.QuoteTable(twin)
	original, _ = s.QuoteTable(original)
	kind, err := db.Rows(ctx, "SELECT relkind::text AS kind FROM pg_class WHERE oid = $1::regclass", original)
	if err != nil {
		return err
	}
	if kind[0]["kind"] != "r" && kind[0]["kind"] != "p" {
		return errors.New("only a table can have a twin, and not a view")
	}

	// Defaults are left out, since one may draw on the table's own sequence. Foreign keys are never copied.
	create := "CREATE TABLE IF NOT EXISTS " + twin + " (LIKE " + original + " INCLUDING INDEXES INCLUDING GENERATED INCLUDING IDENTITY)"
	if err := db.Exec(ctx, create); err != nil {
		return err
	}
	plain, err := db.Rows(ctx, `SELECT 1 AS plain FROM pg_class c WHERE oid = $1::regclass AND relkind = 'r' AND NOT relhasrules
		AND NOT relhastriggers AND NOT EXISTS (SELECT FROM pg_inherits WHERE c.oid IN (inhrelid, inhparent))`, twin)
	if err == nil && len(plain) == 0 {
		return fmt.Errorf("%s is there already, and is no plain table, so writing it might change another", twin)
	}
	return err
}
