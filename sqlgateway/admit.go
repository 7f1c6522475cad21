package sqlgateway

import (
	"cmp"
	"context"
	"time"

	"sluice/control/access"
	"sluice/control/store"
	"sluice/internal/base/fault"
)

// Credentials are what a request shows.
type Credentials struct {
	// Token is an API token, or with Browser the secret of a session.
	Token   string
	Browser bool
	// Workspace is empty for the token's own, or else the default one.
	Workspace string
}

// Need is what a route asks of its caller.
type Need struct {
	Right access.Right
	// ServerWide says that the route concerns no workspace, so the one that it gets has no name and reaches nothing.
	ServerWide bool
}

// Admit gives the workspace that a caller asks for, if they hold a right there. With a refusal it still
// gives the caller, holding nothing, for the audit log.
func (g *Gateway) Admit(ctx context.Context, shown Credentials, need Need) (*Workspace, error) {
	caller, token, err := g.identify(ctx, shown)
	if need.Right == access.Public && fault.KindOf(err) == fault.Unauthenticated {
		err = nil
	}
	name := ""
	if !need.ServerWide && err == nil {
		name = cmp.Or(shown.Workspace, token.Workspace, store.DefaultWorkspace)
		caller.Grant, err = g.grantIn(ctx, name, caller.User, token)
	}
	err = cmp.Or(err, caller.Require(need.Right))
	if err != nil {
		return g.enter(name, access.Caller{User: caller.User, Token: caller.Token}), err
	}
	w := g.enter(name, caller)
	w.token = token
	return w, nil
}

// bearer is a token, and whether its user is an admin of the server.
type bearer struct {
	store.Token
	ofAdmin bool
}

var errUnknownToken = fault.Unauthenticated.New("the token or the session is unknown, has expired or was revoked")

func (g *Gateway) identify(ctx context.Context, shown Credentials) (access.Caller, bearer, error) {
	if !g.config.NeedsLogin() {
		return access.Local, bearer{store.Token{Grant: access.Everything}, true}, nil
	}
	if shown.Token == "" {
		return access.Caller{}, bearer{}, access.Caller{}.Require(access.LoggedIn)
	}
	var user *store.User
	token, err := g.store.TokenByHash(ctx, access.HashToken(shown.Token))
	if err == nil {
		user, err = g.store.User(ctx, token.UserName)
	}
	if fault.KindOf(err) == fault.NotFound || err == nil && (user.Disabled || token.Browser != shown.Browser) {
		err = errUnknownToken
	}
	if err == nil && !token.Browser && token.Used.Add(time.Minute) < store.Now() {
		err = g.store.TouchToken(ctx, token)
	}
	if err != nil {
		return access.Caller{}, bearer{}, err
	}
	caller := access.Caller{User: user.Name, ServerAdmin: user.Admin && token.Admin}
	if !token.Browser {
		caller.Token = token.ID
	}
	return caller, bearer{*token, user.Admin}, nil
}

// grantIn tells only an admin of the server whether a workspace that they cannot use exists.
func (g *Gateway) grantIn(ctx context.Context, name, user string, token bearer) (access.Grant, error) {
	if token.Workspace != "" && token.Workspace != name {
		return access.Grant{}, fault.Forbidden.New("this token counts only in the workspace %q", token.Workspace)
	}
	held := access.Everything
	if !token.ofAdmin {
		member, err := g.store.Member(ctx, name, user)
		if fault.KindOf(err) == fault.NotFound {
			return access.Grant{}, fault.Forbidden.New("%s is no member of a workspace %.100q", user, name)
		} else if err != nil {
			return access.Grant{}, err
		}
		held = member.Grant
	}
	if name != store.DefaultWorkspace { // Which is always there, and open.
		if info, err := g.store.WorkspaceInfo(ctx, name); err != nil {
			return access.Grant{}, err
		} else if info.Archived {
			return access.Grant{}, fault.Forbidden.New("the workspace %q is archived", name)
		}
	}
	return held.Within(token.Grant), nil
}

// Identity says who the caller is, and how to log in.
type Identity struct {
	Login      bool         `json:"login" doc:"Whether this server needs one."`
	SSO        bool         `json:"sso" doc:"Whether it has an identity provider."`
	User       string       `json:"user,omitempty" doc:"Absent until the caller has logged in."`
	Admin      bool         `json:"admin" doc:"Whether they are an admin of the server."`
	Workspaces []Membership `json:"workspaces"`
}

// Membership is what the caller holds in a workspace.
type Membership struct {
	Name string `json:"name"`
	access.Grant
}

// Identity describes the caller, who may be unknown.
func (w *Workspace) Identity(ctx context.Context, _ struct{}) (*Identity, error) {
	me := &Identity{Login: w.config.NeedsLogin(), SSO: w.config.Auth.OIDC.Issuer != "", User: w.User(), Admin: w.caller.ServerAdmin, Workspaces: []Membership{}}
	if me.User == "" {
		return me, nil
	}
	all, err := w.store.WorkspaceInfos(ctx)
	if err != nil {
		return nil, err
	}
	memberships, err := w.store.Memberships(ctx, me.User)
	held := map[string]access.Grant{}
	for _, m := range memberships {
		held[m.Workspace] = m.Grant
	}
	for _, info := range all {
		grant, isMember := held[info.Name]
		if w.token.ofAdmin {
			grant = access.Everything
			isMember = true
		}
		if isMember && !info.Archived && cmp.Or(w.token.Workspace, info.Name) == info.Name {
			me.Workspaces = append(me.Workspaces, Membership{info.Name, grant.Within(w.token.Grant)})
		}
	}
	return me, err
}
