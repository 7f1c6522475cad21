package given

import (
	"testing"

	"sluice/internal/sql/types"
)

func FuzzRows(f *testing.F) {
	columns := []types.Field{
		{Name: "n", Type: types.Decimal(8, 2)},
		{Name: "s", Type: types.String},
		{Name: "t", Type: types.TimestampLTZ(3)},
		{Name: "a", Type: types.Array(types.Int)},
	}
	f.Add("$kind,n,s,t,a\n-D,1.5,\"a\nb\",2025-01-01T00:00:00+02:00,[1]\n,,\\N,,")
	f.Add("A title\r\nN;S;\r\n1;x;\r\n")
	target := Target{Columns: columns, Warn: func(string) {}}
	f.Fuzz(func(t *testing.T, text string) {
		rows, err := target.FromCSV(text)
		if err != nil {
			return
		}
		if again, err := target.FromJSON(rows.Objects()); err != nil || again != rows {
			t.Errorf("%q comes back as %q: %v", rows.Text, again.Text, err)
		}
	})
}
