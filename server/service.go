package server

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"

	"sluice/server/internal/openapi"
)

// Health says that the service is ready.
type Health struct {
	Status string `json:"status" enum:"ready"`
}

func health(w *workspace, ctx context.Context, _ struct{}) (Health, error) {
	return Health{"ready"}, w.Ready(ctx)
}

// Liveness says that the process answers.
type Liveness struct {
	Status string `json:"status" enum:"alive"`
}

func liveness(*workspace, context.Context, struct{}) (Liveness, error) { return Liveness{"alive"}, nil }

// OpenAPI describes the routes.
func OpenAPI() []byte {
	api := openapi.API{
		Title: "Sluice", Version: "1", Description: "Validate, debug and run Flink SQL.", Problem: reflect.TypeFor[Problem](),
		Naming: openapi.Naming{Bare: map[string]bool{"server": true, "sqlgateway": true, "store": true, "examples": true}, Renamed: map[string]string{"DiagLocated": "Diagnostic"}},
	}
	for _, r := range routeTable() {
		r.Right = string(r.right())
		api.Operations = append(api.Operations, r.Operation)
	}
	document, _ := json.MarshalIndent(api.Document(), "", "  ") // It is plain data.
	return append(document, '\n')
}

func (c *call) openAPI(struct{}) error {
	c.Data(http.StatusOK, "application/json", OpenAPI())
	return nil
}
