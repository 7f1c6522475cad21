package reconciler

import (
	"testing"

	"sluice/control/store"
)

func TestTheEndOfAnIncrementalReadOutlastsItsStep(t *testing.T) {
	end := &store.Location{Of: "orders", Value: "42"}
	run := &store.Run{ID: store.NewID(), Progress: store.Progress{Location: end}}
	new(Program).Advance(run)
	run.State = store.Finished
	if run.NextLocation() != end {
		t.Fatalf("the next run begins at %v, want %v", run.NextLocation(), end)
	}
}
