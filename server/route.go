package server

import (
	"context"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"sluice/control/access"
	"sluice/server/internal/openapi"
	"sluice/sqlgateway"
	"sluice/sqlgateway/api"
)

// routeTable lists every route. After changing one, run scripts/generate.sh.
func routeTable(g *sqlgateway.Server) []route {
	return slices.Concat(scriptRoutes(g), jobRoutes(g), tableRoutes(g), gatewayRoutes(g), adminRoutes(g))
}

// route is one line of the route table. The router and the OpenAPI document both read it.
type route struct {
	openapi.Operation
	// readsOnly marks a route that changes and runs nothing. Its calls are logged only at the debug
	// level; those of every other route go to the audit log, as does a request whose method Runs says so.
	readsOnly  bool
	serverWide bool
	// needs is empty for the default, which right gives.
	needs  access.Right
	handle func(*call) error
}

// call is one request that has been admitted.
type call struct {
	*gin.Context
	server *Server
	route  *route
	caller api.Caller
	// auditID names the request's entry in the audit log, if it has one. That draws on request and answer.
	auditID string
	// auditStatus is the outcome, where the status of the answer does not tell it.
	auditStatus     int
	request, answer any
}

// useCase is the shape of the gateway's methods. The tags of In say where each
// field travels; package openapi lists them.
type useCase[In, Out any] func(context.Context, api.Caller, In) (Out, error)

// endpoint is a route that answers with JSON. A pattern is a method and a path,
// which lies under /api/v1 unless it starts with a slash.
func endpoint[In, Out any](pattern, id string, use useCase[In, Out]) route {
	r := custom(pattern, id, func(c *call, in In) error {
		out, err := use(c.Request.Context(), c.caller, in)
		c.answer = out
		if err == nil {
			c.PureJSON(c.route.Status, out)
		}
		return err
	})
	r.Out = reflect.TypeFor[Out]()
	return r
}

// action is a route that answers with no content.
func action[In any](pattern, id string, use func(context.Context, api.Caller, In) error) route {
	return custom(pattern, id, func(c *call, in In) error {
		err := use(c.Request.Context(), c.caller, in)
		if err == nil {
			c.Status(c.route.Status)
		}
		return err
	}).answering(http.StatusNoContent)
}

// custom is a route that writes its own answer.
func custom[In any](pattern, id string, handle func(*call, In) error) route {
	method, path, _ := strings.Cut(pattern, " ")
	if !strings.HasPrefix(path, "/") {
		path = apiRoot + path
	}
	inType := reflect.TypeFor[In]()
	fields := openapi.Fields(inType)
	return route{
		Operation: openapi.Operation{Method: method, Path: path, ID: id, Status: http.StatusOK, In: inType},
		readsOnly: method == http.MethodGet,
		handle: func(c *call) error {
			var in In
			if err := c.bind(&in, fields); err != nil {
				return err
			}
			c.request = in
			if c.route.right() != access.Public { // Which has no user to audit, unless it finds one.
				if err := c.beginAudit(""); err != nil {
					return err
				}
			}
			return handle(c, in)
		},
	}
}

func (r route) answering(status int) route {
	r.Status = status
	return r
}

func (r route) producing(mediaType string) route {
	r.Produces = mediaType
	return r
}

// yielding documents the JSON that a custom route sends.
func (r route) yielding(out reflect.Type) route {
	r.Out = out
	return r
}

// doc gives a route its summary.
func (r route) doc(summary string) route {
	r.Summary = summary
	return r
}

// section puts routes under one heading of the OpenAPI document.
func section(tag string, routes ...route) []route {
	for i := range routes {
		routes[i].Tag = tag
	}
	return routes
}

// ginPath turns /jobs/{id} into /jobs/:id.
var ginPath = strings.NewReplacer("{", ":", "}", "").Replace

func (r route) reading() route {
	r.readsOnly = true
	return r
}

// changing is for a GET that does not only read.
func (r route) changing() route {
	r.readsOnly = false
	return r
}

// needing sets what a route asks of its caller, such as access.Admin, access.ServerAdmin or access.Public.
func (r route) needing(right access.Right) route {
	r.needs = right
	r.serverWide = right == access.Public || right == access.LoggedIn
	return r
}

// ofServer is for an admin's route that concerns the whole server, and not the request's workspace.
func (r route) ofServer() route {
	r.needs = access.ServerAdmin
	r.serverWide = true
	return r
}

// right is by default a viewer's for a route that only reads, and a developer's for any other.
func (r route) right() access.Right {
	switch {
	case r.needs != "":
		return r.needs
	case r.readsOnly:
		return access.Viewer
	}
	return access.Developer
}

func (r route) consuming(mediaType string) route {
	r.Consumes = mediaType
	return r
}
