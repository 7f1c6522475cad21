package sqlgateway

import (
	"cmp"
	"context"
	"strings"

	"sluice/control/alerts"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/connector/spec"
)

// NewWebhook is an address to tell of jobs' events.
type NewWebhook struct {
	Name   string            `json:"name"`
	URL    string            `json:"url" doc:"It is never shown again."`
	Format string            `json:"format,omitempty" enum:"json,slack,dingtalk,feishu,wecom"`
	Secret string            `json:"secret,omitempty" doc:"The key of the signatures; required for json. It may be ${secret:NAME}, and is never shown again."`
	Events []store.EventType `json:"events,omitempty" doc:"By default: failed, repeated_restarts, stale_checkpoint, long_unreachable and rolled_back."`
	Job    string            `json:"job,omitempty" doc:"Only this job's."`
}

// AddWebhook stores a webhook.
func (w *Workspace) AddWebhook(ctx context.Context, q NewWebhook) (*store.Webhook, error) {
	hook := &store.Webhook{ID: store.NewID(), Workspace: w.name, Name: q.Name, URL: q.URL, Format: cmp.Or(q.Format, "json"), Secret: q.Secret, Events: q.Events, JobID: q.Job, Created: store.Now()}
	if len(hook.Events) == 0 {
		hook.Events = store.Alerts
	}
	err := cmp.Or(checkName("webhook", q.Name), checkURL(q.URL))
	if err == nil && hook.Format == "json" && q.Secret == "" {
		err = fault.Invalid.New("a json webhook needs a secret, with which its messages are signed")
	}
	if err == nil && spec.IsReference(q.Secret) {
		_, err = w.store.Secret(ctx, w.name, spec.References(q.Secret)[0])
		if fault.KindOf(err) == fault.NotFound {
			err = fault.Invalid.New("%v", err)
		}
	} else if err == nil && strings.Contains(q.URL+q.Secret, spec.ReferenceStart) {
		err = fault.Invalid.New("a named secret can be a webhook's whole secret, and no other part of it")
	}
	if err == nil && q.Job != "" {
		_, err = w.store.Job(ctx, w.name, q.Job)
	}
	if err != nil {
		return nil, err
	}
	return hook, w.store.CreateWebhook(ctx, hook)
}

// Webhooks lists webhooks.
func (w *Workspace) Webhooks(ctx context.Context, p store.Paging) (store.Page[*store.Webhook], error) {
	return w.store.Webhooks(ctx, w.name, p)
}

// DeleteWebhook removes a webhook.
func (w *Workspace) DeleteWebhook(ctx context.Context, q ID) error {
	hook, err := w.store.Webhook(ctx, w.name, q.ID)
	if err != nil {
		return err
	}
	return w.store.DeleteWebhook(ctx, hook)
}

// TestWebhook sends a message at once, and only once.
func (w *Workspace) TestWebhook(ctx context.Context, q ID) (*store.Delivery, error) {
	hook, err := w.store.Webhook(ctx, w.name, q.ID)
	if err != nil {
		return nil, err
	}
	event := store.Event{ID: store.NewID(), Type: store.Requested, Message: "this is a test of the webhook", Created: store.Now()}
	d := &store.Delivery{ID: event.ID, WebhookID: hook.ID, Alert: store.Alert{Event: event, JobName: "none"}, State: store.Finished, Attempts: 1}
	if err := alerts.Send(ctx, hook, d, w.policy); err != nil {
		d.State = store.Failed
		d.Error = err.Error()
	}
	return d, nil
}

// Deliveries lists what was sent to a webhook, or is still to be.
func (w *Workspace) Deliveries(ctx context.Context, q Of) (store.Page[*store.Delivery], error) {
	hook, err := w.store.Webhook(ctx, w.name, q.ID)
	if err != nil {
		return store.Page[*store.Delivery]{}, err
	}
	return w.store.Deliveries(ctx, hook, q.Paging)
}
