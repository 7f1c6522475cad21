package infer

import "testing"

func FuzzInfer(f *testing.F) {
	f.Add("/*!1 x */ CREATE TABLE `a``b` (id INT DEFAULT (1), p POINT SRID 1, s TEXT CHARSET utf16 COMMENT 'x;'); ALTER TABLE `a``b` ADD PRIMARY KEY (ID)")
	f.Add(`{"a": [1, 2.5, {"b": null}], "t": "2025-01-01 00:00:00.123456Z", "m": {}}`)
	f.Fuzz(func(t *testing.T, text string) {
		tables, _ := FromMySQL(text, nil, nil)
		if table, err := FromJSON("t", [][]byte{[]byte(text)}, nil); err == nil {
			tables = append(tables, table)
		}
		for _, table := range tables {
			if len(table.Table.Columns) == 0 {
				t.Errorf("table %q has no columns", table.ID.Name)
			}
		}
	})
}
