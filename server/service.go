package server

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"

	"sluice/server/internal/openapi"
	"sluice/sqlgateway"
	"sluice/sqlgateway/admin"
	"sluice/sqlgateway/api"
)

// Health says that the service is ready.
type Health struct {
	Status string `json:"status" enum:"ready"`
}

func health(monitor *admin.Monitor) useCase[struct{}, Health] {
	return func(ctx context.Context, _ api.Caller, _ struct{}) (Health, error) {
		return Health{"ready"}, monitor.Ready(ctx)
	}
}

// Liveness says that the process answers.
type Liveness struct {
	Status string `json:"status" enum:"alive"`
}

func liveness(context.Context, api.Caller, struct{}) (Liveness, error) { return Liveness{"alive"}, nil }

// OpenAPI describes the routes.
func OpenAPI() []byte {
	description := openapi.API{
		Title:       "Sluice",
		Version:     "1",
		Description: "Validate, debug and run Flink SQL.",
		Problem:     reflect.TypeFor[Problem](),
		Naming: openapi.Naming{
			Bare: []string{"server", "examples", "api", "scripts", "debugging", "jobs", "tables", "clients", "admin"},
			// Generated clients use these names, so they stay when a type moves.
			Renamed: map[string]string{
				"DiagLocated":      "Diagnostic",
				"EditorCompletion": "PlannerCompletion",
				"ConnectorMessage": "KafkaMessage",
			},
		},
	}
	for _, r := range routeTable(&sqlgateway.Server{}) { // No route is called.
		r.Right = string(r.right())
		description.Operations = append(description.Operations, r.Operation)
	}
	document, _ := json.MarshalIndent(description.Document(), "", "  ") // It is plain data.
	return append(document, '\n')
}

func (c *call) openAPI(struct{}) error {
	c.Data(http.StatusOK, "application/json", OpenAPI())
	return nil
}
