package sandbox

import (
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sluice/control/config"
	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/connector"
	"sluice/internal/sql/settings"
)

// workspacesFolder holds a folder for each workspace but the default one, under the first of the folders
// for files and under that for state. Its dot keeps it out of a table that is the folder above.
const workspacesFolder = ".workspaces"

// Folders divides a server's folders among its workspaces.
type Folders struct {
	files   []string
	state   string
	data    string
	keyFile string
}

// OpenFolders creates the folders for tables' files, and checks that the server's own files lie outside them.
func OpenFolders(cfg config.Config) (Folders, error) {
	for _, folder := range cfg.Files {
		if err := os.MkdirAll(folder, 0o750); err != nil {
			return Folders{}, err
		}
	}
	return Folders{files: cfg.Files, state: cfg.State, data: cfg.Data, keyFile: cfg.Secrets.Keys}, checkOutOfReach(cfg)
}

// checkOutOfReach refuses a server whose own files a table could read or replace. Without a login, its one
// user may keep tables in the data folder.
func checkOutOfReach(cfg config.Config) error {
	own := map[string]string{}
	if cfg.NeedsLogin() {
		own["data"] = cfg.Data
		own["state"] = cfg.State
		own["tls.key"] = cfg.TLS.Key
	}
	if filepath.Dir(cfg.Secrets.Keys) != cfg.Data {
		own["secrets.keys"] = cfg.Secrets.Keys
	}

	reach := connector.Files{Confined: true, Roots: cfg.Files, Except: []string{cfg.State, cfg.Data}}
	for _, setting := range slices.Sorted(maps.Keys(own)) {
		if path, _ := filepath.Abs(own[setting]); own[setting] != "" && reach.Allows(path) {
			return fmt.Errorf("%s (the setting %s) lies in a folder that tables may read (--files); move it out", path, setting)
		}
	}
	return nil
}

// FilesOf gives the folders that a workspace's tables may use. The default workspace has the server's,
// except for what else lies in them.
func (f Folders) FilesOf(workspace string) connector.Files {
	if workspace == "" {
		return connector.Files{Confined: true}
	}
	others := filepath.Join(f.files[0], workspacesFolder)
	if workspace != store.DefaultWorkspace {
		return connector.Files{Confined: true, Roots: []string{filepath.Join(others, workspace)}}
	}
	return connector.Files{Confined: true, Roots: f.files, Except: []string{others, f.state, f.data, f.keyFile}}
}

// FlinkStateOf gives the folder for the checkpoints and savepoints of a workspace's jobs on a Flink that shares this disk.
func (f Folders) FlinkStateOf(workspace string) string {
	if workspace == store.DefaultWorkspace {
		return f.state
	}
	return filepath.Join(f.state, workspacesFolder, workspace)
}

// CheckStatePaths refuses paths in another workspace's folders on this server. What the embedded engine restores
// must lie in the workspace's own; the engine narrows that to its folder for state as it opens the path.
func (f Folders) CheckStatePaths(workspace, cluster string, values settings.Values, restores ...string) error {
	for _, key := range settings.RestorePaths {
		restores = append(restores, values[key])
	}
	for _, path := range restores {
		if err := f.checkStatePath(workspace, path, cluster == ""); err != nil {
			return err
		}
	}
	for _, key := range settings.StateFolders {
		if err := f.checkStatePath(workspace, values[key], false); err != nil {
			return err
		}
	}
	return nil
}

func (f Folders) checkStatePath(workspace, given string, mustBeOwn bool) error {
	embedded := reconciler.WorkspaceState(f.state, workspace)
	ownState := connector.Files{
		Confined: true,
		Roots:    []string{embedded, f.FlinkStateOf(workspace)},
		Except:   []string{filepath.Dir(embedded), filepath.Join(f.state, workspacesFolder)},
	}
	ownFiles := f.FilesOf(workspace)
	wholeServer := connector.Files{Confined: true, Roots: append([]string{f.state}, f.files...)}

	path := strings.TrimSpace(given)
	if scheme, rest, _ := strings.Cut(path, ":"); strings.EqualFold(scheme, "file") {
		path = rest
	}
	unescaped, _ := url.PathUnescape(path)
	for _, path := range []string{path, unescaped} { // Engines differ in which they take.
		isOwn := filepath.IsAbs(path) && (ownState.Allows(path) || ownFiles.Allows(path))
		onServer := filepath.IsAbs(path) && wholeServer.Allows(path)
		if path != "" && !isOwn && (mustBeOwn || onServer) {
			return fault.Forbidden.New("%q is not inside this workspace's folder for state, %s", given, embedded)
		}
	}
	return nil
}
