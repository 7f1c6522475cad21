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

	"sluice/internal/base/jar"
	"sluice/internal/sql/diag"
	"sluice/sqlgateway/admin"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/jobs"
)

func jarCommand() *cobra.Command {
	var name, release string
	add := serverCommand("add FILE", "Upload the next version of a jar", func(in *invocation) error {
		content, err := os.ReadFile(in.args[0])
		if err != nil {
			return usageError{err}
		}
		route := "jars/" + url.PathEscape(cmp.Or(name, filepath.Base(in.args[0]))) + "?flink=" + url.QueryEscape(release)
		return send(in, http.MethodPost, route, content, func(j *admin.Jar) { in.printf("%s\n", j.Ref) })
	})
	add.Flags().StringVar(&name, "name", "", "its name in the library; by default the file's")
	add.Flags().StringVar(&release, "flink", "", "the `release` of Flink that it is built for, such as 2.2")
	list := serverCommand("list", "List jars", func(in *invocation) error {
		columns := []string{"name", "version", "flink", "has"}
		return printList(in, "jars?", columns, func(j admin.Jar) []any {
			has := slices.Concat(j.Info.Factories, j.Info.Drivers, j.Info.Dialects)
			for _, f := range j.Info.Functions {
				if f.Kind != jar.Unknown {
					has = append(has, f.Class)
				}
			}
			return []any{j.Name, j.Version, cmp.Or(j.Flink, "any"), strings.Join(has, "\n")}
		})
	})
	return group("jar", "Manage a server's library of functions and connectors", add, list)
}

func clusterCommand() *cobra.Command {
	var q admin.NewCluster
	var config []string
	health := func(c admin.Cluster) string {
		return cmp.Or(c.Health.Error, fmt.Sprintf("Flink %s, %d of %d slots free", c.Health.Version, c.Health.FreeSlots, c.Health.Slots))
	}
	add := serverCommand("add NAME URL", "Register a cluster; several addresses are separated by commas", func(in *invocation) (err error) {
		q.Config, err = readConfig(config)
		if err != nil {
			return err
		}
		q.Name = in.args[0]
		q.URLs = strings.Split(in.args[1], ",")
		return send(in, http.MethodPost, "clusters", q, func(c *admin.Cluster) {
			in.printf("%s: %s\n", c.Name, diag.Printable(health(*c)))
		})
	})
	add.Flags().StringVar(&q.Type, "type", "flink", "flink (a session cluster), yarn or kubernetes")
	add.Flags().StringVar(&q.Flink, "flink", "", "the `release` of Flink that launches applications")
	add.Flags().StringArrayVarP(&config, "set", "D", nil, "`key=value` of Flink's configuration for all its jobs; may be repeated")
	list := serverCommand("list", "List clusters", func(in *invocation) error {
		columns := []string{"name", "type", "urls", "health"}
		return printList(in, "clusters?", columns, func(c admin.Cluster) []any {
			return []any{c.Name, c.Type, strings.Join(c.URLs, "\n"), health(c)}
		})
	})
	return group("cluster", "Manage a server's Flink clusters", add, list)
}

func bundleCommand() *cobra.Command {
	var s jobs.Submission
	var paths []string
	var output string
	command := scriptCommand("bundle", "Write a script as a jar that Flink can run", []string{"text"}, func(in *invocation) error {
		if in.Flags().Changed("server") || output == "" {
			return usagef("bundle needs --output, and takes no --server, whose tables' passwords would end up in the file")
		}
		jars := map[string][]byte{}
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil || jars[filepath.Base(path)] != nil {
				return usageError{cmp.Or(err, fmt.Errorf("two jars are named %s", filepath.Base(path)))}
			}
			jars[filepath.Base(path)] = content
		}
		s.Script = in.Script
		bundle, warnings, err := in.local.Attached.Bundle(in.Context(), api.LocalCaller(), s, jars)
		if err != nil {
			return err
		}
		in.PrintErr(in.render(warnings))
		return os.WriteFile(output, bundle, 0o600)
	})
	command.Flags().StringVarP(&output, "output", "o", "", "the jar `file` to write; it holds the script's passwords")
	command.Flags().StringArrayVar(&paths, "jar", nil, "pack this jar `file` of functions or a connector; may be repeated")
	command.Flags().StringVar(&s.Name, "name", "", "the job's name")
	jobFlags(command, &s.JobSettings)
	restoreFlags(command, &s.Savepoint, &s.SkipUnclaimed)
	return command
}
