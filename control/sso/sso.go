// Package sso logs users in through an OpenID Connect provider, by the authorization code flow with PKCE.
package sso

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"sluice/control/access"
	"sluice/control/config"
	"sluice/internal/base/fault"
)

var client = &http.Client{Timeout: 15 * time.Second}

// Provider is asked for its addresses at the first login, so that a server starts while it is away.
type Provider struct {
	config config.OIDC
	found  atomic.Pointer[oidc.Provider]
}

// New returns the provider that is configured.
func New(cfg config.OIDC) *Provider { return &Provider{config: cfg} }

// Attempt is one login. Its secret stays with the browser, so any server can finish what another began.
type Attempt struct{ Secret, Callback string }

// NewAttempt begins a login that the provider is to end at callback.
func NewAttempt(callback string) Attempt {
	return Attempt{Secret: oauth2.GenerateVerifier(), Callback: callback}
}

// derived gives a value that is tied to the attempt, and does not give its secret away.
func (a Attempt) derived(purpose string) string { return access.HashToken(purpose + " " + a.Secret) }

// Person is who the provider vouches for.
type Person struct {
	Issuer, Subject, Name string
	Groups                []string
}

func (p *Provider) discover(ctx context.Context, a Attempt) (found *oidc.Provider, _ *oauth2.Config, err error) {
	found = p.found.Load()
	if found == nil {
		found, err = oidc.NewProvider(oidc.ClientContext(ctx, client), p.config.Issuer)
		if err != nil {
			return nil, nil, fault.Unavailable.New("the identity provider cannot be used (the setting auth.oidc.issuer): %.200v", err)
		}
		p.found.Store(found)
	}
	return found, &oauth2.Config{
		ClientID:     p.config.ClientID,
		ClientSecret: p.config.ClientSecret,
		Endpoint:     found.Endpoint(),
		RedirectURL:  a.Callback,
		Scopes:       append([]string{oidc.ScopeOpenID, "profile", "email"}, p.config.Scopes...),
	}, nil
}

// Begin gives the provider's page to send the browser to.
func (p *Provider) Begin(ctx context.Context, a Attempt) (string, error) {
	_, flow, err := p.discover(ctx, a)
	if err != nil {
		return "", err
	}
	return flow.AuthCodeURL(a.derived("state"), oidc.Nonce(a.derived("nonce")), oauth2.S256ChallengeOption(a.Secret)), nil
}

// Finish checks what the browser has come back with.
func (p *Provider) Finish(ctx context.Context, a Attempt, state, code string) (*Person, error) {
	if a.Secret == "" || subtle.ConstantTimeCompare([]byte(state), []byte(a.derived("state"))) != 1 {
		return nil, fault.Unauthenticated.New("this login was not begun in this browser, or took too long; try again")
	}
	found, flow, err := p.discover(ctx, a)
	if err != nil {
		return nil, err
	}
	ctx = oidc.ClientContext(ctx, client)
	granted, err := flow.Exchange(ctx, code, oauth2.VerifierOption(a.Secret))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // Its body may quote the client's secret.
		status := refusal.Response.Status
		return nil, fault.Unauthenticated.New("the identity provider refused the login: %s %.50s", status, refusal.ErrorCode)
	} else if err != nil {
		return nil, fault.Unavailable.New("the identity provider does not answer: %v", err)
	}

	rawToken, _ := granted.Extra("id_token").(string)
	person, err := p.verify(ctx, found, a, rawToken)
	if err != nil {
		return nil, fault.Unauthenticated.New("the identity provider's token is refused: %v", err)
	}
	return person, nil
}

func (p *Provider) verify(ctx context.Context, provider *oidc.Provider, a Attempt, rawToken string) (*Person, error) {
	token, err := provider.Verifier(&oidc.Config{ClientID: p.config.ClientID}).Verify(ctx, rawToken)
	if err != nil {
		return nil, err
	}
	if token.Nonce != a.derived("nonce") {
		return nil, errors.New("it belongs to another login")
	}
	return p.personOf(token)
}

func (p *Provider) personOf(token *oidc.IDToken) (*Person, error) {
	var claims map[string]any
	if err := token.Claims(&claims); err != nil {
		return nil, err
	}
	person := &Person{Issuer: token.Issuer, Subject: token.Subject}
	person.Name, _ = claims[p.config.NameClaim].(string)
	if person.Name == "" || person.Subject == "" {
		return nil, fmt.Errorf("it lacks the claim sub or %s (the setting auth.oidc.name_claim)", p.config.NameClaim)
	}
	if verified := fmt.Sprint(claims["email_verified"]); p.config.NameClaim == "email" && verified == "false" {
		return nil, errors.New("its email address is not verified")
	}
	groups, isList := claims[p.config.GroupsClaim].([]any)
	if !isList {
		groups = []any{claims[p.config.GroupsClaim]}
	}
	for _, group := range groups {
		if name, ok := group.(string); ok {
			person.Groups = append(person.Groups, name)
		}
	}
	return person, nil
}
