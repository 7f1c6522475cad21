package filesystem_test

import (
	"os"
	"path/filepath"
	"testing"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/types"
	"sluice/test/support/contract"
)

func TestContract(t *testing.T) {
	contract.Run(t, contract.Fixture{
		Connector: "filesystem",
		NewTable: func(t *testing.T, _ []types.Field) spec.Options {
			folder := filepath.Join(t.TempDir(), "table")
			if err := os.Mkdir(folder, 0o750); err != nil {
				t.Fatal(err)
			}
			return spec.Options{"path": folder, "format": "json"}
		},
		Outage: unmount,
	})
}

// unmount leaves a link to nothing in the folder's place, as a disk that has gone away does.
func unmount(t *testing.T, table *contract.Table) (restore func()) {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	folder := table.Options["path"]
	must(os.Rename(folder, folder+".away"))
	must(os.Symlink(folder+".gone", folder))
	return func() {
		must(os.Remove(folder))
		must(os.Rename(folder+".away", folder))
	}
}
