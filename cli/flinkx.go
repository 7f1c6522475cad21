package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice/control/store"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax"
	"sluice/internal/translate/flinkx"
)

const flinkxHelp = `Run a sync job or a SQL script with the flags of FlinkX's and ChunJun's launcher.

  -job FILE          the job
  -jobType TYPE      sync or sql; by default the file's content decides
  -jobName NAME      also -jobid
  -mode MODE         local runs it here. Any other submits it to the cluster -cluster (or SLUICE_CLUSTER,
                     or else the one named MODE) of the server -server (or SLUICE_SERVER)
  -p a=1,b=2         values for ${name}, also as a JSON object; -pj is the same
  -confProp JSON     Flink's configuration
  -addJar LIST       jars to upload and add, for a cluster
  -s PATH            the checkpoint or savepoint to start from

Flags that name folders, such as -flinkxDistDir, are accepted and not needed.`

// launcherFlags are in lower case, since the launcher's versions differ in that. Each takes a value.
var launcherFlags = strings.Fields(`job jobtype jobname jobid mode p pj confprop addjar s server cluster
	flinkxdistdir chunjundistdir remoteflinkxdistdir remotechunjundistdir
	plugin pluginroot remotepluginpath localsqlpluginpath remotesqlpluginpath
	flinkconfdir flinkconf flinklibdir flinklibjar flinkjarpath hadoopconfdir yarnconf pluginloadmode addshipfile runmode queue
	krb5conf keytab principal appid monitor parallelism`)

// launcherSettings are the launcher's own names for Flink's settings.
var launcherSettings = map[string]string{
	"flink.checkpoint.interval": settings.CheckpointInterval.Name, "sql.checkpoint.interval": settings.CheckpointInterval.Name,
	"flink.checkpoint.dir": settings.CheckpointFolder.Name, "state.checkpoints.dir": settings.CheckpointFolder.Name,
	"sql.env.parallelism": settings.Parallelism.Name, "execution.savepoint.path": settings.RecoveryPath.Name,
}

// launch is a launcher's command line.
type launch struct {
	*cobra.Command
	flags, variables, config map[string]string
}

func flinkxCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "flinkx -job FILE",
		Aliases:            []string{"chunjun"},
		Short:              "Run a job with the flags of FlinkX's launcher",
		Long:               flinkxHelp,
		DisableFlagParsing: true,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 1 && slices.Contains([]string{"h", "help"}, strings.TrimLeft(args[0], "-")) {
				return command.Help()
			}
			l := &launch{Command: command, flags: map[string]string{}, variables: map[string]string{}, config: map[string]string{}}
			if err := l.read(args); err != nil {
				return err
			}
			return l.start()
		},
	}
}

func (l *launch) read(args []string) (err error) {
	for i := 0; i < len(args) && err == nil; i += 2 {
		name := strings.ToLower(strings.TrimLeft(args[i], "-"))
		switch {
		case !strings.HasPrefix(args[i], "-"): // It is not quoted, since it may hold a secret.
			return usagef("argument %d is no flag; each flag takes one value", i+1)
		case !slices.Contains(launcherFlags, name):
			return usagef("unknown flag %s", strings.SplitN(args[i], "=", 2)[0])
		case i+1 == len(args):
			return usagef("%s needs a value", args[i])
		case name == "p" || name == "pj":
			err = readParameters(args[i+1], l.variables)
		case name == "confprop":
			err = readObject(args[i], args[i+1], l.config)
		default:
			l.flags[name] = args[i+1]
		}
	}
	for old, name := range launcherSettings {
		if value, set := l.config[old]; set {
			l.config[name] = cmp.Or(l.config[name], value)
			delete(l.config, old)
		}
	}
	if kind := l.flags["jobtype"]; err == nil && kind != "" && !strings.EqualFold(kind, "sync") && !strings.EqualFold(kind, "sql") {
		return usagef("-jobType must be sync or sql")
	} else if err == nil && l.flags["job"] == "" {
		return usagef("-job is required")
	}
	return err
}

func readParameters(text string, into map[string]string) error {
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		return readObject("-p", text, into)
	}
	for n, pair := range strings.Split(text, ",") {
		if name, value, found := strings.Cut(pair, "="); found && syntax.IsVariableName(strings.TrimSpace(name)) {
			into[strings.TrimSpace(name)] = strings.TrimSpace(value)
		} else if strings.TrimSpace(pair) != "" {
			return usagef(`part %d of -p must be name=value; for a value with a comma, write -p '{"name":"a,b"}'`, n+1)
		}
	}
	return nil
}

func readObject(flag, text string, into map[string]string) error {
	if decoded, err := url.QueryUnescape(text); err == nil && strings.HasPrefix(strings.ToUpper(text), "%7B") { // Schedulers pass it so.
		text = decoded
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal([]byte(cmp.Or(text, "{}")), &members); err != nil {
		return usagef("%s must be a JSON object", flag)
	}
	for name, raw := range members {
		value := string(raw)
		if bytes.HasPrefix(raw, []byte(`"`)) {
			_ = json.Unmarshal(raw, &value) // It was read as JSON already.
		}
		into[name] = value
	}
	return nil
}

func (l *launch) jars() (paths []string) {
	if json.Unmarshal([]byte(l.flags["addjar"]), &paths) != nil {
		paths = strings.FieldsFunc(l.flags["addjar"], func(r rune) bool { return r == ',' })
	}
	return paths
}

// start hands the job to the command that does the work.
func (l *launch) start() error {
	command := runCommand()
	args := []string{}
	if mode := cmp.Or(l.flags["mode"], "local"); strings.EqualFold(mode, "local") || strings.EqualFold(mode, "localTest") {
		if len(l.jars()) > 0 {
			l.PrintErrln("warning: -addJar has no effect in local mode, since the embedded engine runs no Java")
		}
		if root := strings.TrimPrefix(l.config[settings.CheckpointFolder.Name], "file://"); root != "" && !strings.Contains(root, "://") {
			folder := filepath.Join(root, store.NewID()) // As on Flink, only -s resumes.
			l.PrintErrf("checkpoints go to %s\n", folder)
			args = append(args, "--checkpoints", folder)
		}
	} else {
		server := cmp.Or(l.flags["server"], os.Getenv("SLUICE_SERVER"))
		if server == "" {
			return usagef("-mode %s needs a Sluice server that knows the cluster: give -server or SLUICE_SERVER, or use -mode local", mode)
		}
		command = submitCommand()
		args = []string{"--server", server, "--cluster", cmp.Or(l.flags["cluster"], os.Getenv("SLUICE_CLUSTER"), mode)}
		for _, path := range l.jars() {
			if err := l.execute(jarCommand(), "add", "--server", server, "--", path); err != nil {
				return err
			}
			args = append(args, "--jar", filepath.Base(path))
		}
	}
	for flag, value := range map[string]string{
		"--name":        cmp.Or(l.flags["jobname"], l.flags["jobid"]),
		"--savepoint":   l.flags["s"],
		"--parallelism": l.flags["parallelism"],
	} {
		if value != "" {
			args = append(args, flag, value)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(l.config)) {
		args = append(args, "-D", key+"="+l.config[key])
	}
	return l.execute(command, append(args, "--", l.flags["job"])...)
}

func (l *launch) execute(command *cobra.Command, args ...string) error {
	root := &cobra.Command{Use: "sluice", SilenceUsage: true, SilenceErrors: true}
	root.AddCommand(command)
	root.SetArgs(append([]string{command.Name()}, args...))
	root.SetIn(l.InOrStdin())
	root.SetOut(l.OutOrStdout())
	root.SetErr(l.ErrOrStderr())
	return root.ExecuteContext(context.WithValue(l.Context(), launchKey{}, l))
}

type launchKey struct{}

// applyLaunch gives a script that the launcher has started its values, by the launcher's rules.
func (in *invocation) applyLaunch() error {
	l, launched := in.Context().Value(launchKey{}).(*launch)
	if !launched {
		return nil
	}
	isSync := syntax.IsSyncJob(in.SQL)
	if kind := l.flags["jobtype"]; kind != "" && strings.EqualFold(kind, "sync") != isSync {
		return fmt.Errorf("-jobType is %s, and %s is %s", kind, in.file, map[bool]string{true: "JSON", false: "no JSON object"}[isSync])
	}
	if isSync {
		in.Variables = l.variables
	} else {
		source, _ := flinkx.Substitute(in.SQL, l.variables)
		in.SQL = flinkx.Verbatim(source.Text)
	}
	return nil
}
