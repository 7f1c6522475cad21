// Package api holds the types that several use cases share in their requests and responses.
// Package server/internal/openapi explains their tags.
package api

import (
	"sluice/control/access"
	"sluice/control/store"
)

// Caller is who makes a request, and in which workspace.
type Caller struct {
	access.Caller
	// Workspace is the key of all that is stored or kept in memory for the caller.
	// It is empty in a request that concerns the whole server.
	Workspace string
	// Credential is the token or the browser session that the caller has shown.
	Credential Credential
}

// Credential describes an API token or a browser session that was accepted.
type Credential struct {
	Hash    string
	Browser bool
	// Workspace is the only one in which it counts, or empty for all of its user's.
	Workspace string
	// Grant is the most that it allows.
	Grant access.Grant
	// OfAdmin says that its user is an admin of the server.
	OfAdmin bool
}

// LocalCaller is the user of a process without a login, who may do anything in the default workspace.
func LocalCaller() Caller {
	return Caller{
		Caller:     access.Local,
		Workspace:  store.DefaultWorkspace,
		Credential: Credential{Grant: access.Everything, OfAdmin: true},
	}
}

// ID names whatever has an id, such as a job, a run or a webhook.
type ID struct {
	ID string `json:"-" path:"id"`
}
