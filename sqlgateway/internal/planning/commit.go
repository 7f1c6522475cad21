package planning

import (
	"context"
	"errors"

	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/mask/scriptmask"
	"sluice/sqlgateway/api"
)

// Commit stores what a script does to the catalog. Where a secret is left masked, it stays as it was.
func (pl *Planner) Commit(ctx context.Context, p *Planned) error {
	for _, change := range p.Changes {
		if err := scriptmask.UnmaskObject(change.New, p.Base.Snapshot[change.ID]); err != nil {
			return fault.Invalid.New("%v", err)
		}
	}
	return pl.Store.ChangeCatalog(ctx, p.Base, p.Changes)
}

// Apply plans a valid script and commits it, again if another request changes the catalog first.
func (pl *Planner) Apply(ctx context.Context, caller api.Caller, script api.Script, purpose Purpose) (*Planned, error) {
	return RetryOnConflict(func() (*Planned, error) {
		p, err := pl.PlanValid(ctx, caller, script, purpose)
		if err != nil {
			return nil, err
		}
		return p, pl.Commit(ctx, p)
	})
}

// RetryOnConflict repeats a change of the catalog for as long as other requests write first.
func RetryOnConflict[T any](change func() (*T, error)) (*T, error) {
	for {
		out, err := change()
		if err == nil {
			return out, nil
		}
		if !errors.Is(err, store.ErrCatalogChanged) {
			return nil, err
		}
	}
}
