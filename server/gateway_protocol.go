package server

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"sluice/control/access"
	"sluice/internal/base/fault"
	"sluice/sqlgateway"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/clients"
)

// gatewayRoot starts the paths of the Flink SQL Gateway's protocol.
const gatewayRoot = "/v{version}/"

var (
	versioned   = regexp.MustCompile(`^/v\d+/`)
	unversioned = regexp.MustCompile(`^/(api_versions|info|sessions)(/|$)`)
)

// withGatewayPaths reads the protocol's paths as Flink does: one without a version has the newest, and a last slash means nothing.
func withGatewayPaths(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path := r.URL.Path
		if unversioned.MatchString(path) {
			path = "/v4" + path
		}
		if versioned.MatchString(path) {
			r = r.Clone(r.Context())
			r.URL.Path = strings.TrimSuffix(path, "/")
			r.URL.RawPath = ""
		}
		next.ServeHTTP(w, r)
	})
}

func isGatewayRequest(c *gin.Context) bool {
	return versioned.MatchString(c.Request.URL.Path) || strings.HasPrefix(c.FullPath(), ginPath(gatewayRoot))
}

// gatewayFailure is a caller's mistake that Flink's gateway answers with 500.
type gatewayFailure struct{ error }

// gatewayEndpoint is a route of the protocol, where 400 is only for a malformed request, and 404 for an unknown route.
func gatewayEndpoint[In, Out any](pattern, id string, use useCase[In, Out]) route {
	return endpoint(pattern, id, func(ctx context.Context, caller api.Caller, in In) (Out, error) {
		out, err := use(ctx, caller, in)
		_, rejected := errors.AsType[*api.Rejection](err)
		mistakes := []fault.Kind{fault.Invalid, fault.NotFound, fault.Conflict, fault.Gone}
		if rejected || slices.Contains(mistakes, fault.KindOf(err)) {
			err = gatewayFailure{err}
		}
		return out, err
	})
}

// GatewayErrors is a failure in that protocol. Java's clients know it by having no other key.
type GatewayErrors struct {
	Errors []string `json:"errors"`
}

// A 500 has the form of a Java stack trace, of which clients show what lies between the last cause and its first frame.
const (
	traceStart = "<Exception on server side:\nThe request failed.\nCaused by: "
	traceFrame = "\n\tat request "
	traceEnd   = "\n\nEnd of exception on server side>"
)

func gatewayErrors(p Problem) GatewayErrors {
	if p.Status != http.StatusInternalServerError {
		return GatewayErrors{[]string{p.Detail}}
	}
	return GatewayErrors{[]string{"Internal server error.", traceStart + p.Detail + traceFrame + p.RequestID + traceEnd}}
}

// Cause is the message without the trace around it.
func (g GatewayErrors) Cause() string {
	all := strings.Join(g.Errors, "\n")
	_, cause, _ := strings.Cut(all, traceStart)
	if end := strings.LastIndex(cause, traceFrame); end >= 0 {
		return cause[:end]
	}
	return all
}

// GatewayVersions lists the versions of the protocol.
type GatewayVersions struct {
	Versions []string `json:"versions"`
}

// GatewayInfo names the product, and the version of Flink whose SQL it speaks.
type GatewayInfo struct {
	ProductName string `json:"productName"`
	Version     string `json:"version"`
}

func gatewayVersions(context.Context, api.Caller, clients.Protocol) (GatewayVersions, error) {
	return GatewayVersions{[]string{"V1", "V2", "V3", "V4"}}, nil
}

func gatewayInfo(context.Context, api.Caller, clients.Protocol) (GatewayInfo, error) {
	return GatewayInfo{"Sluice", "2.2.0"}, nil
}

func gatewayRoutes(g *sqlgateway.Server) []route {
	const (
		session   = gatewayRoot + "sessions/{session}"
		operation = session + "/operations/{operation}"
	)
	routes := section("Flink SQL Gateway",
		gatewayEndpoint("GET "+gatewayRoot+"api_versions", "gatewayVersions", gatewayVersions).
			doc("List the protocol's versions"),
		gatewayEndpoint("GET "+gatewayRoot+"info", "gatewayInfo", gatewayInfo).
			doc("Name the product, and the version of Flink whose SQL it speaks"),
		gatewayEndpoint("POST "+gatewayRoot+"sessions", "openSession", g.Clients.OpenSession).
			doc("Open a session"),
		gatewayEndpoint("GET "+session, "getSessionConfig", g.Clients.SessionConfig).
			doc("Read a session's configuration, with its secrets masked"),
		gatewayEndpoint("DELETE "+session, "closeSession", g.Clients.CloseSession).
			doc("Close a session and its queries; its jobs go on"),
		gatewayEndpoint("POST "+session+"/heartbeat", "heartbeat", g.Clients.Heartbeat).reading().
			doc("Keep a session open"),
		gatewayEndpoint("POST "+session+"/configure-session", "configureSession", g.Clients.ConfigureSession).
			doc("Run SET, RESET, USE, ADD JAR or DDL, and wait for it"),
		gatewayEndpoint("GET "+session+"/complete-statement", "completeStatement", g.Clients.CompleteStatement).
			doc("List what may be typed at a position"),
		gatewayEndpoint("POST "+session+"/statements", "executeStatement", g.Clients.ExecuteStatement).
			doc("Queue one statement"),
		gatewayEndpoint("GET "+operation+"/status", "getOperationStatus", g.Clients.OperationStatus).
			doc("Say whether a statement's rows can be fetched"),
		gatewayEndpoint("GET "+operation+"/result/{token}", "fetchResults", g.Clients.FetchResults).
			doc("Fetch a page of a statement's rows"),
		gatewayEndpoint("POST "+operation+"/cancel", "cancelOperation", g.Clients.CancelOperation).
			doc("Cancel a statement"),
		gatewayEndpoint("DELETE "+operation+"/close", "closeOperation", g.Clients.CloseOperation).
			doc("Cancel a statement, and forget it"),
	)
	for i, r := range routes {
		r.Failure = reflect.TypeFor[GatewayErrors]()
		if strings.Contains(r.Path, session) {
			r = r.atHome("session", g.Clients.SessionHome).needing(access.Developer)
		}
		routes[i] = r
	}
	return routes
}
