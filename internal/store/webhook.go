package store

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"
)

// AlertKind says what an alert is about.
type AlertKind string

// The kinds of alert.
const (
	AlertFailed      AlertKind = "failed"
	AlertRestarts    AlertKind = "restarts"
	AlertStale       AlertKind = "stale_checkpoint"
	AlertUnreachable AlertKind = "unreachable"
	AlertRolledBack  AlertKind = "rolled_back"
	AlertTest        AlertKind = "test"
)

// Values lists the kinds.
func (AlertKind) Values() []AlertKind {
	return []AlertKind{AlertFailed, AlertRestarts, AlertStale, AlertUnreachable, AlertRolledBack, AlertTest}
}

// Alert is something that an operator should know.
type Alert struct {
	Kind    AlertKind `json:"kind"`
	Job     string    `json:"job,omitempty"`
	JobName string    `json:"jobName,omitempty"`
	Run     string    `json:"run,omitempty"`
	Message string    `json:"message"`
	Time    Time      `json:"time"`
}

// Webhook is an address that alerts go to. Chat services put a token in the
// URL, so that is as secret as the signing key.
type Webhook struct {
	Workspace string      `json:"-" gorm:"primaryKey"`
	Name      string      `json:"name" gorm:"primaryKey"`
	URL       string      `json:"-"`
	Format    string      `json:"format"`
	Secret    string      `json:"-"`
	Kinds     []AlertKind `json:"kinds,omitempty" gorm:"serializer:json" doc:"Absent means every kind."`
	Created   Time        `json:"created"`
}

// Delivery is one alert on its way to one webhook.
type Delivery struct {
	ID        string `json:"id"`
	Workspace string `json:"-"`
	Webhook   string `json:"-"`
	Alert     Alert  `json:"alert" gorm:"serializer:json"`
	State     State  `json:"state" enum:"pending,finished,failed"`
	Attempts  int    `json:"attempts"`
	Due       Time   `json:"-"`
	Error     string `json:"error,omitempty" doc:"Why the last attempt failed."`
}

// CreateWebhook registers a webhook under a new name.
func (s *Store) CreateWebhook(ctx context.Context, hook *Webhook) error {
	return named(s.db.WithContext(ctx).Create(hook).Error, "webhook", hook.Name)
}

// Webhook returns a webhook by name.
func (s *Store) Webhook(ctx context.Context, workspace, name string) (*Webhook, error) {
	return one[Webhook](s.in(ctx, workspace).Where("name = ?", name), "webhook", name)
}

// Webhooks lists webhooks by name.
func (s *Store) Webhooks(ctx context.Context, workspace string, p Paging) (Page[*Webhook], error) {
	return list(s.in(ctx, workspace), p, byName, func(w *Webhook) string { return w.Name })
}

// DeleteWebhook removes a webhook and its deliveries.
func (s *Store) DeleteWebhook(ctx context.Context, hook *Webhook) error {
	return s.transact(ctx, func(tx *gorm.DB) error {
		if err := tx.Where("workspace = ? AND webhook = ?", hook.Workspace, hook.Name).Delete(&Delivery{}).Error; err != nil {
			return err
		}
		return tx.Delete(hook).Error
	})
}

// Deliveries lists what was sent to a webhook, newest first.
func (s *Store) Deliveries(ctx context.Context, hook *Webhook, p Paging) (Page[*Delivery], error) {
	return list(s.in(ctx, hook.Workspace).Where("webhook = ?", hook.Name), p, newestFirst, func(d *Delivery) string { return d.ID })
}

func queueAlerts(tx *gorm.DB, workspace string, alerts []Alert) error {
	if len(alerts) == 0 {
		return nil
	}
	var hooks []Webhook
	if err := tx.Where("workspace = ?", workspace).Find(&hooks).Error; err != nil {
		return err
	}
	var deliveries []Delivery
	for _, alert := range alerts {
		for _, hook := range hooks {
			if len(hook.Kinds) == 0 || slices.Contains(hook.Kinds, alert.Kind) {
				deliveries = append(deliveries, Delivery{ID: NewID(), Workspace: workspace, Webhook: hook.Name, Alert: alert, State: Pending})
			}
		}
	}
	return tx.CreateInBatches(deliveries, 100).Error
}

// ClaimDeliveries takes up to limit deliveries that are due, counts the
// attempt, and keeps other servers from them for the time given.
func (s *Store) ClaimDeliveries(ctx context.Context, limit int, hold time.Duration) ([]*Delivery, error) {
	db := s.db.WithContext(ctx)
	var due, claimed []*Delivery
	if err := db.Where("state = ? AND due <= ?", Pending, Now()).Order("id").Limit(limit).Find(&due).Error; err != nil {
		return nil, err
	}
	for _, delivery := range due {
		claim := db.Model(&Delivery{}).Where("id = ? AND attempts = ?", delivery.ID, delivery.Attempts).
			Updates(map[string]any{"attempts": delivery.Attempts + 1, "due": Now().Add(hold)})
		if claim.Error != nil {
			return claimed, claim.Error
		}
		if claim.RowsAffected > 0 {
			delivery.Attempts++
			claimed = append(claimed, delivery)
		}
	}
	return claimed, nil
}

// UpdateDelivery records the outcome of an attempt.
func (s *Store) UpdateDelivery(ctx context.Context, delivery *Delivery) error {
	return s.db.WithContext(ctx).Select("state", "due", "error").Updates(delivery).Error
}
