package mysql

import (
	"testing"

	"sluice/internal/connector"
)

func FuzzParseDDL(f *testing.F) {
	f.Add("/*!1 x */ CREATE TABLE `a``b` (id INT DEFAULT (1), p POINT SRID 1, s TEXT CHARSET utf16 COMMENT 'x;');" +
		"ALTER TABLE `a``b` ADD PRIMARY KEY (ID)")
	f.Add("DELIMITER $$\nCREATE PROCEDURE p() BEGIN IF 1 THEN CREATE TABLE t (n INT); END IF; END$$\nCREATE TABLE d.u (id UUID) X=1")
	f.Fuzz(func(t *testing.T, text string) {
		tables, _ := parseDDL(connector.ImportRequest{DDL: text})
		for _, table := range tables {
			if len(table.Columns) == 0 {
				t.Errorf("table %q has no columns", table.Name)
			}
		}
	})
}
