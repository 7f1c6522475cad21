package flink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/knadh/koanf/parsers/yaml"
	"github.com/knadh/koanf/providers/confmap"
	"github.com/knadh/koanf/v2"

	"sluice/executor"
	"sluice/internal/base/jar"
	"sluice/internal/mask"
)

// A run in application mode has a cluster under this name, which stays up until the run is released.
func applicationName(run *executor.Run) string { return "sluice-" + run.ID }

var distribution = regexp.MustCompile(`^flink-dist-(\d+\.\d+.*)\.jar$`)

// InstalledVersion reads the version of the Flink in a folder.
func InstalledVersion(home string) (string, error) {
	entries, _ := os.ReadDir(filepath.Join(home, "lib"))
	for _, e := range entries {
		if m := distribution.FindStringSubmatch(e.Name()); m != nil {
			return m[1], nil
		}
	}
	return "", fmt.Errorf("there is no Flink in %q (the setting flink.homes)", home)
}

func installedConfig(home string) (map[string]string, error) {
	text, err := os.ReadFile(filepath.Join(home, "conf", "config.yaml"))
	if errors.Is(err, fs.ErrNotExist) {
		text, err = os.ReadFile(filepath.Join(home, "conf", "flink-conf.yaml"))
	}
	if err != nil {
		return nil, err
	}
	tree, err := yaml.Parser().Unmarshal(text)
	k := koanf.New(".")
	own := map[string]string{}
	err = cmp.Or(err, k.Load(confmap.Provider(tree, ""), nil))
	for key, value := range k.All() {
		own[key] = fmt.Sprint(value)
	}
	return own, err
}

var flinksOwn = regexp.MustCompile(`^(flink-(dist|table|scala|cep)|log4j)`)

func installedJars(home string) (*jar.Info, error) {
	all := &jar.Info{}
	paths, _ := filepath.Glob(filepath.Join(home, "lib", "*.jar"))
	for _, path := range paths {
		if flinksOwn.MatchString(filepath.Base(path)) {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if info, err := jar.Read(content); err == nil {
			all.Merge(info)
		}
	}
	return all, nil
}

// clusterKey matches what shapes a job's own cluster. The rest of a job's settings travel in its bundle,
// and so cannot steer the launcher, which runs on this machine.
var clusterKey = regexp.MustCompile(`^(` + strings.Join([]string{
	`(jobmanager|taskmanager)\.memory\.[a-z.-]+`,
	`taskmanager\.numberOfTaskSlots`,
	`yarn\.(application\.(queue|priority)|containers\.vcores)`,
	`kubernetes\.(jobmanager|taskmanager)\.cpu(\.amount)?`,
}, "|") + `)$`)

// launch starts a cluster for the run, through the installation's own command.
func (c *Cluster) launch(ctx context.Context, run *executor.Run, o order, values map[string]string) error {
	if _, _, err := c.manager(ctx, run); !errors.Is(err, executor.ErrNotFound) {
		return err
	}
	version, err := InstalledVersion(c.Home)
	if err != nil {
		return &executor.Refusal{Message: err.Error()}
	}
	bundle, err := c.pack(ctx, o, run.Script)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "sluice-launch-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, bundleName(run.ID))
	if err := os.WriteFile(path, bundle, 0o600); err != nil {
		return err
	}
	options := maps.Clone(values)
	maps.DeleteFunc(options, func(key, value string) bool {
		return !clusterKey.MatchString(key) && c.Config[key] != value || mask.Value(key, value) != value
	})
	maps.Copy(options, map[string]string{
		"$internal.pipeline.job-id":                        run.ID,
		"execution.shutdown-on-application-finish":         "false",
		"execution.submit-failed-job-on-application-error": "true",
	})
	if c.Kind == YARN {
		options["yarn.tags"], options["yarn.application.name"] = applicationName(run), cmp.Or(run.Name, applicationName(run))
	} else {
		options["kubernetes.cluster-id"], options["kubernetes.artifacts.local-upload-enabled"], path = applicationName(
			run), "true", "local://"+path
	}
	args := []string{
		map[bool]string{true: "run-application", false: "run"}[strings.HasPrefix(version, "1.")], "-t", string(c.Kind) + "-application",
	}
	for _, key := range slices.Sorted(maps.Keys(options)) {
		args = append(args, "-D"+key+"="+options[key])
	}
	command := exec.CommandContext(ctx, filepath.Join(c.Home, "bin", "flink"), append(args, path)...)
	command.WaitDelay = time.Second
	said, err := command.CombinedOutput()
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	if _, _, found := c.manager(ctx, run); !errors.Is(found, executor.ErrNotFound) {
		return found
	}
	_, trace, _ := strings.Cut(string(said), "The program finished with the following exception:")
	return &executor.Refusal{
		Message: "Flink could not launch the job's cluster: " + rootCause(cmp.Or(strings.TrimSpace(trace), string(said), err.Error())),
	}
}

type yarnApplication struct {
	ID, State, FinalStatus, Diagnostics, AMRPCAddress string
	FinishedTime                                      int64
}

// onYARN finds the run's application. Should two servers have launched one each, the first is kept.
func (c *Cluster) onYARN(ctx context.Context, run *executor.Run) (*yarnApplication, error) {
	var answer struct {
		Apps struct{ App []yarnApplication }
	}
	if err := c.rest.get(ctx, "/ws/v1/cluster/apps?applicationTags="+applicationName(run), &answer); err != nil {
		return nil, err
	}
	apps := answer.Apps.App
	if len(apps) == 0 {
		return nil, executor.ErrNotFound
	}
	slices.SortFunc(apps, func(a, b yarnApplication) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) })
	for _, twin := range apps[1:] {
		if err := c.kill(ctx, twin); err != nil {
			return nil, err
		}
	}
	return &apps[0], nil
}

func (c *Cluster) kill(ctx context.Context, app yarnApplication) error {
	if app.FinishedTime > 0 {
		return nil
	}
	return c.rest.call(ctx, http.MethodPut, "/ws/v1/cluster/apps/"+app.ID+"/state", map[string]string{"state": "KILLED"}, nil)
}

func (c *Cluster) killOnYARN(ctx context.Context, run *executor.Run) error {
	app, err := c.onYARN(ctx, run)
	if err != nil {
		return err
	}
	return c.kill(ctx, *app)
}

func (c *Cluster) findOnYARN(ctx context.Context, run *executor.Run) (*rest, *executor.Status, error) {
	app, err := c.onYARN(ctx, run)
	switch {
	case err != nil:
		return nil, nil, err
	case app.State == "RUNNING" && app.AMRPCAddress != "": // Flink registers its REST address there.
		return &rest{urls: []string{"http://" + app.AMRPCAddress}}, nil, nil
	case app.FinishedTime == 0:
		return nil, &executor.Status{State: executor.Starting}, nil
	}
	cause := fmt.Sprintf("YARN's application %s has ended as %s. %s", app.ID, app.FinalStatus, shorten(app.Diagnostics))
	state := map[bool]executor.State{true: executor.Cancelled, false: executor.Lost}[app.State == "KILLED"]
	return nil, &executor.Status{State: state, Exceptions: []executor.Exception{{
		Time:    time.UnixMilli(app.FinishedTime).UTC(),
		Message: strings.TrimSpace(cause),
	}}}, nil
}

// findOnKubernetes takes a cluster to exist for as long as the name of its service does.
func (c *Cluster) findOnKubernetes(ctx context.Context, run *executor.Run) (*rest, *executor.Status, error) {
	r := &rest{urls: []string{strings.ReplaceAll(c.URLs[0], "{id}", applicationName(run))}}
	err := r.get(ctx, "/overview", nil)
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound || errors.Is(err, errNoSuchPage) {
		return nil, nil, executor.ErrNotFound
	} else if err != nil {
		return nil, nil, err
	}
	return r, nil, nil
}
