package sqlgateway

import (
	"cmp"
	"context"
	"strings"
	"time"

	"sluice/control/access"
	"sluice/control/store"
	"sluice/internal/base/fault"
)

// NewToken is an API token to make. It never allows more than its user holds at the time of a request.
type NewToken struct {
	Name      string         `json:"name" doc:"What it is for."`
	User      string         `json:"user,omitempty" audit:"true" doc:"By default the caller. Only an admin of the server may name another."`
	Workspace string         `json:"workspace,omitempty" audit:"true" doc:"The only one in which it counts, which its requests then need not name."`
	Role      access.Role    `json:"role,omitempty" audit:"true" doc:"The highest in which it acts; developer unless given."`
	Jars      bool           `json:"jars,omitempty" audit:"true" doc:"It may run code on a cluster."`
	Admin     bool           `json:"admin,omitempty" audit:"true" doc:"It may do all that an admin of the server does, so it has no other bounds."`
	Lifetime  store.Duration `json:"lifetime,omitempty" audit:"true" doc:"Such as 720h. Absent, it lasts until it is revoked."`
}

// IssuedToken is a token with its secret, which is not stored and never shown again.
type IssuedToken struct {
	store.Token
	Secret string `json:"secret"`
}

// tokenOwner is whose tokens the caller manages: "" for everybody's. A token with bounds manages none,
// since it could make one without.
func (w *Workspace) tokenOwner() (string, error) {
	switch {
	case w.caller.ServerAdmin:
		return "", nil
	case w.caller.Token != "":
		return "", fault.Forbidden.New("a token cannot manage tokens, unless it is a server admin's; log in with a password or in the console")
	}
	return w.User(), nil
}

// AddToken makes an API token.
func (w *Workspace) AddToken(ctx context.Context, q NewToken) (*IssuedToken, error) {
	owner, err := w.tokenOwner()
	q.User = cmp.Or(q.User, w.User())
	switch {
	case err != nil:
	case owner != "" && (q.User != owner || q.Admin):
		err = w.Require(access.ServerAdmin)
	case strings.TrimSpace(q.Name) == "":
		err = fault.Invalid.New("a token needs a name")
	case q.User == access.Local.User:
		err = fault.Invalid.New("this server has no login, so name the token's user")
	case q.Admin && (q.Workspace != "" || q.Role != ""):
		err = fault.Invalid.New("a server admin's token has no workspace and no role")
	}
	err = cmp.Or(err, checkName("token", q.Name))
	if err != nil {
		return nil, err
	}
	secret := access.NewToken()
	token := store.Token{
		ID: store.NewID(), Hash: access.HashToken(secret), Name: q.Name, UserName: q.User, Workspace: q.Workspace, Admin: q.Admin,
		Grant: access.Grant{Role: cmp.Or(q.Role, access.Role(access.Developer)), Jars: q.Jars}, Created: store.Now(),
	}
	if q.Admin {
		token.Grant = access.Everything
	}
	if q.Lifetime > 0 {
		token.Expires = token.Created.Add(time.Duration(q.Lifetime))
	}
	if err := w.checkUsable(ctx, token); err != nil {
		return nil, err
	}
	return &IssuedToken{token, secret}, w.store.CreateToken(ctx, &token)
}

// checkUsable says now what would otherwise be said at a token's first use.
func (w *Workspace) checkUsable(ctx context.Context, token store.Token) error {
	user, err := w.store.User(ctx, token.UserName)
	switch {
	case err != nil:
	case token.Admin && !user.Admin:
		err = fault.Invalid.New("%s is no admin of the server", user.Name)
	case token.Workspace != "":
		_, err = w.grantIn(ctx, token.Workspace, user.Name, bearer{token, user.Admin})
	}
	return err
}

// Tokens lists the caller's API tokens, or for an admin of the server everybody's.
func (w *Workspace) Tokens(ctx context.Context, p store.Paging) (page store.Page[*store.Token], err error) {
	owner, err := w.tokenOwner()
	if err != nil {
		return page, err
	}
	return w.store.Tokens(ctx, owner, p)
}

// RevokeToken ends a token, on every server.
func (w *Workspace) RevokeToken(ctx context.Context, q ID) error {
	owner, err := w.tokenOwner()
	if err != nil {
		return err
	}
	token, err := w.store.Token(ctx, owner, q.ID)
	if err != nil {
		return err
	}
	return w.store.DeleteToken(ctx, token.Hash)
}
