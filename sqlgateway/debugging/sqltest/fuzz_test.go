package sqltest

import (
	"encoding/json"
	"testing"
)

func FuzzFile(f *testing.F) {
	f.Add("sql: SELECT 1\ninputs:\n  t:\n    - {a: [1, 'null', ~], 'b c': 12345678901234567890.10, d: {e: true}}\nexpect: {query: []}")
	f.Fuzz(func(t *testing.T, text string) {
		test, err := Parse([]byte(text))
		if err != nil {
			return
		}
		for _, rows := range test.Inputs {
			for _, row := range rows {
				if row != nil && !json.Valid(row) {
					t.Errorf("the row %q is no JSON", row)
				}
			}
		}
	})
}
