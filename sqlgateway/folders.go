package sqlgateway

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"sluice/control/config"
	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/executor/local"
	"sluice/internal/base/fault"
	"sluice/internal/connector"
	"sluice/internal/sql/settings"
)

// workspacesFolder holds a folder for each workspace but the default one, under the first of the folders
// for files and under that for state. Its dot keeps it out of a table that is the folder above.
const workspacesFolder = ".workspaces"

// filesOf gives the folders that a workspace's tables may use. The default one has the server's, without
// what else lies in them.
func (g *Gateway) filesOf(workspace string) connector.Files {
	others := filepath.Join(g.config.Files[0], workspacesFolder)
	if workspace != store.DefaultWorkspace {
		return connector.Files{Confined: true, Roots: []string{filepath.Join(others, workspace)}}
	}
	return connector.Files{Confined: true, Roots: g.config.Files, Except: []string{others, g.config.State, g.config.Data, g.config.Secrets.Keys}}
}

// checkOutOfReach refuses a server whose own files a table could read or replace. Without a login, its one
// user may keep tables in the data folder.
func checkOutOfReach(cfg config.Config) error {
	reach := connector.Files{Confined: true, Roots: cfg.Files, Except: []string{cfg.State, cfg.Data}}
	own := map[string]string{}
	if cfg.NeedsLogin() {
		own["data"], own["state"], own["tls.key"] = cfg.Data, cfg.State, cfg.TLS.Key
	}
	if filepath.Dir(cfg.Secrets.Keys) != cfg.Data {
		own["secrets.keys"] = cfg.Secrets.Keys
	}
	for _, setting := range slices.Sorted(maps.Keys(own)) {
		if path, _ := filepath.Abs(own[setting]); own[setting] != "" && reach.Allows(path) {
			return fmt.Errorf("%s (the setting %s) lies in a folder that tables may read (--files); move it out", path, setting)
		}
	}
	return nil
}

// stateOf gives the folder under which a workspace's jobs on a nearby Flink keep their checkpoints and savepoints.
func (g *Gateway) stateOf(workspace string) string {
	if workspace == store.DefaultWorkspace {
		return g.config.State
	}
	return filepath.Join(g.config.State, workspacesFolder, workspace)
}

// engineOf gives the embedded engine's options for a workspace.
func (g *Gateway) engineOf(workspace string) local.Options {
	options := g.engine
	options.Env.Admit = g.admit(workspace)
	if g.store != nil && workspace != "" {
		options.Env.Files = g.filesOf(workspace)
	}
	return options
}

// embeddedOf gives the executor of a workspace's jobs on this server.
func (g *Gateway) embeddedOf(workspace string) *local.Executor {
	known, ok := g.embedded.Load(workspace)
	if !ok {
		known, _ = g.embedded.LoadOrStore(workspace, local.NewExecutor(g.engineOf(workspace), func(id string) { g.jobs.Wake(id) }))
	}
	return known.(*local.Executor)
}

// checkStatePaths refuses folders for state, and paths to restore, that lie in another workspace's folders
// on this server. For the embedded engine a path must lie in the workspace's own; the engine narrows that to its
// folder for state as it opens the path.
func (w *Workspace) checkStatePaths(cluster string, config settings.Values, restores ...string) (err error) {
	if w.store == nil {
		return nil
	}
	for _, key := range settings.RestorePaths {
		restores = append(restores, config[key])
	}
	for _, path := range restores {
		err = cmp.Or(err, w.checkStatePath(path, cluster == ""))
	}
	for _, key := range settings.StateFolders {
		err = cmp.Or(err, w.checkStatePath(config[key], false))
	}
	return err
}

func (w *Workspace) checkStatePath(given string, onlyOwn bool) error {
	embedded := reconciler.WorkspaceState(w.config.State, w.name)
	own := connector.Files{Confined: true, Roots: []string{embedded, w.stateOf(w.name)}, Except: []string{filepath.Dir(embedded), filepath.Join(w.config.State, workspacesFolder)}}
	servers := connector.Files{Confined: true, Roots: append([]string{w.config.State}, w.config.Files...)}
	path := strings.TrimSpace(given)
	if scheme, rest, _ := strings.Cut(path, ":"); strings.EqualFold(scheme, "file") {
		path = rest
	}
	unescaped, _ := url.PathUnescape(path)
	for _, path := range []string{path, unescaped} { // Engines differ in which they take.
		isOwn := filepath.IsAbs(path) && (own.Allows(path) || w.engine.Env.Files.Allows(path))
		if path != "" && !isOwn && (onlyOwn || filepath.IsAbs(path) && servers.Allows(path)) {
			return fault.Forbidden.New("%q is not inside this workspace's folder for state, %s", given, embedded)
		}
	}
	return nil
}
