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
	f.Fuzz(func(t *testing.T, text string) {
		rows, err := FromCSV(text, columns, func(string) {})
		if err != nil {
			return
		}
		if again, err := FromJSON(rows.Objects(), columns, func(string) {}); err != nil || again != rows {
			t.Errorf("%q comes back as %q: %v", rows.Text, again.Text, err)
		}
	})
}
