package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice/internal/debug"
	"sluice/internal/diag"
	"sluice/internal/jar"
	"sluice/internal/store"
	"sluice/sqlgateway"
)

func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(c *cobra.Command, _ []string) error { return c.Help() }}
	command.AddCommand(commands...)
	return command
}

// serverCommand makes a command that only a server can answer. Each word of use after the first is an argument.
func serverCommand(use, short string, run func(*invocation) error) *cobra.Command {
	return newCommand(use, short, textOrJSON, func(in *invocation) error {
		if in.remote == nil {
			return errNeedsServer
		}
		return run(in)
	})
}

func request[Out any](in *invocation, method, route string, body any) (*Out, error) {
	var out Out
	return &out, in.remote.call(in.Context(), method, route, body, &out)
}

// printList prints all pages of a route that ends in its query.
func printList[T any](in *invocation, route string, names []string, fields func(T) []any) error {
	all := []T{}
	for cursor, more := "", true; more; more = cursor != "" {
		page, err := request[store.Page[T]](in, http.MethodGet, route+"&cursor="+cursor, nil)
		if err != nil {
			return err
		}
		all, cursor = append(all, page.Items...), page.Next
	}
	return show(in, func(all *[]T) {
		var columns []debug.Column
		for _, name := range names {
			columns = append(columns, debug.Column{Name: name})
		}
		rows := make([][]*string, len(*all))
		for i, item := range *all {
			for _, field := range fields(item) {
				rows[i] = append(rows[i], new(fmt.Sprint(field)))
			}
		}
		in.printf("%s", table(columns, rows))
	})(&all, nil)
}

func jarCommand() *cobra.Command {
	var name, release string
	add := serverCommand("add FILE", "Upload the next version of a jar", func(in *invocation) error {
		content, err := os.ReadFile(in.args[0])
		if err != nil {
			return usageError{err}
		}
		route := "jars/" + url.PathEscape(cmp.Or(name, filepath.Base(in.args[0]))) + "?flink=" + url.QueryEscape(release)
		return show(in, func(j *store.Jar) { in.printf("%s\n", j.Ref) })(request[store.Jar](in, http.MethodPost, route, content))
	})
	add.Flags().StringVar(&name, "name", "", "its name in the library; by default the file's")
	add.Flags().StringVar(&release, "flink", "", "the `release` of Flink that it is built for, such as 2.2")
	return group("jar", "Manage a server's library of functions and connectors", add, serverCommand("list", "List jars", func(in *invocation) error {
		return printList(in, "jars?", []string{"name", "version", "flink", "has"}, func(j store.Jar) []any {
			has := slices.Concat(j.Info.Factories, j.Info.Drivers, j.Info.Dialects)
			for _, f := range j.Info.Functions {
				if f.Kind != jar.Unknown {
					has = append(has, f.Class)
				}
			}
			return []any{j.Name, j.Version, cmp.Or(j.Flink, "any"), strings.Join(has, "\n")}
		})
	}))
}

func clusterCommand() *cobra.Command {
	var q sqlgateway.NewCluster
	var config []string
	health := func(c sqlgateway.Cluster) string {
		return cmp.Or(c.Health.Error, fmt.Sprintf("Flink %s, %d of %d slots free", c.Health.Version, c.Health.FreeSlots, c.Health.Slots))
	}
	add := serverCommand("add NAME URL", "Register a cluster; several addresses are separated by commas", func(in *invocation) (err error) {
		if q.Config, err = readConfig(config); err != nil {
			return err
		}
		q.Name, q.URLs = in.args[0], strings.Split(in.args[1], ",")
		return show(in, func(c *sqlgateway.Cluster) { in.printf("%s: %s\n", c.Name, diag.Printable(health(*c))) })(request[sqlgateway.Cluster](in, http.MethodPost, "clusters", q))
	})
	add.Flags().StringVar(&q.Type, "type", "flink", "flink (a session cluster), yarn or kubernetes")
	add.Flags().StringVar(&q.Flink, "flink", "", "the `release` of Flink that launches applications")
	add.Flags().StringArrayVarP(&config, "set", "D", nil, "`key=value` of Flink's configuration for all its jobs; may be repeated")
	return group("cluster", "Manage a server's Flink clusters", add, serverCommand("list", "List clusters", func(in *invocation) error {
		return printList(in, "clusters?", []string{"name", "type", "urls", "health"}, func(c sqlgateway.Cluster) []any {
			return []any{c.Name, c.Type, strings.Join(c.URLs, "\n"), health(c)}
		})
	}))
}
