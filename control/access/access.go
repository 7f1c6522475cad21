// Package access says who may do what: roles, rights, and the credentials that prove who is calling.
package access

import (
	"slices"

	"sluice/internal/base/fault"
)

// Role is a member's role in one workspace.
type Role string

// Values lists the roles, the lowest first.
func (Role) Values() []Role { return []Role{Role(Viewer), Role(Developer), Role(Admin)} }

// rank is -1 for no role.
func (r Role) rank() int { return slices.Index(r.Values(), r) }

// Right is what a route or a use case asks of its caller.
type Right string

// The rights. Those from Viewer to Jars are held in a workspace.
const (
	Public      Right = "public"       // nothing
	LoggedIn    Right = "login"        // to be known; the route concerns no workspace
	Viewer      Right = "viewer"       // to read
	Developer   Right = "developer"    // to change and to run
	Admin       Right = "admin"        // to manage the workspace
	Jars        Right = "jars"         // to run code on a cluster
	ServerAdmin Right = "server-admin" // to manage users, workspaces and the service
)

// Grant is a user's role and rights in one workspace.
type Grant struct {
	Role Role `json:"role"`
	Jars bool `json:"jars,omitempty" doc:"May run code on a cluster. It counts for a developer or an admin."`
}

// Everything is the highest grant.
var Everything = Grant{Role: Role(Admin), Jars: true}

// Within gives what both grants allow.
func (g Grant) Within(limit Grant) Grant {
	if limit.Role.rank() < g.Role.rank() {
		g.Role = limit.Role
	}
	g.Jars = g.Jars && limit.Jars
	return g
}

// Caller is who made a request, and what they hold in its workspace.
type Caller struct {
	User string
	// Token is the id of the API token that was shown, if one was.
	Token       string
	ServerAdmin bool
	Grant
}

// Local is the caller on a server that needs no login.
var Local = Caller{User: "local", ServerAdmin: true, Grant: Everything}

// Require says why the caller lacks a right, if they do.
func (c Caller) Require(right Right) error {
	switch {
	case right == Public:
	case c.User == "":
		return fault.Unauthenticated.New("log in, or send an API token")
	case right == LoggedIn:
	case right == ServerAdmin:
		if !c.ServerAdmin {
			return fault.Forbidden.New("only an admin of the server may do this")
		}
	case right == Jars:
		if !c.Jars || c.Require(Developer) != nil {
			return fault.Forbidden.New("this runs code on a cluster, which needs the jars right in this workspace")
		}
	case Role(right).rank() < 0 || c.Role.rank() < Role(right).rank():
		return fault.Forbidden.New("this needs the role %s in this workspace", right)
	}
	return nil
}
