package store

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"
)

// Webhook is an address that is told of jobs' events. Its URL and its secret are never shown.
type Webhook struct {
	ID        string
	Workspace string
	Name      string
	URL       string
	Format    string
	Secret    string
	Events    []EventType `gorm:"serializer:json"`
	JobID     string
	Created   Time
}

func (h *Webhook) takes(kind EventType) bool { return slices.Contains(h.Events, kind) }

// Alert is what a webhook is told.
type Alert struct {
	Event
	JobName string `json:"jobName"`
}

// Delivery is one alert on its way to one webhook.
type Delivery struct {
	ID        string
	Workspace string
	WebhookID string
	Alert     Alert `gorm:"serializer:json"`
	State     State
	Attempts  int
	Error     string
	Due       Time
}

func newDelivery(hook *Webhook, alert Alert) *Delivery {
	return &Delivery{ID: NewID(), Workspace: hook.Workspace, WebhookID: hook.ID, Alert: alert, State: Pending}
}

// CreateWebhook stores a webhook.
func (s *Store) CreateWebhook(ctx context.Context, hook *Webhook) error {
	return s.db.WithContext(ctx).Create(hook).Error
}

// Webhook reads one webhook.
func (s *Store) Webhook(ctx context.Context, workspace, id string) (*Webhook, error) {
	return one[Webhook](s.in(ctx, workspace).Where("id = ?", id), "webhook", id)
}

// Webhooks lists webhooks, the newest first.
func (s *Store) Webhooks(ctx context.Context, workspace string, p Paging) (Page[*Webhook], error) {
	return newestFirst(s.in(ctx, workspace), p, func(h *Webhook) string { return h.ID })
}

// DeleteWebhook removes a webhook with its deliveries.
func (s *Store) DeleteWebhook(ctx context.Context, hook *Webhook) error {
	return s.transact(ctx, func(tx *gorm.DB) error {
		if err := tx.Where("webhook_id = ?", hook.ID).Delete(&Delivery{}).Error; err != nil {
			return err
		}
		return tx.Delete(hook).Error
	})
}

// Deliveries lists those of a webhook, the newest first.
func (s *Store) Deliveries(ctx context.Context, hook *Webhook, p Paging) (Page[*Delivery], error) {
	return newestFirst(s.db.WithContext(ctx).Where("webhook_id = ?", hook.ID), p, func(d *Delivery) string { return d.ID })
}

// TakeDeliveries gives some that are due, except those of some webhooks, and counts an attempt at each. Nobody takes them
// again for a time. Of several servers only the newest gets any, so that it alone paces the messages.
func (s *Store) TakeDeliveries(ctx context.Context, most int, hold time.Duration, except ...string) (taken []*Delivery, err error) {
	query := s.db.WithContext(ctx).Where("state = ? AND due <= ?", Pending, Now())
	if len(except) > 0 {
		query = query.Where("webhook_id NOT IN ?", except)
	}
	if last := s.renewal.Load(); last != nil {
		query = query.Where("NOT EXISTS (SELECT 1 FROM servers WHERE servers.id > ? AND expires > "+s.now+")", last.server)
	}
	due, err := all[Delivery](query.Order("id").Limit(most))
	if err != nil || len(due) == 0 {
		return nil, err
	}

	err = s.transact(ctx, func(tx *gorm.DB) error {
		for _, d := range due {
			result := tx.Model(&Delivery{}).Where("id = ? AND attempts = ?", d.ID, d.Attempts).
				Updates(&Delivery{Attempts: d.Attempts + 1, Due: Now().Add(hold)})
			if result.Error != nil {
				return result.Error
			}
			if result.RowsAffected > 0 {
				d.Attempts++
				taken = append(taken, d)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return taken, nil
}

// RecordDelivery stores the outcome of an attempt.
func (s *Store) RecordDelivery(ctx context.Context, d *Delivery) error {
	return s.db.WithContext(ctx).Model(d).Select("state", "error", "due").Updates(d).Error
}
