package alerts

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"time"

	"sluice/control/config"
	"sluice/control/secrets"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/base/hosts"
	"sluice/internal/mask"
)

const (
	maxAttempts = 10
	sendTimeout = 10 * time.Second
	// maxConcurrent is how many deliveries a server sends at a time.
	maxConcurrent = 16
	maxResponse   = 64 << 10
)

// Policies gives a workspace's secrets, and the hosts that it may reach.
type Policies func(ctx context.Context, workspace string) (secrets.Policy, error)

// resolveSecret returns a copy of a webhook with its signing key in place of a reference to a named secret, and the
// hosts that it may then reach.
func resolveSecret(ctx context.Context, hook store.Webhook, policies Policies) (*store.Webhook, hosts.Limit, error) {
	policy, err := policies(ctx, hook.Workspace)
	limit := policy.Limit
	if err == nil && mask.IsReference(hook.Secret) {
		hook.Secret, limit, err = policy.Open(ctx, mask.References(hook.Secret)[0])
	}
	if err != nil && fault.KindOf(err) == fault.Internal {
		err = errors.New("the store does not answer")
	}
	return &hook, limit, err
}

// clientFor gives a client for one request, which follows no redirect.
func clientFor(request *http.Request, limit hosts.Limit) (*http.Client, error) {
	proxy, err := http.ProxyFromEnvironment(request)
	transport := &http.Transport{DialContext: limit.Dial}
	if proxy != nil { // It is the proxy that dials, so the address is judged as it is written.
		transport = &http.Transport{Proxy: http.ProxyURL(proxy)}
		err = limit.CheckURL(request.URL)
	}
	return &http.Client{
		Transport:     transport,
		Timeout:       sendTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, err
}

// Send makes one attempt at a delivery. Its errors leave out the address, which is often the secret.
func Send(ctx context.Context, hook *store.Webhook, d *store.Delivery, policies Policies) error {
	hook, limit, err := resolveSecret(ctx, *hook, policies)
	if err != nil {
		return err
	}
	request, err := newRequest(ctx, hook, d, time.Now())
	if err != nil {
		return err
	}
	client, err := clientFor(request, limit)
	if err != nil {
		return err
	}

	response, err := client.Do(request)
	if err != nil {
		return withoutAddress(err)
	}
	defer func() { _ = response.Body.Close() }()
	return checkResponse(hook, response)
}

func withoutAddress(err error) error {
	failed, quotesAddress := errors.AsType[*url.Error](err)
	switch {
	case !quotesAddress:
		return err
	case errors.Is(err, hosts.ErrRefused):
		return failed.Err
	}
	return fmt.Errorf("the webhook does not answer: %w", failed.Err)
}

func checkResponse(hook *store.Webhook, response *http.Response) error {
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the webhook answered %d", response.StatusCode)
	}

	// DingTalk, Feishu and WeCom refuse a message with the status 200 and a code in the body.
	var outcome struct{ Errcode, Code int }
	isJSON := json.NewDecoder(io.LimitReader(response.Body, maxResponse)).Decode(&outcome) == nil
	if code := cmp.Or(outcome.Errcode, outcome.Code); isJSON && hook.Format != "json" && code != 0 {
		return fmt.Errorf("the webhook answered with the error code %d", code)
	}
	return nil
}

// Deliver sends what is due until ctx ends. A failed attempt doubles the wait before the next.
func Deliver(ctx context.Context, s *store.Store, policies Policies, cfg config.Config, log *slog.Logger) {
	ticker := time.NewTicker(cfg.Jobs.Poll)
	defer ticker.Stop()
	for ctx.Err() == nil {
		due, _ := s.TakeDeliveries(ctx, maxConcurrent, 3*sendTimeout) // The reconciler reports an outage of the store.
		var sending sync.WaitGroup
		for _, d := range due {
			sending.Go(func() {
				hook, err := s.Webhook(ctx, d.Workspace, d.WebhookID)
				if err == nil {
					err = Send(ctx, hook, d, policies)
				}
				d.State = store.Finished
				d.Error = ""
				if err != nil {
					d.State = store.Pending
					d.Error = err.Error()
					d.Due = store.Now().Add(cfg.Alerts.Retry << (d.Attempts - 1))
				}
				if err != nil && d.Attempts >= maxAttempts {
					d.State = store.Failed
					log.Warn("an alert could not be delivered", "webhook", d.WebhookID, "error", err)
				}
				_ = s.RecordDelivery(ctx, d) // If this fails, the alert is sent again.
			})
		}
		sending.Wait()
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}
