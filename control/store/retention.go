package store

import (
	"context"
	"fmt"

	"gorm.io/gorm"
)

// pruneBatch keeps each transaction short, so that requests get their turn.
const pruneBatch = 500

// expiry says which rows of a table may go.
type expiry struct {
	table string
	// old selects among the rows that were made before the cutoff.
	old string
	// dependent deletes what belongs to the rows with some ids.
	dependent string
}

var historyExpiries = []expiry{
	{table: "events", old: "1 = 1"},
	{table: "deliveries", old: "state <> 'pending'"},
	{table: "savepoints", old: "state = 'failed'"},
	// A run stays while its job shows it, or while a start or a rollback may need its orders.
	{table: "runs", dependent: "DELETE FROM run_attachments WHERE run_id IN ?", old: `state NOT IN @live AND ended < @cutoff
		AND NOT EXISTS (SELECT 1 FROM jobs WHERE jobs.id = runs.job_id AND jobs.run_id = runs.id)
		AND NOT EXISTS (SELECT 1 FROM savepoints WHERE savepoints.job_id = runs.job_id AND savepoints.run_id = runs.id)
		AND NOT EXISTS (SELECT 1 FROM strays WHERE strays.run_id = runs.id)
		AND NOT EXISTS (SELECT 1 FROM runs later WHERE later.state IN @live AND later.job_id = runs.job_id
			AND INSTR(later.orders, runs.id) > 0)`},
}

// PruneHistory deletes what jobs did before a time, and counts the rows. Jobs, their versions and their savepoints stay.
func (s *Store) PruneHistory(ctx context.Context, before Time) (int, error) {
	count, err := s.prune(ctx, before, historyExpiries...)
	if err != nil {
		return count, err
	}
	return count, s.FreeJars(ctx) // A run may have been the last to have one.
}

// PruneSamples deletes the samples that were taken before a time, and counts them.
func (s *Store) PruneSamples(ctx context.Context, before Time) (int, error) {
	return s.prune(ctx, before, expiry{table: "table_samples", old: "1 = 1"})
}

func (s *Store) prune(ctx context.Context, before Time, expiries ...expiry) (count int, err error) {
	for _, e := range expiries {
		// An id starts with the time of its making, so the primary key finds the old rows.
		query := fmt.Sprintf("SELECT id FROM %s WHERE id > @after AND id < @first AND %s ORDER BY id LIMIT %d", e.table, e.old, pruneBatch)
		values := map[string]any{
			"after":  "",
			"first":  fmt.Sprintf("%012x", max(int64(before), 0)),
			"cutoff": int64(before),
			"live":   liveStates,
		}
		for {
			var ids []string
			if err := s.db.WithContext(ctx).Raw(query, values).Scan(&ids).Error; err != nil {
				return count, err
			} else if len(ids) == 0 {
				break
			}
			if err := s.transact(ctx, func(tx *gorm.DB) error { return e.delete(tx, ids) }); err != nil {
				return count, err
			}
			count = count + len(ids)
			values["after"] = ids[len(ids)-1]
		}
	}
	return count, nil
}

func (e expiry) delete(tx *gorm.DB, ids []string) error {
	if e.dependent != "" {
		if err := tx.Exec(e.dependent, ids).Error; err != nil {
			return err
		}
	}
	return tx.Exec("DELETE FROM "+e.table+" WHERE id IN ?", ids).Error
}
