package alerts

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"sluice/control/secrets"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/base/hosts"
	"sluice/internal/mask"
)

const sendTimeout = 10 * time.Second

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
	return sendTogether(ctx, hook, []*store.Delivery{d}, policies)
}

// sendTogether sends one message for all the deliveries, of which the format json takes only one.
func sendTogether(ctx context.Context, hook *store.Webhook, deliveries []*store.Delivery, policies Policies) error {
	hook, limit, err := resolveSecret(ctx, *hook, policies)
	if err != nil {
		return err
	}
	if hook.Format == Email {
		return sendMail(ctx, hook, deliveries, limit)
	}
	request, err := newRequest(ctx, hook, deliveries, time.Now())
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
