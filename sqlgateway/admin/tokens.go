package admin

import (
	"cmp"
	"context"
	"strings"
	"time"

	"sluice/control/access"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/check"
)

// Token is an API token. It never allows more than its user holds at the time of a request.
type Token struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	UserName  string `json:"user"`
	Workspace string `json:"workspace,omitempty" doc:"The only one in which it counts. Absent, it counts in all of its user's."`
	access.Grant
	Admin   bool     `json:"admin,omitempty" doc:"It may do what an admin of the server does."`
	Created api.Time `json:"created"`
	Expires api.Time `json:"expires,omitzero"`
	Used    api.Time `json:"used,omitzero" doc:"When it was last used, to the minute."`
}

func tokenOf(row *store.Token) Token {
	return Token{
		ID:        row.ID,
		Name:      row.Name,
		UserName:  row.UserName,
		Workspace: row.Workspace,
		Grant:     row.Grant,
		Admin:     row.Admin,
		Created:   api.Time(row.Created),
		Expires:   api.Time(row.Expires),
		Used:      api.Time(row.Used),
	}
}

// NewToken is an API token to make.
type NewToken struct {
	Name      string       `json:"name" doc:"What it is for."`
	User      string       `json:"user,omitempty" audit:"true" doc:"By default the caller. Only an admin of the server may name another."`
	Workspace string       `json:"workspace,omitempty" audit:"true" doc:"The only one in which it counts, which its requests then need not name."`
	Role      access.Role  `json:"role,omitempty" audit:"true" doc:"The highest in which it acts; developer unless given."`
	Jars      bool         `json:"jars,omitempty" audit:"true" doc:"It may run code on a cluster."`
	Admin     bool         `json:"admin,omitempty" audit:"true" doc:"It may do all that an admin of the server does, so it has no other bounds."`
	Lifetime  api.Duration `json:"lifetime,omitempty" audit:"true" doc:"Such as 720h. Absent, it lasts until it is revoked."`
}

func (q NewToken) check(caller api.Caller) error {
	owner, err := tokenOwner(caller)
	switch {
	case err != nil:
		return err
	case owner != "" && (q.User != owner || q.Admin):
		return caller.Require(access.ServerAdmin)
	case strings.TrimSpace(q.Name) == "":
		return fault.Invalid.New("a token needs a name")
	case q.User == access.Local.User:
		return fault.Invalid.New("this server has no login, so name the token's user")
	case q.Admin && (q.Workspace != "" || q.Role != ""):
		return fault.Invalid.New("a server admin's token has no workspace and no role")
	}
	return check.Name("token", q.Name)
}

// IssuedToken is a token with its secret, which is not stored and never shown again.
type IssuedToken struct {
	Token
	Secret string `json:"secret"`
}

// tokenOwner is whose tokens the caller manages: "" for everybody's. A token with bounds manages none,
// since it could make one without.
func tokenOwner(caller api.Caller) (string, error) {
	switch {
	case caller.ServerAdmin:
		return "", nil
	case caller.Token != "":
		return "",
			fault.Forbidden.New("a token cannot manage tokens, unless it is a server admin's; log in with a password or in the console")
	}
	return caller.User, nil
}

// AddToken makes an API token.
func (a *Accounts) AddToken(ctx context.Context, caller api.Caller, q NewToken) (*IssuedToken, error) {
	q.User = cmp.Or(q.User, caller.User)
	if err := q.check(caller); err != nil {
		return nil, err
	}

	secret := access.NewToken()
	token := &store.Token{
		ID:        store.NewID(),
		Hash:      access.HashToken(secret),
		Name:      q.Name,
		UserName:  q.User,
		Workspace: q.Workspace,
		Admin:     q.Admin,
		Grant:     access.Grant{Role: cmp.Or(q.Role, access.Role(access.Developer)), Jars: q.Jars},
		Created:   store.Now(),
	}
	if q.Admin {
		token.Grant = access.Everything
	}
	if q.Lifetime > 0 {
		token.Expires = token.Created.Add(time.Duration(q.Lifetime))
	}
	if err := a.checkUsable(ctx, token); err != nil {
		return nil, err
	}
	return &IssuedToken{Token: tokenOf(token), Secret: secret}, a.Store.CreateToken(ctx, token)
}

// checkUsable says now what would otherwise be said at a token's first use.
func (a *Accounts) checkUsable(ctx context.Context, token *store.Token) error {
	user, err := a.Store.User(ctx, token.UserName)
	switch {
	case err != nil:
	case token.Admin && !user.Admin:
		err = fault.Invalid.New("%s is no admin of the server", user.Name)
	case token.Workspace != "":
		_, err = a.grantIn(ctx, token.Workspace, user.Name, credentialOf(token, user))
	}
	return err
}

// Tokens lists the caller's API tokens, or for an admin of the server everybody's.
func (a *Accounts) Tokens(ctx context.Context, caller api.Caller, p api.Paging) (api.Page[Token], error) {
	owner, err := tokenOwner(caller)
	if err != nil {
		return api.Page[Token]{}, err
	}
	page, err := a.Store.Tokens(ctx, owner, store.Paging(p))
	return api.MapPage(page, tokenOf), err
}

// RevokeToken ends a token, on every server.
func (a *Accounts) RevokeToken(ctx context.Context, caller api.Caller, q api.ID) error {
	owner, err := tokenOwner(caller)
	if err != nil {
		return err
	}
	token, err := a.Store.Token(ctx, owner, q.ID)
	if err != nil {
		return err
	}
	return a.Store.DeleteToken(ctx, token.Hash)
}
