// Package admin holds the use cases that keep a server and its workspaces: accounts and logins, the audit log,
// quotas, secrets and variables, clusters, jars and webhooks. Each subject is a type with only what it needs.
package admin

import (
	"cmp"
	"context"
	"time"

	"sluice/control/access"
	"sluice/control/config"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/sqlgateway/api"
)

// Accounts knows the server's users, and decides who a request comes from and what they hold.
type Accounts struct {
	Store  *store.Store
	Config config.Auth
	// NeedsLogin is false for a server on loopback, whose one user may do anything.
	NeedsLogin bool
}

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
	// ServerWide says that the route concerns no workspace, so its caller has none.
	ServerWide bool
}

// Admit gives the caller in the workspace that they ask for, if they hold a right there. With a refusal it still
// gives the caller, holding nothing, for the audit log.
func (a *Accounts) Admit(ctx context.Context, shown Credentials, need Need) (api.Caller, error) {
	caller, err := a.identify(ctx, shown)
	if need.Right == access.Public && fault.KindOf(err) == fault.Unauthenticated {
		err = nil
	}
	if err == nil && !need.ServerWide {
		caller.Workspace = cmp.Or(shown.Workspace, caller.Credential.Workspace, store.DefaultWorkspace)
		caller.Grant, err = a.grantIn(ctx, caller.Workspace, caller.User, caller.Credential)
	}
	err = cmp.Or(err, caller.Require(need.Right))
	if err != nil {
		return api.Caller{Caller: access.Caller{User: caller.User, Token: caller.Token}, Workspace: caller.Workspace}, err
	}
	return caller, nil
}

var errUnknownToken = fault.Unauthenticated.New("the token or the session is unknown, has expired or was revoked")

// identify gives the caller, who has no workspace yet.
func (a *Accounts) identify(ctx context.Context, shown Credentials) (api.Caller, error) {
	if !a.NeedsLogin {
		local := api.LocalCaller()
		local.Workspace = ""
		return local, nil
	}
	if shown.Token == "" {
		return api.Caller{}, access.Caller{}.Require(access.LoggedIn)
	}
	token, user, err := a.findToken(ctx, shown)
	if fault.KindOf(err) == fault.NotFound {
		err = errUnknownToken
	}
	if err != nil {
		return api.Caller{}, err
	}

	caller := api.Caller{Credential: credentialOf(token, user)}
	caller.User = user.Name
	caller.ServerAdmin = user.Admin && token.Admin
	if !token.Browser {
		caller.Token = token.ID
	}
	return caller, nil
}

func (a *Accounts) findToken(ctx context.Context, shown Credentials) (*store.Token, *store.User, error) {
	token, err := a.Store.TokenByHash(ctx, access.HashToken(shown.Token))
	if err != nil {
		return nil, nil, err
	}
	user, err := a.Store.User(ctx, token.UserName)
	if err != nil {
		return nil, nil, err
	}
	if user.Disabled || token.Browser != shown.Browser {
		return nil, nil, errUnknownToken
	}
	if !token.Browser && token.Used.Add(time.Minute) < store.Now() {
		err = a.Store.TouchToken(ctx, token)
	}
	return token, user, err
}

func credentialOf(token *store.Token, user *store.User) api.Credential {
	return api.Credential{Hash: token.Hash, Browser: token.Browser, Workspace: token.Workspace, Grant: token.Grant, OfAdmin: user.Admin}
}

// grantIn tells only an admin of the server whether a workspace that they cannot use exists.
func (a *Accounts) grantIn(ctx context.Context, workspace, user string, shown api.Credential) (access.Grant, error) {
	if shown.Workspace != "" && shown.Workspace != workspace {
		return access.Grant{}, fault.Forbidden.New("this token counts only in the workspace %q", shown.Workspace)
	}
	held := access.Everything
	if !shown.OfAdmin {
		member, err := a.Store.Member(ctx, workspace, user)
		if fault.KindOf(err) == fault.NotFound {
			return access.Grant{}, fault.Forbidden.New("%s is no member of a workspace %.100q", user, workspace)
		}
		if err != nil {
			return access.Grant{}, err
		}
		held = member.Grant
	}

	if workspace != store.DefaultWorkspace { // That one is always there, and open.
		info, err := a.Store.WorkspaceInfo(ctx, workspace)
		if err != nil {
			return access.Grant{}, err
		}
		if info.Archived {
			return access.Grant{}, fault.Forbidden.New("the workspace %q is archived", workspace)
		}
	}
	return held.Within(shown.Grant), nil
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
func (a *Accounts) Identity(ctx context.Context, caller api.Caller, _ struct{}) (*Identity, error) {
	me := &Identity{
		Login:      a.NeedsLogin,
		SSO:        a.Config.OIDC.Issuer != "",
		User:       caller.User,
		Admin:      caller.ServerAdmin,
		Workspaces: []Membership{},
	}
	if me.User == "" {
		return me, nil
	}
	all, err := a.Store.WorkspaceInfos(ctx)
	if err != nil {
		return nil, err
	}
	memberships, err := a.Store.Memberships(ctx, me.User)
	if err != nil {
		return nil, err
	}

	held := map[string]access.Grant{}
	for _, m := range memberships {
		held[m.Workspace] = m.Grant
	}
	shown := caller.Credential
	for _, info := range all {
		if shown.OfAdmin {
			held[info.Name] = access.Everything
		}
		grant, isMember := held[info.Name]
		countsHere := shown.Workspace == "" || shown.Workspace == info.Name
		if isMember && countsHere && !info.Archived {
			me.Workspaces = append(me.Workspaces, Membership{Name: info.Name, Grant: grant.Within(shown.Grant)})
		}
	}
	return me, nil
}
