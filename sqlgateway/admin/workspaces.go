package admin

import (
	"context"
	"os"
	"regexp"

	"sluice/control/access"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/connector"
	"sluice/sqlgateway/api"
)

// A workspace's name is also a folder's, on file systems that may ignore case.
var workspaceName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,62}$`)

// Workspaces keeps the server's workspaces, and their members.
type Workspaces struct {
	Store *store.Store
	// FilesOf gives the folders that a workspace's tables may use.
	FilesOf func(workspace string) connector.Files
}

// WorkspaceInfo is a workspace as it is listed.
type WorkspaceInfo struct {
	Name     string `json:"name"`
	Archived bool   `json:"archived" doc:"Nobody can use it, and all that it has is kept."`
}

func workspaceOf(row *store.WorkspaceInfo) *WorkspaceInfo {
	return &WorkspaceInfo{Name: row.Name, Archived: row.Archived}
}

// Member is a user in a workspace.
type Member struct {
	UserName string `json:"user"`
	access.Grant
	ByGroup bool `json:"byGroup,omitempty" doc:"It comes from a group at the identity provider, and follows that at each login."`
}

func memberOf(row *store.Member) *Member {
	return &Member{UserName: row.UserName, Grant: row.Grant, ByGroup: row.ByGroup}
}

// NewWorkspace is a workspace to add.
type NewWorkspace struct {
	Name string `json:"name"`
}

// Add adds an empty workspace, with its folder for files.
func (w *Workspaces) Add(ctx context.Context, _ api.Caller, q NewWorkspace) (*WorkspaceInfo, error) {
	if !workspaceName.MatchString(q.Name) {
		return nil, fault.Invalid.New("a workspace's name has up to 63 small letters, digits, _ and -, and starts with a letter or a digit")
	}
	if err := os.MkdirAll(w.FilesOf(q.Name).Roots[0], 0o750); err != nil {
		return nil, fault.Conflict.New("the workspace's folder cannot be made: %v", err)
	}
	return &WorkspaceInfo{Name: q.Name}, w.Store.CreateWorkspace(ctx, q.Name)
}

// List lists all workspaces by name.
func (w *Workspaces) List(ctx context.Context, _ api.Caller, p api.Paging) (page api.Page[*WorkspaceInfo], err error) {
	all, err := w.Store.WorkspaceInfos(ctx)
	if err != nil {
		return page, err
	}
	return api.PageOf(api.Map(all, workspaceOf), p, func(info *WorkspaceInfo) string { return info.Name })
}

// WorkspaceChange archives a workspace, or opens it again.
type WorkspaceChange struct {
	Name     string `json:"-" path:"name"`
	Archived bool   `json:"archived" audit:"true"`
}

// Change archives a workspace, or opens it again.
func (w *Workspaces) Change(ctx context.Context, _ api.Caller, q WorkspaceChange) (*WorkspaceInfo, error) {
	info, err := w.Store.WorkspaceInfo(ctx, q.Name)
	if err != nil {
		return nil, err
	}
	info.Archived = q.Archived
	if q.Archived && q.Name == store.DefaultWorkspace {
		return nil, fault.Conflict.New("the default workspace cannot be archived")
	}
	return workspaceOf(info), w.Store.ArchiveWorkspace(ctx, q.Name, q.Archived)
}

// Members lists the workspace's members by name.
func (w *Workspaces) Members(ctx context.Context, caller api.Caller, p api.Paging) (page api.Page[*Member], err error) {
	all, err := w.Store.Members(ctx, caller.Workspace)
	if err != nil {
		return page, err
	}
	return api.PageOf(api.Map(all, memberOf), p, func(m *Member) string { return m.UserName })
}

// MemberChange says what a user is to hold in the workspace.
type MemberChange struct {
	UserName
	Role access.Role `json:"role" audit:"true"`
	Jars bool        `json:"jars,omitempty" audit:"true" doc:"May run code on a cluster. Only one who holds that right can give it."`
}

// SetMember adds a member, or replaces what they hold.
func (w *Workspaces) SetMember(ctx context.Context, caller api.Caller, q MemberChange) (*Member, error) {
	before, err := w.Store.Member(ctx, caller.Workspace, q.User)
	if err != nil && fault.KindOf(err) != fault.NotFound {
		return nil, err
	}
	if q.Jars && (before == nil || !before.Jars) && caller.Require(access.Jars) != nil {
		return nil, fault.Forbidden.New("only one who holds the jars right can give it")
	}
	member := &store.Member{Workspace: caller.Workspace, UserName: q.User, Grant: access.Grant{Role: q.Role, Jars: q.Jars}}
	return memberOf(member), w.Store.SaveMember(ctx, member)
}

// RemoveMember takes a user out of the workspace. Their tokens no longer count there.
func (w *Workspaces) RemoveMember(ctx context.Context, caller api.Caller, q UserName) error {
	member, err := w.Store.Member(ctx, caller.Workspace, q.User)
	if err != nil {
		return err
	}
	return w.Store.DeleteMember(ctx, member)
}
