package cli

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"sluice/executor/debug"
	"sluice/internal/base/charset"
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
	command.Flags().StringArrayVar(&tables, "table", nil,
		"the `id` of a saved table that the script names without its database; may be repeated")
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
	text, err := io.ReadAll(io.LimitReader(charset.NewReader(source), syntax.MaxScriptBytes+1))
	in.SQL = string(text)
	if errors.Is(err, charset.ErrInvalid) {
		end := diag.Span{Start: len(text), End: len(text)}
		problem := diag.Errorf(diag.SyntaxError, end, "the script is not valid UTF-8 here").WithHint("save the file as UTF-8")
		return &api.Rejection{Diagnostics: diag.NewLocator(in.SQL).Locate(diag.List{problem})}
	}
	if err != nil {
		return usagef("%s: %w", in.file, err)
	}
	return nil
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
