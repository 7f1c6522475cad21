package sqlgateway

import (
	"context"
	"os"
	"regexp"

	"sluice/control/access"
	"sluice/control/store"
	"sluice/internal/base/fault"
)

// A workspace's name is also a folder's, on file systems that may ignore case.
var workspaceName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,62}$`)

// NewWorkspace is a workspace to add.
type NewWorkspace struct {
	Name string `json:"name"`
}

// AddWorkspace adds an empty workspace, with its folder for files.
func (w *Workspace) AddWorkspace(ctx context.Context, q NewWorkspace) (*store.WorkspaceInfo, error) {
	if !workspaceName.MatchString(q.Name) {
		return nil, fault.Invalid.New("a workspace's name has up to 63 small letters, digits, _ and -, and starts with a letter or a digit")
	}
	if err := os.MkdirAll(w.filesOf(q.Name).Roots[0], 0o750); err != nil {
		return nil, fault.Conflict.New("the workspace's folder cannot be made: %v", err)
	}
	return &store.WorkspaceInfo{Name: q.Name}, w.store.CreateWorkspace(ctx, q.Name)
}

// Workspaces lists all workspaces by name.
func (w *Workspace) Workspaces(ctx context.Context, p store.Paging) (page store.Page[*store.WorkspaceInfo], err error) {
	all, err := w.store.WorkspaceInfos(ctx)
	if err != nil {
		return page, err
	}
	return store.PageOf(all, p, func(info *store.WorkspaceInfo) string { return info.Name })
}

// WorkspaceChange archives a workspace, or opens it again.
type WorkspaceChange struct {
	Name     string `json:"-" path:"name"`
	Archived bool   `json:"archived" audit:"true"`
}

// ChangeWorkspace archives a workspace, or opens it again.
func (w *Workspace) ChangeWorkspace(ctx context.Context, q WorkspaceChange) (*store.WorkspaceInfo, error) {
	info, err := w.store.WorkspaceInfo(ctx, q.Name)
	if err != nil {
		return nil, err
	}
	info.Archived = q.Archived
	if q.Archived && q.Name == store.DefaultWorkspace {
		return nil, fault.Conflict.New("the default workspace cannot be archived")
	}
	return info, w.store.ArchiveWorkspace(ctx, q.Name, q.Archived)
}

// Members lists the workspace's members by name.
func (w *Workspace) Members(ctx context.Context, p store.Paging) (page store.Page[*store.Member], err error) {
	all, err := w.store.Members(ctx, w.name)
	if err != nil {
		return page, err
	}
	return store.PageOf(all, p, func(m *store.Member) string { return m.UserName })
}

// MemberChange says what a user is to hold in the workspace.
type MemberChange struct {
	UserName
	Role access.Role `json:"role" audit:"true"`
	Jars bool        `json:"jars,omitempty" audit:"true" doc:"May run code on a cluster. Only one who holds that right can give it."`
}

// SetMember adds a member, or replaces what they hold.
func (w *Workspace) SetMember(ctx context.Context, q MemberChange) (*store.Member, error) {
	before, err := w.store.Member(ctx, w.name, q.User)
	if err != nil && fault.KindOf(err) != fault.NotFound {
		return nil, err
	}
	if q.Jars && (before == nil || !before.Jars) && w.Require(access.Jars) != nil {
		return nil, fault.Forbidden.New("only one who holds the jars right can give it")
	}
	member := &store.Member{Workspace: w.name, UserName: q.User, Grant: access.Grant{Role: q.Role, Jars: q.Jars}}
	return member, w.store.SaveMember(ctx, member)
}

// RemoveMember takes a user out of the workspace. Their tokens no longer count there.
func (w *Workspace) RemoveMember(ctx context.Context, q UserName) error {
	member, err := w.store.Member(ctx, w.name, q.User)
	if err != nil {
		return err
	}
	return w.store.DeleteMember(ctx, member)
}
