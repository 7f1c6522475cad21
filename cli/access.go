package cli

import (
	"cmp"
	"net/http"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"sluice/control/access"
	"sluice/sqlgateway/admin"
	"sluice/sqlgateway/api"
)

// loginCommand is a serverCommand that can also be run with a password, as one must be to make a first token.
func loginCommand(use, short string, run func(*invocation) error) *cobra.Command {
	var user string
	command := serverCommand(use, short, func(in *invocation) error {
		if user == "" {
			return run(in)
		}
		password, err := in.readPassword("Password of " + user)
		if err == nil {
			err = in.remote.logIn(in.Context(), admin.Login{User: user, Password: password})
		}
		if err != nil {
			return err
		}
		return cmp.Or(run(in), in.remote.call(in.Context(), http.MethodPost, "logout", nil, nil))
	})
	command.Flags().StringVar(&user, "login", "",
		"log in as this `user` instead of with a token; the password is asked for, or read from standard input")
	return command
}

func userCommand() *cobra.Command {
	var q admin.NewUser
	var noPassword, newPassword, isAdmin, disabled bool
	add := loginCommand("add NAME", "Add a user; the password is asked for, or read from standard input", func(in *invocation) (err error) {
		q.Name = in.args[0]
		if !noPassword {
			q.Password, err = in.readPassword("New password of " + q.Name)
			if err != nil {
				return err
			}
		}
		return change[admin.Account](in, http.MethodPost, "users", q)
	})
	add.Flags().BoolVar(&q.Admin, "admin", false, "make the user an admin of the server")
	add.Flags().BoolVar(&noPassword, "no-password", false, "make a user who has only tokens, such as a scheduler")
	set := loginCommand("set NAME", "Change a user", func(in *invocation) (err error) {
		var q admin.UserChange
		if in.Flags().Changed("admin") {
			q.Admin = &isAdmin
		}
		if in.Flags().Changed("disabled") {
			q.Disabled = &disabled
		}
		if newPassword {
			q.Password, err = in.readPassword("New password of " + in.args[0])
			if err != nil {
				return err
			}
		}
		return change[admin.Account](in, http.MethodPatch, "users/"+url.PathEscape(in.args[0]), q)
	})
	set.Flags().BoolVar(&newPassword, "password", false, "set a new password, which is asked for, or read from standard input")
	set.Flags().BoolVar(&isAdmin, "admin", false, "make the user an admin of the server, or with =false no longer")
	set.Flags().BoolVar(&disabled, "disabled", false, "shut the user and their tokens out, or with =false let them in again")
	list := loginCommand("list", "List users", func(in *invocation) error {
		columns := []string{"name", "login", "admin", "disabled"}
		return printList(in, "users?", columns, func(a admin.Account) []any { return []any{a.Name, a.Login, a.Admin, a.Disabled} })
	})
	return group("user", "Manage a server's users", add, set, list,
		loginCommand("delete NAME", "Delete a user, with their tokens", deleting("users")))
}

func tokenCommand() *cobra.Command {
	var q admin.NewToken
	add := loginCommand("add NAME", "Make an API token and print it; with --workspace it counts only there", func(in *invocation) error {
		q.Name = in.args[0]
		q.Workspace = in.remote.workspace
		if q.Admin && !in.Flags().Changed("workspace") {
			q.Workspace = ""
		}
		return send(in, http.MethodPost, "tokens", q, func(t *admin.IssuedToken) { in.printf("%s\n", t.Secret) })
	})
	add.Flags().StringVar(&q.User, "user", "", "make it for this other `user`")
	add.Flags().StringVar((*string)(&q.Role), "role", "", "the highest `role` in which it acts: viewer, developer (the default) or admin")
	add.Flags().BoolVar(&q.Jars, "jars", false, "let it run code on a cluster")
	add.Flags().BoolVar(&q.Admin, "admin", false, "let it do all that an admin of the server does")
	add.Flags().DurationVar((*time.Duration)(&q.Lifetime), "lifetime", 0, "end it after this long, such as 720h")
	when := func(t api.Time) any {
		if t == 0 {
			return "never"
		}
		return t
	}
	list := loginCommand("list", "List tokens", func(in *invocation) error {
		columns := []string{"id", "name", "user", "workspace", "role", "jars", "admin", "expires", "used"}
		return printList(in, "tokens?", columns, func(t admin.Token) []any {
			return []any{t.ID, t.Name, t.UserName, cmp.Or(t.Workspace, "any"), t.Role, t.Jars, t.Admin, when(t.Expires), when(t.Used)}
		})
	})
	return group("token", "Manage API tokens", add, list, loginCommand("revoke ID", "Revoke a token", deleting("tokens")))
}

func workspaceCommand() *cobra.Command {
	archive := func(use, short string, archived bool) *cobra.Command {
		return loginCommand(use, short, func(in *invocation) error {
			return change[admin.WorkspaceInfo](in, http.MethodPatch, "workspaces/"+url.PathEscape(in.args[0]),
				admin.WorkspaceChange{Archived: archived})
		})
	}
	return group("workspace", "Manage a server's workspaces",
		loginCommand("add NAME", "Add a workspace", func(in *invocation) error {
			return change[admin.WorkspaceInfo](in, http.MethodPost, "workspaces", admin.NewWorkspace{Name: in.args[0]})
		}),
		loginCommand("list", "List workspaces", func(in *invocation) error {
			columns := []string{"name", "archived"}
			return printList(in, "workspaces?", columns, func(w admin.WorkspaceInfo) []any { return []any{w.Name, w.Archived} })
		}),
		archive("archive NAME", "Close a workspace, and keep all that it has", true),
		archive("open NAME", "Open an archived workspace again", false),
	)
}

func memberCommand() *cobra.Command {
	var q admin.MemberChange
	set := loginCommand("set USER ROLE", "Make a user a viewer, a developer or an admin of the workspace", func(in *invocation) error {
		q.Role = access.Role(in.args[1])
		return change[admin.Member](in, http.MethodPut, "members/"+url.PathEscape(in.args[0]), q)
	})
	set.Flags().BoolVar(&q.Jars, "jars", false, "let the user run code on a cluster")
	list := loginCommand("list", "List the workspace's members", func(in *invocation) error {
		columns := []string{"user", "role", "jars"}
		return printList(in, "members?", columns, func(m admin.Member) []any { return []any{m.UserName, m.Role, m.Jars} })
	})
	return group("member", "Manage the members of the workspace that --workspace names", set, list,
		loginCommand("remove USER", "Take a user out of the workspace", deleting("members")))
}

func auditCommand() *cobra.Command {
	var f admin.AuditFilter
	var all bool
	list := loginCommand("list", "List the workspace's audit log, the newest first", func(in *invocation) error {
		route := "audit?"
		if all {
			route = "audit/all?"
		}
		route += url.Values{"user": {f.User}, "action": {f.Action}}.Encode()
		columns := []string{"time", "user", "workspace", "action", "path", "object", "status"}
		return printList(in, route, columns, func(e admin.AuditEntry) []any {
			return []any{e.Created, e.UserName, e.Workspace, e.Action, e.Path, e.Object, e.Status}
		})
	})
	list.Flags().BoolVar(&all, "all", false, "list that of the whole server")
	list.Flags().StringVar(&f.User, "user", "", "only what this `user` did")
	list.Flags().StringVar(&f.Action, "action", "", "only this `operation`, such as submitJob")
	return group("audit", "Read who changed or ran what", list)
}
