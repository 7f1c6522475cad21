package admin

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"

	"sluice/control/store"
	"sluice/internal/mask/scriptmask"
	"sluice/internal/translate"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/planning"
)

const (
	maxAuditLine   = 500
	maxAuditDetail = 16 << 10
)

// AuditLog records who changed or ran what.
type AuditLog struct {
	Store   *store.Store
	Planner *planning.Planner
	// InheritedVariables gives those that a request has from its session or its job.
	InheritedVariables func(ctx context.Context, caller api.Caller, request any) map[string]string
}

// AuditEntry is one request that changed or ran something, or tried to.
type AuditEntry struct {
	ID        string   `json:"id"`
	Created   api.Time `json:"time"`
	Workspace string   `json:"workspace,omitempty" doc:"Absent for what concerns the whole server."`
	UserName  string   `json:"user,omitempty" doc:"Absent for a login with an unknown name."`
	Token     string   `json:"token,omitempty" doc:"The id of the API token that was used."`
	Address   string   `json:"address"`
	RequestID string   `json:"requestId"`
	Action    string   `json:"action" doc:"The route's operationId."`
	Path      string   `json:"path"`
	Status    int      `json:"status,omitempty" doc:"That of the answer. Absent while the request is under way, or if its server died."`
	Object    string   `json:"object,omitempty" doc:"The name and the id of what was made or changed."`
	Detail    string   `json:"detail,omitempty" doc:"The script, with its secrets masked, or the rights that were given."`
}

func auditEntryOf(row *store.AuditEntry) *AuditEntry {
	return &AuditEntry{
		ID:        row.ID,
		Created:   api.Time(row.Created),
		Workspace: row.Workspace,
		UserName:  row.UserName,
		Token:     row.Token,
		Address:   row.Address,
		RequestID: row.RequestID,
		Action:    row.Action,
		Path:      row.Path,
		Status:    row.Status,
		Object:    row.Object,
		Detail:    row.Detail,
	}
}

// AuditFilter selects a page of the audit log.
type AuditFilter struct {
	api.Paging
	User   string `json:"-" query:"user"`
	Action string `json:"-" query:"action" doc:"An operationId, such as submitJob."`
}

// List lists the audit log of the caller's workspace, or outside any that of the whole server.
func (l *AuditLog) List(ctx context.Context, caller api.Caller, f AuditFilter) (api.Page[*AuditEntry], error) {
	filter := store.AuditFilter{Paging: store.Paging(f.Paging), User: f.User, Action: f.Action}
	page, err := l.Store.AuditEntries(ctx, caller.Workspace, filter)
	return api.MapPage(page, auditEntryOf), err
}

// Attempt is a request that is about to have an effect.
type Attempt struct {
	// User is by default the caller.
	User                             string
	Address, RequestID, Action, Path string
}

// Begin records an attempt, and gives the id of its entry. What cannot be recorded is not done.
func (l *AuditLog) Begin(ctx context.Context, caller api.Caller, attempt Attempt) (id string, err error) {
	row := &store.AuditEntry{
		ID:        store.NewID(),
		Created:   store.Now(),
		UserName:  cmp.Or(attempt.User, caller.User),
		Token:     caller.Token,
		Address:   attempt.Address,
		RequestID: attempt.RequestID,
		Action:    attempt.Action,
		Path:      clipped(attempt.Path, maxAuditLine),
	}
	if workspaceName.MatchString(caller.Workspace) { // A refused request may name anything.
		row.Workspace = caller.Workspace
	}
	if err := l.Store.AddAuditEntry(ctx, row); err != nil {
		return "", err
	}
	return row.ID, nil
}

// Complete adds the status to an entry, and what the request and the answer of a success say.
// It takes only the fields that it knows to be harmless: those tagged audit, a masked script, a name and an id.
func (l *AuditLog) Complete(ctx context.Context, caller api.Caller, id string, status int, request, answer any) error {
	name := cmp.Or(textField(answer, "Name"), textField(request, "Name"))
	object := name + " " + textField(answer, "ID")
	detail := strings.Join(taggedFields(request), " ") + "\n" + l.maskedScript(ctx, caller, request)
	return l.Store.CompleteAuditEntry(ctx, &store.AuditEntry{
		ID:     id,
		Status: status,
		Object: clipped(strings.TrimSpace(object), maxAuditLine),
		Detail: clipped(strings.TrimSpace(detail), maxAuditDetail),
	})
}

// maskedScript leaves out what does not parse, since its secrets cannot be found for certain.
func (l *AuditLog) maskedScript(ctx context.Context, caller api.Caller, request any) string {
	script := api.Script{SQL: cmp.Or(textField(request, "SQL"), textField(request, "DDL"), textField(request, "Statement"))}
	visitFields(request, func(f reflect.StructField, v reflect.Value) {
		if f.Name == "Variables" {
			script.Variables, _ = v.Interface().(map[string]string)
		}
	})
	variables, err := l.Planner.Variables(ctx, caller, script, l.InheritedVariables(ctx, caller, request))
	if err != nil || !translate.Parses(script.SQL, variables) {
		return ""
	}
	return scriptmask.Mask(script.SQL)
}

func clipped(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// visitFields calls visit with each field of a struct that is set.
func visitFields(value any, visit func(reflect.StructField, reflect.Value)) {
	v := reflect.Indirect(reflect.ValueOf(value))
	if v.Kind() != reflect.Struct {
		return
	}
	for _, f := range reflect.VisibleFields(v.Type()) {
		if field, err := v.FieldByIndexErr(f.Index); err == nil && f.IsExported() && !field.IsZero() {
			visit(f, reflect.Indirect(field))
		}
	}
}

func textField(value any, name string) (text string) {
	visitFields(value, func(f reflect.StructField, v reflect.Value) {
		if f.Name == name && v.Kind() == reflect.String {
			text = v.String()
		}
	})
	return text
}

// taggedFields gives key=value for each field tagged audit:"true", and the key alone for audit:"presence".
func taggedFields(value any) (pairs []string) {
	visitFields(value, func(f reflect.StructField, v reflect.Value) {
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch f.Tag.Get("audit") {
		case "true":
			pairs = append(pairs, fmt.Sprintf("%s=%v", key, v.Interface()))
		case "presence":
			pairs = append(pairs, key)
		}
	})
	return pairs
}
