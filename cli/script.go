package cli

import (
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"sluice/executor/debug"
	"sluice/internal/mask/scriptmask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/scripts"
)

// scriptCommand makes a command whose last argument is a script.
func scriptCommand(use, short string, formats []string, run func(*invocation) error) *cobra.Command {
	var variables, config, tables []string
	command := newCommand(use+" FILE", short, formats, func(in *invocation) (err error) {
		in.file = in.args[len(in.args)-1]
		in.Tables = tables
		in.Variables, err = readVariables(variables)
		if err == nil {
			in.Config, err = readConfig(config)
		}
		if err == nil {
			err = in.readScript()
		}
		if err == nil {
			err = in.applyLaunch()
		}
		if err != nil {
			return err
		}
		return run(in)
	})
	command.Long = short + ". FILE may be - for standard input."
	variablesFlag(command, &variables)
	command.Flags().StringArrayVar(&tables, "table", nil, "the `id` of a saved table that the script names without its database; may be repeated")
	configFlag(command, &config)
	return command
}

func variablesFlag(command *cobra.Command, pairs *[]string) {
	command.Flags().StringArrayVarP(pairs, "param", "p", nil, "`name=value` for ${name}; may be repeated")
}

func configFlag(command *cobra.Command, pairs *[]string) {
	command.Flags().StringArrayVarP(pairs, "set", "D", nil, "`key=value` of Flink's configuration; may be repeated")
}

func readVariables(pairs []string) (map[string]string, error) {
	return readPairs(pairs, syntax.IsVariableName, "-p number %d must be name=value, with a name of letters, digits and _ . -")
}

func readConfig(pairs []string) (map[string]string, error) {
	return readPairs(pairs, func(key string) bool { return key != "" }, "-D number %d must be key=value")
}

// readPairs names a wrong pair by its number, since it may hold a secret.
func readPairs(pairs []string, valid func(string) bool, complaint string) (map[string]string, error) {
	values := map[string]string{}
	for n, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if !found || !valid(name) {
			return nil, usagef(complaint, n+1)
		}
		values[name] = value
	}
	return values, nil
}

const stdinName = "<stdin>"

func (in *invocation) readScript() error {
	source := in.InOrStdin()
	if in.file == "-" {
		in.file = stdinName
	} else {
		file, err := os.Open(in.file)
		if err != nil {
			return usageError{err}
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	text, err := io.ReadAll(io.LimitReader(source, syntax.MaxScriptBytes+1))
	in.SQL = string(text)
	if err != nil {
		return usagef("%s: %w", in.file, err)
	}
	if strings.HasPrefix(in.SQL, "\xff\xfe") || strings.HasPrefix(in.SQL, "\xfe\xff") {
		return badEncoding("the script is in UTF-16", diag.Span{}, "")
	}
	for i, r := range in.SQL { // JSON would replace such a byte on its way to a server, and a string would hide it.
		if r == utf8.RuneError && !strings.HasPrefix(in.SQL[i:], "\uFFFD") && len(text) <= syntax.MaxScriptBytes {
			return badEncoding("the script is not valid UTF-8 here", diag.Span{Start: i, End: i + 1}, in.SQL)
		}
	}
	return nil
}

func badEncoding(message string, at diag.Span, sql string) error {
	return &api.Rejection{Diagnostics: diag.NewLocator(sql).Locate(diag.List{diag.Errorf(diag.SyntaxError, at, "%s", message).WithHint("save the file as UTF-8")})}
}

// render shows diagnostics with their lines of SQL.
func (in *invocation) render(diagnostics []diag.Located) string {
	var b strings.Builder
	locator := diag.NewLocator(scriptmask.Blank(in.SQL))
	for _, d := range diagnostics {
		b.WriteString(locator.Render(in.file, d))
	}
	return b.String()
}

func (in *invocation) reject(r *api.Rejection) error {
	switch in.format {
	case "json":
		in.printJSON(scripts.Validation{Statements: []scripts.Statement{}, Diagnostics: r.Diagnostics})
	case "ndjson":
		in.printJSON(debug.Event{Type: "error", Message: r.Error(), Diagnostics: r.Diagnostics})
	default:
		in.PrintErr(in.render(r.Diagnostics))
	}
	return errReported
}
