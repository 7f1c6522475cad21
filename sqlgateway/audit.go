package sqlgateway

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"
	"time"

	"sluice/control/store"
	"sluice/internal/sql/syntax"
	"sluice/internal/translate/flinkx"
	"sluice/planner"
)

const (
	maxAuditLine   = 500
	maxAuditDetail = 16 << 10
)

// BeginAudit records that the caller is about to do something. What cannot be recorded is not done.
func (w *Workspace) BeginAudit(ctx context.Context, e *store.AuditEntry) error {
	e.ID, e.Created, e.UserName, e.Token = store.NewID(), store.Now(), cmp.Or(e.UserName, w.User()), w.caller.Token
	e.Path = clipped(e.Path, maxAuditLine)
	if workspaceName.MatchString(w.name) { // A refused request may name anything.
		e.Workspace = w.name
	}
	return w.store.AddAuditEntry(ctx, e)
}

// CompleteAudit adds the status to an entry, and what the request and the answer of a success say.
// It takes only the fields that it knows to be harmless: those tagged audit, a masked script, a name and an id.
func (w *Workspace) CompleteAudit(ctx context.Context, e *store.AuditEntry, request, answer any) error {
	name := cmp.Or(textField(answer, "Name"), textField(request, "Name"))
	id := textField(answer, "ID")
	e.Object = clipped(strings.TrimSpace(name+" "+id), maxAuditLine)
	script := w.maskedScript(ctx, request)
	e.Detail = clipped(strings.TrimSpace(strings.Join(taggedFields(request), " ")+"\n"+script), maxAuditDetail)
	return w.store.CompleteAuditEntry(ctx, e)
}

// maskedScript leaves out what does not parse, since its secrets cannot be found for certain.
func (w *Workspace) maskedScript(ctx context.Context, request any) string {
	script := Script{SQL: cmp.Or(textField(request, "SQL"), textField(request, "DDL"), textField(request, "Statement"))}
	fieldsOf(request, func(f reflect.StructField, v reflect.Value) {
		if f.Name == "Variables" {
			script.Variables, _ = v.Interface().(map[string]string)
		}
	})
	variables, err := w.variablesFor(ctx, script, w.inheritedVariables(ctx, request))
	if err != nil || !parses(script.SQL, variables) {
		return ""
	}
	return planner.MaskScript(script.SQL)
}

// inheritedVariables gives those that a request has from its session or its job.
func (w *Workspace) inheritedVariables(ctx context.Context, request any) map[string]string {
	switch q := request.(type) {
	case StatementRequest:
		if s, err := w.clientSession(q.SessionRef); err == nil {
			return s.variables
		}
	case Upgrade:
		if _, program, err := w.current(ctx, q.ID); err == nil {
			return program.Variables
		}
	}
	return nil
}

func parses(script string, variables map[string]string) bool {
	if syntax.IsSyncJob(script) {
		return flinkx.Parses(script, variables)
	}
	return !syntax.Parse(script, variables).Diagnostics.HasErrors()
}

func clipped(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// fieldsOf calls visit with each field of a struct that is set.
func fieldsOf(value any, visit func(reflect.StructField, reflect.Value)) {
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
	fieldsOf(value, func(f reflect.StructField, v reflect.Value) {
		if f.Name == name && v.Kind() == reflect.String {
			text = v.String()
		}
	})
	return text
}

// taggedFields gives key=value for each field tagged audit:"true", and the key alone for audit:"presence".
func taggedFields(value any) (pairs []string) {
	fieldsOf(value, func(f reflect.StructField, v reflect.Value) {
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		shown := v.Interface()
		if d, ok := shown.(store.Duration); ok {
			shown = time.Duration(d)
		}
		switch f.Tag.Get("audit") {
		case "true":
			pairs = append(pairs, fmt.Sprintf("%s=%v", key, shown))
		case "presence":
			pairs = append(pairs, key)
		}
	})
	return pairs
}

// Audit lists the audit log of the workspace, or outside any that of the whole server.
func (w *Workspace) Audit(ctx context.Context, f store.AuditFilter) (store.Page[*store.AuditEntry], error) {
	return w.store.AuditEntries(ctx, w.name, f)
}
