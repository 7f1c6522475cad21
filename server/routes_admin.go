package server

import (
	"net/http"
	"reflect"
	"slices"

	"sluice/control/access"
	"sluice/sqlgateway"
)

// adminRoutes are those of the server and its workspaces.
func adminRoutes(g *sqlgateway.Server) []route {
	return slices.Concat(
		section("Operations",
			endpoint("GET quotas", "getQuotas", g.Quotas.Get).
				doc("Read the workspace's quotas, and its use of them"),
			endpoint("GET workspaces/{name}/quotas", "getWorkspaceQuotas", g.Quotas.GetAny).ofServer().
				doc("Read any workspace's quotas, and its use of them"),
			endpoint("PUT workspaces/{name}/quotas", "setQuotas", g.Quotas.Set).ofServer().
				doc("Replace a workspace's own quotas"),
			endpoint("GET /livez", "liveness", liveness).needing(access.Public).
				doc("Answer 200 while the process does, even without its store"),
		),
		section("Login",
			endpoint("GET me", "getIdentity", g.Accounts.Identity).needing(access.Public).
				doc("Say who the caller is, and how to log in"),
			custom("POST login", "logIn", (*call).logIn).answering(http.StatusNoContent).needing(access.Public).
				doc("Begin a browser's session"),
			custom("GET login/oidc", "beginSSO", (*call).beginSSO).answering(http.StatusSeeOther).needing(access.Public).
				doc("Send a browser to the identity provider"),
			custom("GET "+callbackPath, "finishSSO", (*call).finishSSO).answering(http.StatusSeeOther).changing().needing(access.Public).
				doc("Take a browser back from the identity provider"),
			custom("POST logout", "logOut", (*call).logOut).answering(http.StatusNoContent).needing(access.LoggedIn).
				doc("End a browser's session"),
			custom("PUT me/password", "changePassword", (*call).changePassword).answering(http.StatusNoContent).needing(access.LoggedIn).
				doc("Change the caller's password"),
			endpoint("POST tokens", "addToken", g.Accounts.AddToken).answering(http.StatusCreated).needing(access.LoggedIn).
				doc("Make an API token"),
			endpoint("GET tokens", "listTokens", g.Accounts.Tokens).needing(access.LoggedIn).
				doc("List the caller's tokens, or for an admin of the server all"),
			action("DELETE tokens/{id}", "revokeToken", g.Accounts.RevokeToken).needing(access.LoggedIn).
				doc("Revoke a token"),
		),
		section("Access",
			endpoint("GET members", "listMembers", g.Workspaces.Members).
				doc("List the workspace's members"),
			endpoint("PUT members/{user}", "setMember", g.Workspaces.SetMember).needing(access.Admin).
				doc("Add a member, or change what they hold"),
			action("DELETE members/{user}", "removeMember", g.Workspaces.RemoveMember).needing(access.Admin).
				doc("Take a user out of the workspace"),
			endpoint("GET audit", "listAudit", g.Audit.List).needing(access.Admin).
				doc("List who changed or ran what in the workspace, the newest first"),
			endpoint("GET audit/all", "listServerAudit", g.Audit.List).ofServer().
				doc("List the audit log of the whole server, the newest first"),
			endpoint("POST users", "addUser", g.Accounts.AddUser).answering(http.StatusCreated).ofServer().
				doc("Add a user"),
			endpoint("GET users", "listUsers", g.Accounts.Users).ofServer().
				doc("List users"),
			endpoint("PATCH users/{user}", "changeUser", g.Accounts.ChangeUser).ofServer().
				doc("Change a user"),
			action("DELETE users/{user}", "deleteUser", g.Accounts.DeleteUser).ofServer().
				doc("Delete a user, with their tokens"),
			endpoint("POST workspaces", "addWorkspace", g.Workspaces.Add).answering(http.StatusCreated).ofServer().
				doc("Add a workspace"),
			endpoint("GET workspaces", "listWorkspaces", g.Workspaces.List).ofServer().
				doc("List workspaces"),
			endpoint("PATCH workspaces/{name}", "changeWorkspace", g.Workspaces.Change).ofServer().
				doc("Archive a workspace, or open it again"),
		),
		section("Secrets",
			endpoint("GET secrets", "listSecrets", g.Secrets.List).
				doc("List secrets, without their values"),
			endpoint("PUT secrets/{name}", "setSecret", g.Secrets.Set).
				doc("Create or replace a secret"),
			action("DELETE secrets/{name}", "deleteSecret", g.Secrets.Delete).
				doc("Delete a secret that no live job uses"),
			endpoint("GET variables", "listVariables", g.Variables.List).
				doc("List the workspace's variables"),
			endpoint("PUT variables/{name}", "setVariable", g.Variables.Set).
				doc("Create or replace a variable"),
			action("DELETE variables/{name}", "deleteVariable", g.Variables.Delete).
				doc("Delete a variable"),
			endpoint("GET allowed-hosts", "getAllowedHosts", g.Hosts.Get).
				doc("Read which hosts connectors and webhooks may reach"),
			endpoint("PUT allowed-hosts", "setAllowedHosts", g.Hosts.Set).needing(access.Admin).
				doc("Limit the hosts that connectors and webhooks may reach"),
			endpoint("GET keys", "listKeys", g.Secrets.Keys).ofServer().
				doc("List the keys that secrets are encrypted with"),
			endpoint("POST keys/rotate", "rotateKeys", g.Secrets.Rotate).ofServer().
				doc("Encrypt every workspace's secrets with the last key of the key file"),
		),
		section("Service",
			endpoint("GET examples", "listExamples", g.Examples.List).
				doc("List the built-in scripts"),
			endpoint("POST examples/{name}/open", "openExample", g.Examples.Open).
				doc("Put an example's data in place, and give its script"),
			endpoint("GET /healthz", "health", health(g.Monitor)).needing(access.Public).
				doc("Answer 200 once the service is ready"),
			custom("GET /metrics", "metrics", (*call).metrics).producing("text/plain").needing(access.LoggedIn).
				doc("Give Prometheus metrics"),
			custom("GET openapi.json", "openapi", (*call).openAPI).needing(access.LoggedIn).yielding(reflect.TypeFor[map[string]any]()).
				doc("Give this document"),
		),
	)
}
