package sqlgateway

import (
	"context"
	"errors"
	"strings"

	"sluice/catalog"
	"sluice/internal/base/fault"
	"sluice/internal/connector/jdbc"
	"sluice/internal/connector/kafka"
	"sluice/internal/connector/spec"
	"sluice/internal/infer"
	"sluice/planner"
)

// inferredFrom is how many of a topic's latest messages are looked at.
const inferredFrom = 200

// Import says where the definitions of tables come from.
type Import struct {
	Options map[string]string `json:"options" doc:"The connector's, which the tables get: url, username and password for MySQL; topic and properties.bootstrap.servers for Kafka."`
	MySQL   string            `json:"mysql,omitempty" doc:"MySQL's CREATE TABLE statements, or a dump. Absent, the database or the topic is asked."`
	Names   []string          `json:"names,omitempty" doc:"The MySQL tables to take, by default all; or the name for a topic's table."`
	Save    bool              `json:"save,omitempty" doc:"Also add them to the catalog, all or none."`
	Role    string            `json:"role,omitempty" enum:"source,sink,dimension"`
}

// Imported is the tables that an import has found.
type Imported struct {
	Items    []*SavedTable `json:"items"`
	Warnings []string      `json:"warnings,omitempty"`
}

// ImportTables writes definitions for MySQL's tables, or for a topic of JSON messages.
func (w *Workspace) ImportTables(ctx context.Context, q Import) (*Imported, error) {
	found, err := w.discover(ctx, q)
	if err != nil {
		return nil, fault.Invalid.New("%s", spec.Scrub(err.Error(), spec.Secrets(q.Options)))
	}
	out := &Imported{}
	ddl := ""
	for _, t := range found {
		t.ID = catalog.TableID(w.config.Catalog.Name, w.config.Catalog.Database, t.ID.Name)
		t.Role, out.Warnings = q.Role, append(out.Warnings, t.Warnings...)
		out.Items = append(out.Items, describeTable(&t.Object))
		ddl = ddl + literally(planner.ClearDDL(&t.Object)) + ";\n"
	}
	if !q.Save {
		return out, nil
	}
	return onLatestCatalog(func() (*Imported, error) {
		p, err := w.planValid(ctx, Script{SQL: ddl}, purpose{mode: planner.Execute})
		if err != nil {
			return nil, err
		}
		for _, c := range p.Changes {
			c.New.Role = q.Role
		}
		return out, w.commit(ctx, p)
	})
}

func (w *Workspace) discover(ctx context.Context, q Import) ([]*infer.Table, error) {
	if topic := q.Options[spec.KafkaTopics.Key]; topic != "" {
		messages, err := kafka.RecentValues(ctx, q.Options, inferredFrom, w.engine.Env)
		if err != nil {
			return nil, err
		}
		table, err := infer.FromJSON(append(q.Names, topic)[0], messages, q.Options)
		return []*infer.Table{table}, err
	}
	if spec.JDBCURL.Get(q.Options) == "" {
		return nil, errors.New("the options must have a url, for MySQL, or a topic")
	}
	if q.MySQL == "" {
		statements, err := jdbc.Definitions(ctx, w.engine.Env, q.Options, q.Names)
		if err != nil {
			return nil, err
		}
		q.MySQL = strings.Join(statements, ";\n")
	}
	return infer.FromMySQL(q.MySQL, q.Names, q.Options)
}
