package cli

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"

	"sluice/internal/sql/diag"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/debugging"
	"sluice/sqlgateway/tables"
)

func selectionFlags(command *cobra.Command, s *debugging.Selection) {
	flags := command.Flags()
	flags.IntVar(&s.First, "first", 0, "copy so many of the first records")
	flags.IntVar(&s.Latest, "latest", 0, "copy so many of the latest records")
	flags.Func("from", "copy records from this `time` on, as 2025-01-31T08:00:00Z", func(text string) error {
		return s.From.UnmarshalText([]byte(text))
	})
	flags.Func("to", "copy records before this `time`", func(text string) error { return s.To.UnmarshalText([]byte(text)) })
	flags.StringVar(&s.By, "by", "", "the database `column` that orders the rows, or holds their time")
}

// onTable makes a command whose argument is a saved table, or one of a script.
func onTable(use, short string, run func(*invocation, api.TableRef) error) *cobra.Command {
	var script string
	var variables []string
	command := serverCommand(use+" TABLE", short, func(in *invocation) (err error) {
		in.Variables, err = readVariables(variables)
		if err == nil && script != "" {
			in.file = script
			err = in.readScript()
		}
		if err != nil {
			return err
		}
		return run(in, api.TableRef{Table: in.args[0], SQL: in.SQL, Variables: in.Variables})
	})
	command.Flags().StringVar(&script, "script", "", "the `FILE` that defines the table, if it is not saved")
	variablesFlag(command, &variables)
	return command
}

func tableCommand() *cobra.Command {
	var search, rows string
	var selection debugging.Selection
	list := serverCommand("list", "List saved tables", func(in *invocation) error {
		columns := []string{"id", "database", "name", "role", "connector"}
		return printList(in, "tables?search="+url.QueryEscape(search), columns, func(t tables.SavedTable) []any {
			return []any{t.ID, t.Database, t.Name, t.Role, t.Connector}
		})
	})
	list.Flags().StringVar(&search, "search", "", "only those whose definition holds this")
	check := onTable("check", "Say whether a table can be reached", func(in *invocation, table api.TableRef) error {
		c, err := use(in, "connections/test", in.local.Tables.TestConnection, table)
		if err == nil && !c.OK {
			return errors.New(c.Problem)
		}
		return show(in, c, err, func(*tables.Connection) { in.printf("ok\n") })
	})
	sample := onTable("sample", "Save a part of a table for debug runs, and print its id", func(in *invocation, table api.TableRef) error {
		return send(in, http.MethodPost, "samples",
			debugging.SampleRequest{TableRef: table, Selection: selection}, func(s *debugging.TableSample) {
				in.printf("%s\n", s.ID)
			})
	})
	twin := onTable("twin", "Create a table's twin, and add to it", func(in *invocation, table api.TableRef) (err error) {
		q := debugging.TwinRequest{TableRef: table}
		if selection != (debugging.Selection{}) {
			q.Fill = &selection
		}
		if rows != "" {
			q.Rows, err = readRows(rows)
			if err != nil {
				return usageError{err}
			}
		}
		answer, err := use(in, "twins", in.local.Debugging.MakeTwin, q)
		return show(in, answer, err, func(t *debugging.Twin) {
			in.printf("%s: %s added\n", diag.Printable(t.Place), plural(int64(t.Added), "record"))
		})
	})
	selectionFlags(sample, &selection)
	selectionFlags(twin, &selection)
	twin.Flags().StringVar(&rows, "rows", "", "add the JSON objects in this `FILE`")
	return group("table", "Work with a server's tables", list, check, sample, twin)
}
