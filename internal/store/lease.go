package store

import (
	"context"
	"errors"
	"time"

	"gorm.io/gorm"
)

// ErrLeaseLost means that another server has taken over the job.
var ErrLeaseLost = errors.New("another server has taken over the job")

// Server is one running process. While its row has not expired, it holds its leases.
type Server struct {
	ID      string
	Machine string
	// Address is where the other servers reach it.
	Address string
	Expires Time
}

// Lease is the right to reconcile one job. Token rises with every change of hands.
type Lease struct {
	Workspace string
	JobID     string
	Token     int64
}

// Join registers a server that has just bound its address. A predecessor at
// that address on this machine must therefore be dead, and loses its leases now.
func (s *Store) Join(ctx context.Context, server Server, ttl time.Duration) error {
	err := s.db.WithContext(ctx).
		Where("(machine = ? AND address = ?) OR expires < "+s.now, server.Machine, server.Address).Delete(&Server{}).Error
	if err != nil {
		return err
	}
	return s.Renew(ctx, server, ttl)
}

// Renew extends all of a server's leases.
func (s *Store) Renew(ctx context.Context, server Server, ttl time.Duration) error {
	db, expires := s.db.WithContext(ctx), gorm.Expr(s.now+" + ?", ttl.Milliseconds())
	renewal := db.Model(&Server{ID: server.ID}).Update("expires", expires)
	if renewal.Error != nil || renewal.RowsAffected > 0 {
		return renewal.Error
	}
	return db.Exec("INSERT INTO servers (id, machine, address, expires) VALUES (?, ?, ?, ?)",
		server.ID, server.Machine, server.Address, expires).Error
}

// Leave gives up a server's leases at once.
func (s *Store) Leave(ctx context.Context, serverID string) error {
	return s.db.WithContext(ctx).Delete(&Server{ID: serverID}).Error
}

// LiveServer returns a server whose leases hold.
func (s *Store) LiveServer(ctx context.Context, id string) (*Server, error) {
	return one[Server](s.db.WithContext(ctx).Where("id = ? AND expires >= "+s.now, id), "live server", id)
}

func (s *Store) liveServers() string { return "(SELECT id FROM servers WHERE expires >= " + s.now + ")" }

// claimable selects the jobs with work to do that a server holds or may take.
func (s *Store) claimable(ctx context.Context, serverID string) *gorm.DB {
	return s.db.WithContext(ctx).Model(&Job{}).
		Where("active = ? AND (lease_owner = ? OR lease_owner NOT IN "+s.liveServers()+")", true, serverID)
}

// Claimable lists the jobs of all workspaces that a server holds or may take.
func (s *Store) Claimable(ctx context.Context, serverID string) (jobs []*Job, err error) {
	err = s.claimable(ctx, serverID).Select("id", "workspace", "lease_owner", "lease_token").Find(&jobs).Error
	return jobs, err
}

// Claim takes the lease on a job that Claimable listed, or fails with ErrLeaseLost.
func (s *Store) Claim(ctx context.Context, serverID string, job *Job) (Lease, error) {
	lease := Lease{Workspace: job.Workspace, JobID: job.ID, Token: job.LeaseToken + 1}
	claim := s.claimable(ctx, serverID).Where("id = ? AND lease_token = ?", job.ID, job.LeaseToken).
		Updates(map[string]any{"lease_owner": serverID, "lease_token": lease.Token})
	if claim.Error == nil && claim.RowsAffected == 0 {
		return lease, ErrLeaseLost
	}
	return lease, claim.Error
}

// CheckLease fails with ErrLeaseLost once another server has claimed the job.
func (s *Store) CheckLease(ctx context.Context, lease Lease) error {
	var held int64
	err := s.db.WithContext(ctx).Model(&Job{}).Where("id = ? AND lease_token = ?", lease.JobID, lease.Token).Count(&held).Error
	if err == nil && held == 0 {
		return ErrLeaseLost
	}
	return err
}

// Stray is an id on a cluster that must not run: a run that was given up
// without the cluster's word that it ended, or the job of a debug session.
type Stray struct {
	ID        string
	Workspace string
	Cluster   string
	JobID     string
	RunID     string
	// Server, if set, spares the id for as long as that server lives.
	Server  string
	Expires Time
}

// AddStray records an id to be cancelled.
func (s *Store) AddStray(ctx context.Context, stray *Stray) error {
	return s.db.WithContext(ctx).Save(stray).Error
}

// Strays lists the ids of all workspaces that no live server answers for.
func (s *Store) Strays(ctx context.Context) (strays []*Stray, err error) {
	err = s.db.WithContext(ctx).Where("server NOT IN " + s.liveServers()).Find(&strays).Error
	return strays, err
}

// DeleteStray forgets an id that can no longer run.
func (s *Store) DeleteStray(ctx context.Context, id string) error {
	return s.db.WithContext(ctx).Delete(&Stray{ID: id}).Error
}
