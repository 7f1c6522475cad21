package server

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"slices"

	"sluice/internal/debug"
	"sluice/server/internal/openapi"
	"sluice/sqlgateway"
)

type workspace = sqlgateway.Workspace

// routeTable lists every route. After changing one, run scripts/generate.sh.
func routeTable() []route {
	const database = "catalogs/{catalog}/databases/{database}"
	return slices.Concat(
		section("SQL",
			endpoint("POST validate", "validate", "Check a script; the answer is 200 whether it is valid or not", (*workspace).Validate).reading(),
			endpoint("POST execute", "execute", "Apply a script's DDL to the catalog, all of it or none", (*workspace).Execute),
			endpoint("POST explain", "explain", "Show a script's dataflows", (*workspace).Explain).reading(),
			endpoint("POST lineage", "lineage", "Trace each result column to its sources", (*workspace).Lineage).reading(),
			endpoint("POST complete", "complete", "List what may be typed at a cursor", (*workspace).Complete).reading(),
			endpoint("POST format", "format", "Lay a script out", (*workspace).Format).reading(),
		),
		section("Debug",
			endpoint("POST debug", "debug", "Run a script with its sinks replaced", (*workspace).Debug).answering(http.StatusCreated),
			yielding[debug.Event](custom("GET debug/{id}/stream", "streamDebug", "Receive a session's events over a WebSocket", (*call).stream)).answering(http.StatusSwitchingProtocols),
			action("DELETE debug/{id}", "stopDebug", "Stop a session's run", (*workspace).StopDebug),
		),
		section("Jobs",
			endpoint("POST jobs", "submitJob", "Validate, store and start a job", (*workspace).Submit).answering(http.StatusCreated),
			endpoint("GET jobs", "listJobs", "List jobs, the newest first", (*workspace).Jobs),
			endpoint("GET jobs/{id}", "getJob", "Read a job, or wait for it to end", (*workspace).Job),
			endpoint("GET jobs/{id}/script", "getJobScript", "Read a job's script, with its secrets masked", (*workspace).JobScript),
			endpoint("POST jobs/{id}/cancel", "cancelJob", "Cancel a job", (*workspace).CancelJob),
		),
		section("Catalog",
			endpoint("GET catalogs", "listCatalogs", "List catalogs", (*workspace).Catalogs),
			endpoint("GET catalogs/{catalog}/databases", "listDatabases", "List a catalog's databases", (*workspace).Databases),
			endpoint("GET "+database+"/tables", "listTables", "List a database's tables and views", (*workspace).Tables),
			endpoint("GET "+database+"/tables/{table}", "getTable", "Read a table or a view, with its secrets masked", (*workspace).Table),
			endpoint("GET "+database+"/functions", "listFunctions", "List a database's functions", (*workspace).Functions),
		),
		section("Service",
			endpoint("GET examples", "listExamples", "List the built-in scripts", (*workspace).Examples),
			endpoint("POST examples/{name}/open", "openExample", "Put an example's data in place, and give its script", (*workspace).OpenExample),
			endpoint("GET /healthz", "health", "Answer 200 once the service is ready", health),
			custom("GET /metrics", "metrics", "Give Prometheus metrics", func(c *call, _ struct{}) error {
				c.server.metrics.handler.ServeHTTP(c.Writer, c.Request)
				return nil
			}).producing("text/plain"),
			yielding[map[string]any](custom("GET openapi.json", "openapi", "Give this document", func(c *call, _ struct{}) error {
				c.Data(http.StatusOK, "application/json", OpenAPI())
				return nil
			})),
		),
	)
}

// Health says that the service is ready.
type Health struct {
	Status string `json:"status" enum:"ready"`
}

func health(w *workspace, ctx context.Context, _ struct{}) (Health, error) {
	return Health{"ready"}, w.Ready(ctx)
}

// OpenAPI describes the routes.
func OpenAPI() []byte {
	api := openapi.API{
		Title: "Sluice", Version: "1", Description: "Validate, debug and run Flink SQL.", Problem: reflect.TypeFor[Problem](),
		Naming: openapi.Naming{Bare: map[string]bool{"server": true, "sqlgateway": true, "store": true, "examples": true}, Renamed: map[string]string{"DiagLocated": "Diagnostic"}},
	}
	for _, r := range routeTable() {
		api.Operations = append(api.Operations, r.Operation)
	}
	document, _ := json.MarshalIndent(api.Document(), "", "  ") // It is plain data.
	return append(document, '\n')
}
