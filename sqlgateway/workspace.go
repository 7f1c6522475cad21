package sqlgateway

import (
	"sluice/control/access"
	"sluice/control/store"
	"sluice/executor/local"
)

// Workspace is the gateway as one member of one team sees it. Its methods are the use cases.
type Workspace struct {
	*Gateway
	name   string
	caller access.Caller
	token  bearer
	// engine hides the gateway's, which reaches no folder.
	engine local.Options
}

// Workspace returns the default workspace, for a caller who may do anything.
func (g *Gateway) Workspace() *Workspace { return g.enter(store.DefaultWorkspace, access.Local) }

func (g *Gateway) enter(name string, caller access.Caller) *Workspace {
	return &Workspace{Gateway: g, name: name, caller: caller, engine: g.engineOf(name)}
}

// Name is the workspace's name. Whatever is stored or kept in memory for a caller is keyed by it.
func (w *Workspace) Name() string { return w.name }

// User is the caller's name, to record as an author.
func (w *Workspace) User() string { return w.caller.User }

// Require is for a use case whose request may ask for more than its route's right covers.
func (w *Workspace) Require(right access.Right) error { return w.caller.Require(right) }
