package cli

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"sluice/control/secrets"
	"sluice/internal/sql/diag"
	"sluice/sqlgateway/admin"
	"sluice/sqlgateway/api"
)

func secretCommand() *cobra.Command {
	var q admin.SecretChange
	set := serverCommand("set NAME", "Create or replace a secret, with the value on standard input", func(in *invocation) (err error) {
		q.Value, err = readSecret(in)
		if err != nil {
			return err
		}
		return send(in, http.MethodPut, "secrets/"+url.PathEscape(in.args[0]), q, func(s *admin.Secret) {
			in.printf("${secret:%s}\n", s.Name)
		})
	})
	set.Flags().StringSliceVar(&q.Hosts, "host", nil, "a `host` that it may be sent to; may be repeated (default any)")
	set.Flags().StringVar(&q.Description, "description", "", "what it is for")
	remove := serverCommand("delete NAME", "Delete a secret", deleting("secrets"))
	list := serverCommand("list", "List secrets, without their values", func(in *invocation) error {
		columns := []string{"name", "hosts", "changed", "by", "description"}
		return printList(in, "secrets?", columns, func(s admin.Secret) []any {
			return []any{s.Name, cmp.Or(strings.Join(s.Hosts, "\n"), "any"), s.Changed, s.Author, s.Description}
		})
	})
	return group("secret", "Manage a workspace's secrets", set, remove, list)
}

func variableCommand() *cobra.Command {
	var q admin.VariableChange
	set := serverCommand("set NAME VALUE", "Create or replace a variable", func(in *invocation) error {
		q.Value = in.args[1]
		return send(in, http.MethodPut, "variables/"+url.PathEscape(in.args[0]), q, func(v *admin.Variable) {
			in.printf("${%s}\n", v.Name)
		})
	})
	set.Flags().StringVar(&q.Description, "description", "", "what it is for")
	remove := serverCommand("delete NAME", "Delete a variable", deleting("variables"))
	list := serverCommand("list", "List variables", func(in *invocation) error {
		columns := []string{"name", "value", "description"}
		return printList(in, "variables?", columns, func(v admin.Variable) []any { return []any{v.Name, v.Value, v.Description} })
	})
	return group("variable", "Manage a workspace's variables", set, remove, list)
}

func hostsCommand() *cobra.Command {
	ask := func(in *invocation, method string, body any) error {
		return send(in, method, "allowed-hosts", body, func(a *admin.AllowedHosts) {
			own := "any host"
			if a.Limited {
				own = cmp.Or(strings.Join(a.Hosts, ", "), "no host")
			}
			in.printf("workspace: %s\nserver: %s\n", diag.Printable(own), diag.Printable(cmp.Or(strings.Join(a.Server, ", "), "any host")))
		})
	}
	return group("hosts", "Limit the hosts that a workspace's connectors and webhooks may reach",
		serverCommand("show", "Show the limits", func(in *invocation) error { return ask(in, http.MethodGet, nil) }),
		serverCommand("limit HOSTS", "Allow only these hosts, which are separated by commas", func(in *invocation) error {
			return ask(in, http.MethodPut, admin.HostLimit{Limited: true, Hosts: strings.Fields(strings.ReplaceAll(in.args[0], ",", " "))})
		}),
		serverCommand("unlimit", "Lift the workspace's limit", func(in *invocation) error {
			return ask(in, http.MethodPut, admin.HostLimit{Hosts: []string{}})
		}),
	)
}

func keyCommand() *cobra.Command {
	list := func(in *invocation) error {
		columns := []string{"id", "secrets", "present"}
		return printList(in, "keys?", columns, func(k admin.SecretKey) []any { return []any{k.ID, k.Secrets, k.Present} })
	}
	add := &cobra.Command{Use: "add FILE", Short: "Add a new key to a key file, and print its id", Args: cobra.ExactArgs(1)}
	add.RunE = func(c *cobra.Command, args []string) error {
		key, err := secrets.AddKey(args[0])
		if err == nil {
			c.Println(key.ID)
		}
		return err
	}
	return group("key", "Manage the keys that secrets are encrypted with", add,
		serverCommand("list", "List a server's keys, and how many secrets each encrypts", list),
		serverCommand("rotate", "Encrypt all secrets with the last key of the server's key file", func(in *invocation) error {
			if _, err := request[api.Page[admin.SecretKey]](in, http.MethodPost, "keys/rotate", nil); err != nil {
				return err
			}
			return list(in)
		}))
}
