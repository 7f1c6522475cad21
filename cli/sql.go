package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"sluice/internal/sql/diag"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/scripts"
)

var textOrJSON = []string{"text", "json"}

func plural(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.FormatInt(n, 10) + " " + noun
}

func validateCommand() *cobra.Command {
	var request scripts.ValidateRequest
	command := scriptCommand("validate", "Check a script", textOrJSON, func(in *invocation) error {
		request.Script = in.Script
		v, err := use(in, "validate", in.local.Scripts.Validate, request)
		err = show(in, v, err, func(v *scripts.Validation) {
			verdict := map[bool]string{true: "valid", false: "invalid"}[v.Valid]
			in.printf("%s%s is %s: %s\n", in.render(v.Diagnostics), in.file, verdict, plural(int64(len(v.Statements)), "statement"))
		})
		if err == nil && !v.Valid {
			return errReported
		}
		return err
	})
	command.Flags().StringVar(&request.Cluster, "cluster", "", "check it for this Flink cluster of the server")
	command.Flags().BoolVar(&request.Deep, "deep", false, "also have that cluster plan it")
	return command
}

func executeCommand() *cobra.Command {
	return scriptCommand("execute", "Apply a script's DDL to a server's catalog", textOrJSON, func(in *invocation) error {
		if in.remote == nil {
			return usagef("execute needs --server, since only a server has a catalog to keep")
		}
		answer, err := use(in, "execute", in.local.Scripts.Execute, scripts.ExecuteRequest{Script: in.Script})
		return show(in, answer, err, func(e *scripts.Execution) {
			in.PrintErr(in.render(e.Diagnostics))
			for _, r := range e.Results {
				writeTable(in.out, r.Columns, r.Rows)
			}
			for _, c := range e.Changes {
				in.printf("%s %s %s\n", c.Action, c.Kind, diag.Printable(c.Name))
			}
		})
	})
}

func explainCommand() *cobra.Command {
	return scriptCommand("explain", "Show a script's dataflows", textOrJSON, func(in *invocation) error {
		answer, err := use(in, "explain", in.local.Scripts.Explain, in.Script)
		return show(in, answer, err, func(e *scripts.Explanation) {
			in.PrintErr(in.render(e.Diagnostics))
			for i, d := range e.Dataflows {
				in.printf("Dataflow %d (%s)\n%s", i+1, d.Mode, diag.Printable(d.Text))
			}
		})
	})
}

func lineageCommand() *cobra.Command {
	origins := func(list []planner.Origin) string {
		names := make([]string, len(list))
		for i, o := range list {
			names[i] = o.Table.Name + "." + o.Column
		}
		return cmp.Or(strings.Join(names, ", "), "no column")
	}
	return scriptCommand("lineage", "Trace each result column to its sources", textOrJSON, func(in *invocation) error {
		answer, err := use(in, "lineage", in.local.Scripts.Lineage, in.Script)
		return show(in, answer, err, func(l *scripts.Lineage) {
			for _, o := range l.Outputs {
				text := o.Output + "\n"
				for _, c := range o.Columns {
					relation := "="
					if c.Derived || len(c.Origins) == 0 {
						relation = "from"
					}
					text += fmt.Sprintf("  %s %s %s\n", c.Name, relation, origins(c.Origins))
				}
				if len(o.Conditions) > 0 {
					text += "  rows chosen by " + origins(o.Conditions) + "\n"
				}
				in.printf("%s", diag.Printable(text))
			}
		})
	})
}

func completeCommand() *cobra.Command {
	var at scripts.Cursor
	command := scriptCommand("complete", "List what may be typed at a place in a script", textOrJSON, func(in *invocation) error {
		at.Script = in.Script
		if at.Line < 1 || at.Column < 1 {
			return usagef("complete needs --line and --column, which count from 1")
		}
		answer, err := use(in, "complete", in.local.Scripts.Complete, at)
		return show(in, answer, err, func(c *scripts.Completions) {
			for _, item := range c.Items {
				in.printf("%s\t%s\n", diag.Printable(item.Text), item.Kind)
			}
		})
	})
	command.Flags().IntVar(&at.Line, "line", 0, "the cursor's line")
	command.Flags().IntVar(&at.Column, "column", 0, "the cursor's column")
	return command
}

func formatCommand() *cobra.Command {
	return scriptCommand("format", "Print a script laid out, with its comments", textOrJSON, func(in *invocation) error {
		answer, err := use(in, "format", in.local.Scripts.Format, api.Text{SQL: in.SQL})
		return show(in, answer, err, func(t *api.Text) { in.printf("%s", t.SQL) })
	})
}
