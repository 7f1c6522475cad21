package alerts

import (
	"bytes"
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
	"sluice/internal/connector/spec"
)

const (
	maxAttempts = 10
	sendTimeout = 10 * time.Second
	atOnce      = 16
)

// Policies gives a workspace's secrets, and the hosts that it may reach.
type Policies func(ctx context.Context, workspace string) (secrets.Policy, error)

// revealed gives a webhook with the secret that it may name as its key, and the hosts that it may then reach.
func revealed(ctx context.Context, hook store.Webhook, policies Policies) (*store.Webhook, hosts.Limit, error) {
	policy, err := policies(ctx, hook.Workspace)
	limit := policy.Limit
	if err == nil && spec.IsReference(hook.Secret) {
		hook.Secret, limit, err = policy.Open(ctx, spec.References(hook.Secret)[0])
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
	return &http.Client{Transport: transport, Timeout: sendTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}, err
}

// Send makes one attempt at a delivery. Its errors leave out the address, which is often the secret.
func Send(ctx context.Context, hook *store.Webhook, d *store.Delivery, policies Policies) error {
	hook, limit, err := revealed(ctx, *hook, policies)
	if err != nil {
		return err
	}
	address, header, body, err := message(hook, d, time.Now())
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return errors.New("the webhook's address is malformed")
	}
	request.Header, request.Close = header, true
	client, err := clientFor(request, limit)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok && errors.Is(err, hosts.ErrRefused) {
		return failed.Err
	} else if ok {
		return fmt.Errorf("the webhook does not answer: %w", failed.Err)
	} else if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the webhook answered %d", response.StatusCode)
	}
	// DingTalk, Feishu and WeCom refuse with 200 and a code.
	var outcome struct{ Errcode, Code int }
	if json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&outcome) == nil && hook.Format != "json" && cmp.Or(outcome.Errcode, outcome.Code) != 0 {
		return fmt.Errorf("the webhook answered with the error code %d", cmp.Or(outcome.Errcode, outcome.Code))
	}
	return nil
}

// Deliver sends what is due until ctx ends. A failed attempt doubles the wait before the next.
func Deliver(ctx context.Context, s *store.Store, policies Policies, cfg config.Config, log *slog.Logger) {
	ticker := time.NewTicker(cfg.Jobs.Poll)
	defer ticker.Stop()
	for ctx.Err() == nil {
		due, _ := s.TakeDeliveries(ctx, atOnce, 3*sendTimeout) // The reconciler reports a store that is away.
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
					d.State, d.Error, d.Due = store.Pending, err.Error(), store.Now().Add(cfg.Alerts.Retry<<(d.Attempts-1))
				}
				if err != nil && d.Attempts >= maxAttempts {
					d.State = store.Failed
					log.Warn("an alert could not be delivered", "webhook", d.WebhookID, "error", err)
				}
				_ = s.RecordDelivery(ctx, d) // Unrecorded, it is sent again.
			})
		}
		sending.Wait()
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}
