package scripts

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
	"sluice/internal/mask"
	"sluice/internal/mask/scriptmask"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/planning"
)

// maxScriptPath is in bytes.
const maxScriptPath = 500

// Library keeps the saved scripts, with their versions.
type Library struct {
	Store   *store.Store
	Planner *planning.Planner
}

// ScriptContent is what a version of a saved script holds. It need not be valid. Its JSON is a stored format.
type ScriptContent struct {
	api.Script
	api.JobSettings
	Job string `json:"job,omitempty" doc:"The id of the job that it was last submitted as."`
}

// ScriptEntry is a saved script's place and its latest change.
type ScriptEntry struct {
	ID      string   `json:"id"`
	Path    string   `json:"path" doc:"Its folders and its name, with slashes between."`
	Version int      `json:"version"`
	Author  string   `json:"author,omitempty"`
	Updated api.Time `json:"updated"`
}

func entryOf(row *store.ScriptEntry) ScriptEntry {
	return ScriptEntry{ID: row.ID, Path: row.Path, Version: row.Version, Author: row.Author, Updated: api.Time(row.Updated)}
}

// ScriptVersion is one line of a script's history.
type ScriptVersion struct {
	Number  int      `json:"number"`
	Author  string   `json:"author,omitempty"`
	Created api.Time `json:"created"`
}

func versionOf(row *store.ScriptVersion) ScriptVersion {
	return ScriptVersion{Number: row.Number, Author: row.Author, Created: api.Time(row.Created)}
}

// SavedScript is a script with the content of one of its versions.
type SavedScript struct {
	ScriptEntry
	Content ScriptContent `json:"content"`
}

// NewScript is a script to save for the first time.
type NewScript struct {
	Path    string        `json:"path" audit:"true" doc:"Its folders and its name, with slashes between. A folder exists while a script is in it."`
	Content ScriptContent `json:"content"`
}

// Create saves a new script.
func (l *Library) Create(ctx context.Context, caller api.Caller, q NewScript) (*SavedScript, error) {
	path, err := cleanPath(q.Path)
	if err != nil {
		return nil, err
	}
	content, err := l.encode(ctx, caller, q.Content)
	if err != nil {
		return nil, err
	}

	row := &store.ScriptEntry{
		ID:        store.NewID(),
		Workspace: caller.Workspace,
		Path:      path,
		Version:   1,
		Author:    caller.User,
		Updated:   store.Now(),
	}
	if err := l.Store.CreateScript(ctx, row, content); err != nil {
		return nil, err
	}
	return &SavedScript{ScriptEntry: entryOf(row), Content: q.Content}, nil
}

// ScriptEdit is the next version of a script.
type ScriptEdit struct {
	ID      string        `json:"-" path:"id"`
	Base    int           `json:"base" doc:"The version that was edited. If it is no longer the latest, the answer is 409."`
	Content ScriptContent `json:"content"`
}

// Edit saves the next version of a script.
func (l *Library) Edit(ctx context.Context, caller api.Caller, q ScriptEdit) (*SavedScript, error) {
	row, err := l.Store.Script(ctx, caller.Workspace, q.ID)
	if err != nil {
		return nil, err
	}
	content, err := l.encode(ctx, caller, q.Content)
	if err != nil {
		return nil, err
	}

	row.Version = q.Base + 1
	row.Author = caller.User
	row.Updated = store.Now()
	if err := l.Store.AdvanceScript(ctx, row, content); err != nil {
		return nil, err
	}
	return &SavedScript{ScriptEntry: entryOf(row), Content: q.Content}, nil
}

// ScriptMove gives a script another name or folder.
type ScriptMove struct {
	ID   string `json:"-" path:"id"`
	Path string `json:"path" audit:"true"`
}

// Move renames a script. That makes no version, so it never conflicts with an edit.
func (l *Library) Move(ctx context.Context, caller api.Caller, q ScriptMove) (*ScriptEntry, error) {
	row, err := l.Store.Script(ctx, caller.Workspace, q.ID)
	if err != nil {
		return nil, err
	}
	row.Path, err = cleanPath(q.Path)
	if err != nil {
		return nil, err
	}
	return new(entryOf(row)), l.Store.MoveScript(ctx, row)
}

// List lists the saved scripts.
func (l *Library) List(ctx context.Context, caller api.Caller, p api.Paging) (api.Page[ScriptEntry], error) {
	page, err := l.Store.Scripts(ctx, caller.Workspace, store.Paging(p))
	return api.MapPage(page, entryOf), err
}

// ScriptQuery names a version of a script.
type ScriptQuery struct {
	ID      string `json:"-" path:"id"`
	Version int    `query:"version" doc:"By default, the latest."`
}

// Get reads a script as it was at one version.
func (l *Library) Get(ctx context.Context, caller api.Caller, q ScriptQuery) (*SavedScript, error) {
	row, err := l.Store.Script(ctx, caller.Workspace, q.ID)
	if err != nil {
		return nil, err
	}
	chosen, err := l.Store.ScriptVersion(ctx, row, cmp.Or(q.Version, row.Version))
	if err != nil {
		return nil, err
	}

	saved := &SavedScript{ScriptEntry: entryOf(row)}
	saved.Version = chosen.Number
	saved.Author = chosen.Author
	saved.Updated = api.Time(chosen.Created)
	return saved, json.Unmarshal([]byte(chosen.Content), &saved.Content)
}

// Versions lists a script's versions.
func (l *Library) Versions(ctx context.Context, caller api.Caller, q api.Sublist) (api.Page[ScriptVersion], error) {
	row, err := l.Store.Script(ctx, caller.Workspace, q.ID)
	if err != nil {
		return api.Page[ScriptVersion]{}, err
	}
	page, err := l.Store.ScriptVersions(ctx, row, store.Paging(q.Paging))
	return api.MapPage(page, versionOf), err
}

// Delete removes a script with its history. Its job is not touched.
func (l *Library) Delete(ctx context.Context, caller api.Caller, q api.ID) error {
	row, err := l.Store.Script(ctx, caller.Workspace, q.ID)
	if err != nil {
		return err
	}
	return l.Store.DeleteScript(ctx, row)
}

func cleanPath(path string) (string, error) {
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

// encode gives the stored form of a version. It refuses a secret in clear: every member can read a saved
// script, and a masked one would not run.
func (l *Library) encode(ctx context.Context, caller api.Caller, content ScriptContent) (string, error) {
	const advice = "holds a secret, which a saved script may not; keep it among the workspace's secrets, and write ${secret:NAME}"
	if err := l.Planner.CheckSize(content.SQL); err != nil {
		return "", err
	}
	if line, found := firstLineWithSecret(content.SQL); found {
		return "", fault.Invalid.New("line %d %s", line, advice)
	}

	var known []string // It stays empty for a script that cannot be planned.
	p, err := l.Planner.Plan(ctx, caller, content.Script, planning.Purpose{Mode: planner.Validate})
	if err == nil {
		known = p.Secrets
	}
	for _, values := range []map[string]string{content.Variables, content.Config} {
		if name, found := firstValueWithSecret(values, content.SQL, known); found {
			return "", fault.Invalid.New("the value of %q %s", name, advice)
		}
	}

	text, err := json.Marshal(content)
	return string(text), err
}

func firstLineWithSecret(sql string) (number int, found bool) {
	if scriptmask.Mask(sql) == sql {
		return 0, false
	}
	blanked := strings.Split(scriptmask.Blank(sql), "\n")
	for i, line := range strings.Split(sql, "\n") {
		if i >= len(blanked) || line != blanked[i] {
			return i + 1, true
		}
	}
	return 0, false
}

func firstValueWithSecret(values map[string]string, sql string, known []string) (name string, found bool) {
	masked := mask.Options(values)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		looksSecret := masked[name] != value || scriptmask.Mask(value) != value
		fillsSecret := value != "" && !mask.IsReference(value) && scriptmask.FillsSecret(sql, name)
		holdsKnown := mask.Scrub(value, known) != value
		if looksSecret || fillsSecret || holdsKnown {
			return name, true
		}
	}
	return "", false
}
