package mysql

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"sluice/internal/connector/jdbc"
)

var (
	// Constraints have names that are unique in a database, and foreign keys would tie a twin to production.
	constraint = regexp.MustCompile(`,\n  CONSTRAINT [^\n]*[^,\n]`)
	charset    = regexp.MustCompile(` DEFAULT CHARSET=\w+( COLLATE=\w+)?`)
)

// plainEngine is that of every twin. One such as MERGE or FEDERATED would pass its rows on to other tables.
const plainEngine = "InnoDB"

func (s *server) CreateTwin(ctx context.Context, db *jdbc.Database, twin string, from *jdbc.Database, original string) error {
	// Some modes make the server leave out the character set, and quote names in a way that the twin's may not know.
	if err := from.Exec(ctx, "SET sql_mode = ''"); err != nil {
		return err
	}
	shown, err := from.Rows(ctx, "SHOW CREATE TABLE "+s.Quote(original))
	if err != nil {
		return err
	}
	_, body, isTable := strings.Cut(shown[0]["Create Table"], " (\n")
	if !isTable {
		return errors.New("only a table can have a twin, and not a view")
	}

	columns, options, _ := strings.Cut(body, "\n)")
	create := fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (\n%s\n) ENGINE=%s%s",
		s.Quote(twin), constraint.ReplaceAllString(columns, ""), plainEngine, charset.FindString(options))
	if err := db.Exec(ctx, create); err != nil {
		return err
	}
	status, err := tableStatus(ctx, db, twin)
	if err == nil && status["engine"] != plainEngine {
		return fmt.Errorf("%s is there already, and is no plain InnoDB table, so writing it might change another", s.Quote(twin))
	}
	return err
}
