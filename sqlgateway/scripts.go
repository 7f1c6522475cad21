package sqlgateway

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/connector/spec"
	"sluice/planner"
)

// maxScriptPath is in bytes.
const maxScriptPath = 500

// ScriptContent is what a version of a saved script holds. It need not be valid.
type ScriptContent struct {
	Script
	JobSettings
	Job string `json:"job,omitempty" doc:"The id of the job that it was last submitted as."`
}

// SavedScript is a script with the content of one of its versions.
type SavedScript struct {
	store.ScriptEntry
	Content ScriptContent `json:"content"`
}

// NewScript is a script to save for the first time.
type NewScript struct {
	Path    string        `json:"path" audit:"true" doc:"Its folders and its name, with slashes between. A folder exists while a script is in it."`
	Content ScriptContent `json:"content"`
}

// ScriptEdit is the next version of a script.
type ScriptEdit struct {
	ID      string        `json:"-" path:"id"`
	Base    int           `json:"base" doc:"The version that was edited. If it is no longer the latest, the answer is 409."`
	Content ScriptContent `json:"content"`
}

// ScriptMove gives a script another name or folder.
type ScriptMove struct {
	ID   string `json:"-" path:"id"`
	Path string `json:"path" audit:"true"`
}

// ScriptQuery names a version of a script.
type ScriptQuery struct {
	ID      string `json:"-" path:"id"`
	Version int    `query:"version" doc:"By default, the latest."`
}

// ScriptHistory asks for a page of a script's versions.
type ScriptHistory struct {
	ID string `json:"-" path:"id"`
	store.Paging
}

func cleanScriptPath(path string) (string, error) {
	if len(path) > maxScriptPath || strings.ContainsFunc(path, unicode.IsControl) {
		return "", fault.Invalid.New("a script's path has at most %d bytes, and no control characters", maxScriptPath)
	}
	parts := strings.Split(path, "/")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
		if parts[i] == "" {
			return "", fault.Invalid.New("the path %q lacks a name; write it like reports/daily revenue", path)
		}
	}
	return strings.Join(parts, "/"), nil
}

// encodeScript refuses a secret in clear. Every member reads a saved script, and a masked one would not run.
func (w *Workspace) encodeScript(ctx context.Context, c ScriptContent) (string, error) {
	const advice = "holds a secret, which a saved script may not; keep it among the workspace's secrets, and write ${secret:NAME}"
	if err := w.checkSize(c.SQL); err != nil {
		return "", err
	}
	if planner.MaskScript(c.SQL) != c.SQL {
		blanked := strings.Split(planner.BlankSecrets(c.SQL), "\n")
		for i, line := range strings.Split(c.SQL, "\n") {
			if i >= len(blanked) || line != blanked[i] {
				return "", fault.Invalid.New("line %d %s", i+1, advice)
			}
		}
	}
	p, err := w.plan(ctx, c.Script, purpose{mode: planner.Validate})
	for _, values := range []map[string]string{c.Variables, c.Config} {
		masked := spec.Mask(values)
		for _, name := range slices.Sorted(maps.Keys(values)) {
			// A script that is half typed has no plan to find its secrets in.
			value := values[name]
			fills := value != "" && !spec.IsReference(value) && planner.FillsSecret(c.SQL, name)
			if masked[name] != value || fills || planner.MaskScript(value) != value || err == nil && spec.Scrub(value, p.Secrets) != value {
				return "", fault.Invalid.New("the value of %q %s", name, advice)
			}
		}
	}
	text, err := json.Marshal(c)
	return string(text), err
}

// CreateScript saves a new script.
func (w *Workspace) CreateScript(ctx context.Context, q NewScript) (*SavedScript, error) {
	path, err := cleanScriptPath(q.Path)
	if err != nil {
		return nil, err
	}
	content, err := w.encodeScript(ctx, q.Content)
	if err != nil {
		return nil, err
	}
	entry := store.ScriptEntry{ID: store.NewID(), Workspace: w.name, Path: path, Version: 1, Author: w.User(), Updated: store.Now()}
	return &SavedScript{entry, q.Content}, w.store.CreateScript(ctx, &entry, content)
}

// EditScript saves the next version of a script.
func (w *Workspace) EditScript(ctx context.Context, q ScriptEdit) (*SavedScript, error) {
	entry, err := w.store.Script(ctx, w.name, q.ID)
	if err != nil {
		return nil, err
	}
	content, err := w.encodeScript(ctx, q.Content)
	if err != nil {
		return nil, err
	}
	entry.Version = q.Base + 1
	entry.Author = w.User()
	entry.Updated = store.Now()
	return &SavedScript{*entry, q.Content}, w.store.AdvanceScript(ctx, entry, content)
}

// MoveScript renames a script. That makes no version, so it is in no conflict with an edit.
func (w *Workspace) MoveScript(ctx context.Context, q ScriptMove) (*store.ScriptEntry, error) {
	entry, err := w.store.Script(ctx, w.name, q.ID)
	if err != nil {
		return nil, err
	}
	entry.Path, err = cleanScriptPath(q.Path)
	if err != nil {
		return nil, err
	}
	return entry, w.store.MoveScript(ctx, entry)
}

// Scripts lists the saved scripts.
func (w *Workspace) Scripts(ctx context.Context, p store.Paging) (store.Page[*store.ScriptEntry], error) {
	return w.store.Scripts(ctx, w.name, p)
}

// GetScript reads a script as it was at one version.
func (w *Workspace) GetScript(ctx context.Context, q ScriptQuery) (*SavedScript, error) {
	entry, err := w.store.Script(ctx, w.name, q.ID)
	if err != nil {
		return nil, err
	}
	version, err := w.store.ScriptVersion(ctx, entry, cmp.Or(q.Version, entry.Version))
	if err != nil {
		return nil, err
	}
	entry.Version = version.Number
	entry.Author = version.Author
	entry.Updated = version.Created
	saved := &SavedScript{ScriptEntry: *entry}
	return saved, json.Unmarshal([]byte(version.Content), &saved.Content)
}

// ScriptVersions lists a script's versions.
func (w *Workspace) ScriptVersions(ctx context.Context, q ScriptHistory) (store.Page[*store.ScriptVersion], error) {
	entry, err := w.store.Script(ctx, w.name, q.ID)
	if err != nil {
		return store.Page[*store.ScriptVersion]{}, err
	}
	return w.store.ScriptVersions(ctx, entry, q.Paging)
}

// DeleteScript removes a script with its history. Its job is not touched.
func (w *Workspace) DeleteScript(ctx context.Context, id ID) error {
	entry, err := w.store.Script(ctx, w.name, id.ID)
	if err != nil {
		return err
	}
	return w.store.DeleteScript(ctx, entry)
}
