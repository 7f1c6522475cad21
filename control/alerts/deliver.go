package alerts

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"sluice/control/config"
	"sluice/control/store"
)

const (
	maxAttempts = 10
	// maxTaken is how many deliveries a server takes from the store at a time.
	maxTaken = 500
	// maxConcurrent is how many messages it sends at a time.
	maxConcurrent = 16
)

// destination is where a message goes. Webhooks that differ only in their job or their events share one.
type destination struct{ workspace, format, url, secret string }

// group is the deliveries that are due at one destination.
type group struct {
	hook       *store.Webhook
	deliveries []*store.Delivery
}

// courier sends the deliveries of a store.
type courier struct {
	store    *store.Store
	policies Policies
	retry    time.Duration
	log      *slog.Logger
	pace     pace
	slots    chan struct{}
	working  sync.WaitGroup

	mu sync.Mutex
	// busy holds the ids of the webhooks that are being sent to, or that rest. Their alerts gather in the store meanwhile.
	busy map[string]bool
}

// Deliver sends what is due until ctx ends. A failed attempt doubles the wait before the next.
func Deliver(ctx context.Context, s *store.Store, policies Policies, cfg config.Config, log *slog.Logger) {
	c := &courier{
		store:    s,
		policies: policies,
		retry:    cfg.Alerts.Retry,
		log:      log,
		pace:     pace{free: map[string]time.Time{}},
		slots:    make(chan struct{}, maxConcurrent),
		busy:     map[string]bool{},
	}
	defer c.working.Wait()
	for ctx.Err() == nil {
		for _, g := range c.takeGroups(ctx) {
			c.setBusy(g, true)
			c.working.Go(func() {
				defer c.setBusy(g, false)
				c.deliver(ctx, g)
			})
		}
		sleep(ctx, cfg.Jobs.Poll)
	}
}

func (c *courier) takeGroups(ctx context.Context) map[destination]*group {
	c.mu.Lock()
	busy := slices.Collect(maps.Keys(c.busy))
	c.mu.Unlock()
	due, _ := c.store.TakeDeliveries(ctx, maxTaken, 3*sendTimeout, busy...) // The reconciler reports an outage of the store.

	hooks := map[string]*store.Webhook{}
	groups := map[destination]*group{}
	for _, d := range due {
		if hooks[d.WebhookID] == nil {
			hook, err := c.store.Webhook(ctx, d.Workspace, d.WebhookID)
			if err != nil { // It has been deleted, or else the delivery is due again soon.
				continue
			}
			hooks[d.WebhookID] = hook
		}

		hook := hooks[d.WebhookID]
		to := destination{workspace: hook.Workspace, format: hook.Format, url: hook.URL, secret: hook.Secret}
		if groups[to] == nil {
			groups[to] = &group{hook: hook}
		}
		groups[to].deliveries = append(groups[to].deliveries, d)
	}
	return groups
}

func (c *courier) setBusy(g *group, busy bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, d := range g.deliveries {
		if busy {
			c.busy[d.WebhookID] = true
		} else {
			delete(c.busy, d.WebhookID)
		}
	}
}

// deliver sends a program each alert by itself, and people all of them in one message.
func (c *courier) deliver(ctx context.Context, g *group) {
	gap, forPeople := gaps[g.hook.Format]
	if !forPeople {
		var sending sync.WaitGroup
		for _, d := range g.deliveries {
			sending.Go(func() { c.record(ctx, c.send(ctx, g.hook, d), d) })
		}
		sending.Wait()
		return
	}

	sleep(ctx, c.pace.reserve(g.hook.URL, gap))
	err := c.send(ctx, g.hook, g.deliveries...)
	if limited, ok := errors.AsType[rateLimited](err); ok {
		gap = max(gap, limited.wait)
	}
	c.pace.rest(g.hook.URL, gap)
	c.record(ctx, err, g.deliveries...)
	sleep(ctx, gap)
}

func (c *courier) send(ctx context.Context, hook *store.Webhook, deliveries ...*store.Delivery) error {
	c.slots <- struct{}{}
	defer func() { <-c.slots }()
	return sendTogether(ctx, hook, deliveries, c.policies)
}

// record stores the outcome of an attempt. If that fails, the alerts are sent again.
func (c *courier) record(ctx context.Context, failure error, deliveries ...*store.Delivery) {
	for _, d := range deliveries {
		d.State = store.Finished
		d.Error = ""
		if failure != nil {
			d.State = store.Pending
			d.Error = failure.Error()
			d.Due = store.Now().Add(c.retry << (d.Attempts - 1))
		}
		if failure != nil && d.Attempts >= maxAttempts {
			d.State = store.Failed
			c.log.Warn("an alert could not be delivered", "webhook", d.WebhookID, "error", failure)
		}
		_ = c.store.RecordDelivery(ctx, d)
	}
}

func sleep(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}
