package admin

import (
	"cmp"
	"context"
	"strings"

	"sluice/control/alerts"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/mask"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/check"
	"sluice/sqlgateway/internal/sandbox"
)

// Webhooks keeps the addresses that are told of jobs' events.
type Webhooks struct {
	Store   *store.Store
	Sandbox sandbox.Sandbox
}

// Webhook is one of those. Its URL and its secret are never shown.
type Webhook struct {
	ID      string          `json:"id"`
	Name    string          `json:"name"`
	Format  string          `json:"format"`
	Events  []api.EventType `json:"events"`
	JobID   string          `json:"job,omitempty"`
	Created api.Time        `json:"created"`
}

func webhookOf(row *store.Webhook) *Webhook {
	return &Webhook{
		ID:      row.ID,
		Name:    row.Name,
		Format:  row.Format,
		Events:  api.Map(row.Events, func(t store.EventType) api.EventType { return api.EventType(t) }),
		JobID:   row.JobID,
		Created: api.Time(row.Created),
	}
}

// NewWebhook is an address to tell of jobs' events.
type NewWebhook struct {
	Name   string          `json:"name"`
	URL    string          `json:"url" doc:"For email, smtp://USER@HOST:PORT?from=ADDRESS&to=ADDRESSES. It is never shown again."`
	Format string          `json:"format,omitempty" enum:"json,slack,dingtalk,feishu,wecom,email"`
	Secret string          `json:"secret,omitempty" doc:"The key of the signatures; required for json. For email, the password. It may be ${secret:NAME}, and is never shown again."`
	Events []api.EventType `json:"events,omitempty" doc:"By default: failed, repeated_restarts, stale_checkpoint, long_unreachable, rolled_back, lagging and recovered."`
	Job    string          `json:"job,omitempty" doc:"Only this job's."`
}

// Add stores a webhook.
func (w *Webhooks) Add(ctx context.Context, caller api.Caller, q NewWebhook) (*Webhook, error) {
	row := &store.Webhook{
		ID:        store.NewID(),
		Workspace: caller.Workspace,
		Name:      q.Name,
		URL:       q.URL,
		Format:    cmp.Or(q.Format, "json"),
		Secret:    q.Secret,
		Events:    api.Map(q.Events, func(t api.EventType) store.EventType { return store.EventType(t) }),
		JobID:     q.Job,
		Created:   store.Now(),
	}
	if len(row.Events) == 0 {
		row.Events = store.Alerts
	}
	if err := cmp.Or(check.Name("webhook", q.Name), checkAddress(row), w.checkSecret(ctx, row)); err != nil {
		return nil, err
	}
	if q.Job != "" {
		if _, err := w.Store.Job(ctx, caller.Workspace, q.Job); err != nil {
			return nil, err
		}
	}
	return webhookOf(row), w.Store.CreateWebhook(ctx, row)
}

func checkAddress(hook *store.Webhook) error {
	if hook.Format != alerts.Email {
		return checkURL(hook.URL)
	}
	if err := alerts.CheckEmail(hook); err != nil {
		return fault.Invalid.New("%v", err)
	}
	return nil
}

func (w *Webhooks) checkSecret(ctx context.Context, hook *store.Webhook) error {
	switch {
	case hook.Format == "json" && hook.Secret == "":
		return fault.Invalid.New("a json webhook needs a secret, with which its messages are signed")
	case mask.IsReference(hook.Secret):
		_, err := w.Store.Secret(ctx, hook.Workspace, mask.References(hook.Secret)[0])
		if fault.KindOf(err) == fault.NotFound {
			return fault.Invalid.New("%v", err)
		}
		return err
	case strings.Contains(hook.URL+hook.Secret, mask.ReferenceStart):
		return fault.Invalid.New("a named secret can be a webhook's whole secret, and no other part of it")
	}
	return nil
}

// List lists webhooks.
func (w *Webhooks) List(ctx context.Context, caller api.Caller, p api.Paging) (api.Page[*Webhook], error) {
	page, err := w.Store.Webhooks(ctx, caller.Workspace, store.Paging(p))
	return api.MapPage(page, webhookOf), err
}

// Delete removes a webhook.
func (w *Webhooks) Delete(ctx context.Context, caller api.Caller, q api.ID) error {
	hook, err := w.Store.Webhook(ctx, caller.Workspace, q.ID)
	if err != nil {
		return err
	}
	return w.Store.DeleteWebhook(ctx, hook)
}

// Alert is what a webhook is told.
type Alert struct {
	api.Event
	JobName string `json:"jobName"`
}

// Delivery is one alert on its way to one webhook.
type Delivery struct {
	ID        string    `json:"id"`
	WebhookID string    `json:"webhook"`
	Alert     Alert     `json:"alert"`
	State     api.State `json:"state" doc:"pending, finished or failed."`
	Attempts  int       `json:"attempts"`
	Error     string    `json:"error,omitempty" doc:"Of the last attempt."`
}

func deliveryOf(row *store.Delivery) *Delivery {
	return &Delivery{
		ID:        row.ID,
		WebhookID: row.WebhookID,
		Alert:     Alert{Event: api.EventOf(&row.Alert.Event), JobName: row.Alert.JobName},
		State:     api.State(row.State),
		Attempts:  row.Attempts,
		Error:     row.Error,
	}
}

// Test sends a message at once, and only once.
func (w *Webhooks) Test(ctx context.Context, caller api.Caller, q api.ID) (*Delivery, error) {
	hook, err := w.Store.Webhook(ctx, caller.Workspace, q.ID)
	if err != nil {
		return nil, err
	}
	event := store.Event{ID: store.NewID(), Type: store.Requested, Message: "this is a test of the webhook", Created: store.Now()}
	delivery := &store.Delivery{
		ID:        event.ID,
		WebhookID: hook.ID,
		Alert:     store.Alert{Event: event, JobName: "none"},
		State:     store.Finished,
		Attempts:  1,
	}
	if err := alerts.Send(ctx, hook, delivery, w.Sandbox.Policy); err != nil {
		delivery.State = store.Failed
		delivery.Error = err.Error()
	}
	return deliveryOf(delivery), nil
}

// Deliveries lists what was sent to a webhook, or is still to be.
func (w *Webhooks) Deliveries(ctx context.Context, caller api.Caller, q api.Sublist) (api.Page[*Delivery], error) {
	hook, err := w.Store.Webhook(ctx, caller.Workspace, q.ID)
	if err != nil {
		return api.Page[*Delivery]{}, err
	}
	page, err := w.Store.Deliveries(ctx, hook, store.Paging(q.Paging))
	return api.MapPage(page, deliveryOf), err
}
