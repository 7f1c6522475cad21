package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"sluice/internal/diag"
	"sluice/internal/store"
	"sluice/sqlgateway"
)

const inputUsage = "`table=INPUT`, where INPUT is a .csv, .json or .jsonl file, generate:N, sample:ID, twin, twin:live or live; may be repeated"

func readInputs(pairs []string) (map[string]sqlgateway.Input, error) {
	inputs := map[string]sqlgateway.Input{}
	for _, pair := range pairs {
		table, choice, found := strings.Cut(pair, "=")
		if _, twice := inputs[table]; twice || !found {
			return nil, usagef("--input must be table=INPUT, once for each table")
		}
		input, err := readInput(choice)
		if err != nil {
			return nil, usagef("--input %s: %w", table, err)
		}
		inputs[table] = input
	}
	return inputs, nil
}

func readInput(choice string) (input sqlgateway.Input, err error) {
	kind, argument, _ := strings.Cut(choice, ":")
	switch extension := strings.ToLower(filepath.Ext(choice)); {
	case choice == "live" || choice == "twin" || choice == "twin:live":
		input.Twin, input.Live = kind == "twin", strings.HasSuffix(choice, "live")
	case kind == "sample":
		input.Sample = argument
	case kind == "generate":
		if input.Generate, err = strconv.Atoi(cmp.Or(argument, "100")); err != nil || input.Generate < 1 {
			err = errors.New("generate:N needs a number of rows")
		}
	case extension == ".csv":
		input.CSV = new("")
		*input.CSV, err = readText(choice)
	case extension == ".json" || extension == ".jsonl" || extension == ".ndjson":
		input.Rows, err = readRows(choice)
	default:
		err = errors.New("it must be a .csv, .json or .jsonl file, generate:N, sample:ID, twin, twin:live or live")
	}
	return input, err
}

func readText(path string) (string, error) {
	text, err := os.ReadFile(path)
	if err == nil && (!utf8.Valid(text) || bytes.Contains(text, []byte{0})) {
		err = fmt.Errorf("%s is not in UTF-8; save it so", path)
	}
	return strings.TrimPrefix(string(text), "\ufeff"), err
}

// readRows takes an array of objects, or objects one after another.
func readRows(path string) ([]json.RawMessage, error) {
	text, err := readText(path)
	rows, decoder := []json.RawMessage{}, json.NewDecoder(strings.NewReader(text))
	for err == nil {
		var value json.RawMessage
		var more []json.RawMessage
		if err = decoder.Decode(&value); errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			at := len(text)
			if wrong, placed := errors.AsType[*json.SyntaxError](err); placed {
				at = int(wrong.Offset)
			}
			return nil, fmt.Errorf("%s, line %d: %w", path, 1+strings.Count(strings.TrimRight(text[:min(at, len(text))], "\r\n"), "\n"), err)
		}
		if value[0] != '[' || json.Unmarshal(value, &more) != nil {
			more = []json.RawMessage{value}
		}
		rows = append(rows, more...)
	}
	return nil, err
}

func selectionFlags(command *cobra.Command, s *sqlgateway.Selection) {
	flags := command.Flags()
	flags.IntVar(&s.First, "first", 0, "copy so many of the first records")
	flags.IntVar(&s.Latest, "latest", 0, "copy so many of the latest records")
	flags.Func("from", "copy records from this `time` on, as 2025-01-31T08:00:00Z", func(text string) error { return s.From.UnmarshalText([]byte(text)) })
	flags.Func("to", "copy records before this `time`", func(text string) error { return s.To.UnmarshalText([]byte(text)) })
	flags.StringVar(&s.By, "by", "", "the `column` of MySQL that orders the rows, or holds their time")
}

// onTable makes a command whose argument is a saved table, or one of a script.
func onTable(use, short string, run func(*invocation, sqlgateway.TableRef) error) *cobra.Command {
	var script string
	var variables []string
	command := serverCommand(use+" TABLE", short, func(in *invocation) (err error) {
		if in.Variables, err = readVariables(variables); err == nil && script != "" {
			in.file = script
			err = in.readScript()
		}
		if err != nil {
			return err
		}
		return run(in, sqlgateway.TableRef{Table: in.args[0], SQL: in.SQL, Variables: in.Variables})
	})
	command.Flags().StringVar(&script, "script", "", "the `FILE` that defines the table, if it is not saved")
	command.Flags().StringArrayVarP(&variables, "param", "p", nil, "`name=value` for ${name}; may be repeated")
	return command
}

func tableCommand() *cobra.Command {
	var search, rows string
	var selection sqlgateway.Selection
	list := serverCommand("list", "List saved tables", func(in *invocation) error {
		return printList(in, "tables?search="+url.QueryEscape(search), []string{"id", "database", "name", "role", "connector"},
			func(t sqlgateway.SavedTable) []any { return []any{t.ID, t.Database, t.Name, t.Role, t.Connector} })
	})
	list.Flags().StringVar(&search, "search", "", "only those whose definition holds this")
	check := onTable("check", "Say whether a table can be reached", func(in *invocation, table sqlgateway.TableRef) error {
		c, err := use(in, "connections/test", (*workspace).TestConnection, table)
		if err == nil && !c.OK {
			return errors.New(c.Problem)
		}
		return show(in, func(*sqlgateway.Connection) { in.printf("ok\n") })(c, err)
	})
	sample := onTable("sample", "Save a part of a table for debug runs, and print its id", func(in *invocation, table sqlgateway.TableRef) error {
		return show(in, func(s *store.TableSample) { in.printf("%s\n", s.ID) })(
			use(in, "samples", (*workspace).TakeSample, sqlgateway.SampleRequest{TableRef: table, Selection: selection}))
	})
	twin := onTable("twin", "Create a table's twin, and add to it", func(in *invocation, table sqlgateway.TableRef) (err error) {
		q := sqlgateway.TwinRequest{TableRef: table}
		if selection != (sqlgateway.Selection{}) {
			q.Fill = &selection
		}
		if rows != "" {
			if q.Rows, err = readRows(rows); err != nil {
				return usageError{err}
			}
		}
		return show(in, func(t *sqlgateway.Twin) {
			in.printf("%s: %s added\n", diag.Printable(t.Place), plural(int64(t.Added), "record"))
		})(
			use(in, "twins", (*workspace).MakeTwin, q))
	})
	selectionFlags(sample, &selection)
	selectionFlags(twin, &selection)
	twin.Flags().StringVar(&rows, "rows", "", "add the JSON objects in this `FILE`")
	return group("table", "Work with a server's tables", list, check, sample, twin)
}
