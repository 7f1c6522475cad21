package reconciler

import (
	"testing"
	"time"

	"sluice/control/config"
	"sluice/control/store"
)

func TestQuietRunsSpareTheStoreAndStillObeyAnotherServer(t *testing.T) {
	r := newRig(t, func(cfg *config.Config) { cfg.Jobs.Poll = 200 * time.Millisecond })
	var ids []string
	for range 20 {
		ids = append(ids, r.submit())
	}
	for _, id := range ids {
		r.await(id, store.Running)
	}

	const polls = 200
	asked := r.engine.timesAsked()
	before := r.store.Statements()
	r.eventually("the polls", func() bool { return r.engine.timesAsked() >= asked+polls })
	if statements := r.store.Statements() - before; statements >= polls {
		t.Fatalf("%d polls have cost %d statements", polls, statements)
	}

	// Another server's request is only in the store.
	var savepoint *store.Savepoint
	must(r.store.ChangeJob(t.Context(), store.DefaultWorkspace, ids[0], func(c *store.JobChange) error {
		savepoint = c.AddSavepoint(c.Live[0], store.ManualSavepoint, "savepoints", "")
		return nil
	}))
	r.eventually("the savepoint", func() bool {
		return must(r.store.Savepoint(t.Context(), store.DefaultWorkspace, ids[0], savepoint.ID)).State == store.Finished
	})
	must(r.store.ChangeJob(t.Context(), store.DefaultWorkspace, ids[1], func(c *store.JobChange) error {
		Ask(c, c.Live[0], store.WantCancel)
		return nil
	}))
	r.await(ids[1], store.Cancelled)
}
