package kafka

import "testing"

func FuzzInferTable(f *testing.F) {
	f.Add([]byte(`{"a": [1, 2.5, {"b": null}], "t": "2025-01-01 00:00:00.123456Z", "m": {}}`))
	f.Fuzz(func(t *testing.T, message []byte) {
		if table, err := inferTable("t", [][]byte{message}, nil); err == nil && len(table.Columns) == 0 {
			t.Error("the table has no columns")
		}
	})
}
