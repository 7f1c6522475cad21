package store

import (
	"context"
	"time"

	"gorm.io/gorm/clause"
)

type server struct {
	ID      string
	Address string
	Expires Time
}

// renewal is the outcome of an attempt to renew a lease.
type renewal struct {
	server string
	err    error
}

// aliveServers is SQL for the ids of the servers whose leases hold.
func (s *Store) aliveServers() string {
	return "(SELECT id FROM servers WHERE expires > " + s.now + ")"
}

// RenewLease says that a server is alive, and where the others reach it.
func (s *Store) RenewLease(ctx context.Context, id, address string, length time.Duration) error {
	until := clause.Expr{SQL: s.now + " + ?", Vars: []any{length.Milliseconds()}}
	err := s.db.WithContext(ctx).Model(&server{}).Clauses(clause.OnConflict{
		Columns:   []clause.Column{{Name: "id"}},
		DoUpdates: clause.Assignments(map[string]any{"expires": until}),
	}).
		Create(map[string]any{"id": id, "address": address, "expires": until}).Error
	s.renewal.Store(&renewal{server: id, err: err})
	return err
}

// CheckWrites finds a store that still answers but takes nothing. A server renews its lease all the time, so a write is
// only tried here if the latest renewal has failed.
func (s *Store) CheckWrites(ctx context.Context) error {
	last := s.renewal.Load()
	if last == nil || last.err == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	return s.db.WithContext(ctx).Exec("UPDATE servers SET expires = expires + 1 WHERE id = ?", last.server).Error
}

// EndLease lets the other servers take over at once, and forgets those that are long gone.
func (s *Store) EndLease(ctx context.Context, id string) error {
	return s.db.WithContext(ctx).Where("id = ? OR expires < "+s.now+" - ?", id, time.Hour.Milliseconds()).Delete(&server{}).Error
}

// ServerAddress gives the address of a server that is alive.
func (s *Store) ServerAddress(ctx context.Context, id string) (string, error) {
	return s.serverAddress(ctx, "id = ?", id)
}

// ServerAddressBySuffix is ServerAddress for a handle that has room only for the last hex digits of the id.
func (s *Store) ServerAddressBySuffix(ctx context.Context, digits string) (string, error) {
	return s.serverAddress(ctx, "id LIKE ?", "%"+digits)
}

func (s *Store) serverAddress(ctx context.Context, condition, id string) (string, error) {
	found, err := one[server](s.db.WithContext(ctx).Where(condition+" AND expires > "+s.now, id), "server", id)
	if err != nil {
		return "", err
	}
	return found.Address, nil
}

// ClaimableRuns lists the runs that are due, and are a server's own or nobody's, the oldest first. Those of a
// server whose lease has run out, and was not given back, are nobody's only with takeOver.
func (s *Store) ClaimableRuns(ctx context.Context, server string, takeOver bool) ([]*Run, error) {
	owners := "(SELECT id FROM servers)"
	if takeOver {
		owners = s.aliveServers()
	}
	const columns = "id, workspace, job_id, cluster, owner, fence, want, EXISTS (SELECT 1 FROM savepoints s " +
		"WHERE s.job_id = runs.job_id AND s.run_id = runs.id AND s.state = ?) AS savepoint_pending"
	return all[Run](s.db.WithContext(ctx).Select(columns, Pending).
		Where("state IN ? AND after_run = '' AND (owner = ? OR owner NOT IN "+owners+")", liveStates, server).Order("id"))
}

// Claim makes a run the server's, under a new fence, unless another server has been quicker.
func (s *Store) Claim(ctx context.Context, run *Run, server string) (bool, error) {
	result := s.db.WithContext(ctx).Model(&Run{}).
		Where("id = ? AND fence = ?", run.ID, run.Fence).Updates(map[string]any{"owner": server, "fence": run.Fence + 1})
	run.Fence++
	return result.RowsAffected > 0, result.Error
}
