package service

import (
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// apiRoute is a line of the route table, as the server describes it.
type apiRoute struct {
	method, path, id, right string
	upgrades                bool
	*openapi3.Operation
}

func routesOf(v visitor) (routes []apiRoute) {
	document := must(openapi3.NewLoader().LoadFromData([]byte(v.expect(200, "GET openapi.json", nil).text)))
	for _, path := range slices.Sorted(maps.Keys(document.Paths.Map())) {
		operations := document.Paths.Value(path).Operations()
		for _, method := range slices.Sorted(maps.Keys(operations)) {
			op := operations[method]
			// The version of Flink's protocol names no object.
			routes = append(routes, apiRoute{
				method, strings.Replace(path, "/v{version}", "/v2", 1), op.OperationID, op.Extensions["x-right"].(string),
				op.Responses.Status(101) != nil, op,
			})
		}
	}
	return routes
}

var (
	pathParameter = regexp.MustCompile(`\{(\w+)\}`)
	objectID      = regexp.MustCompile(`^[0-9a-f-]{32,}$`)
)

func (r apiRoute) madeUpPath() string { return pathParameter.ReplaceAllString(r.path, "1") }

// makesByName reports a route such as PUT secrets/{name}, which makes an object where there is none.
func (r apiRoute) makesByName() bool {
	return (r.method == "PUT" || r.method == "POST") && strings.Count(r.path, "{") == 1 && strings.HasSuffix(r.path, "}") &&
		!strings.HasSuffix(r.path, "{id}")
}

// explorer finds its way round one workspace, knowing only the route table.
type explorer struct {
	visitor
	routes []apiRoute
	// mark is in all that it writes, and away is the address in all that needs one.
	mark, away string
	// under has the names and ids that a path has listed or made, and all has those of every path.
	under map[string][]string
	all   []string
}

func newExplorer(v visitor, routes []apiRoute, mark, away string) *explorer {
	return &explorer{visitor: v, routes: routes, mark: mark, away: away, under: map[string][]string{}}
}

func (e *explorer) isOwn(value string) bool {
	return strings.Contains(value, e.mark) || objectID.MatchString(value)
}

// madeUp gives the least that fits a schema.
func (e *explorer) madeUp(key string, schema *openapi3.Schema) any {
	switch {
	case len(schema.AllOf) > 0:
		return e.madeUp(key, schema.AllOf[0].Value)
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Type.Is("object"):
		value := object{}
		for key, property := range schema.Properties {
			if slices.Contains(schema.Required, key) || key == "name" || key == "url" || key == "value" {
				value[key] = e.madeUp(key, property.Value)
			}
		}
		return value
	case !schema.Type.Is("string"):
		return object{"integer": 1, "number": 1, "boolean": false, "array": []any{}}[strings.Join(schema.Type.Slice(), "")]
	}
	known := object{
		"url":       e.away,
		"sql":       "SELECT '" + e.mark + "'",
		"statement": "SET 'pipeline.name' = '" + e.mark + "'",
		"table":     e.mark + "_rows",
		"ddl":       file(e.mark+"_saved", "n INT", "rows", "csv"),
	}
	if value, ok := known[key]; ok {
		return value
	}
	return e.mark
}

// try sends a well-formed request, which for a WebSocket is a whole handshake.
func (e *explorer) try(v visitor, r apiRoute, path string) (int, string) {
	v.t.Helper()
	var body any
	var headers []string
	if r.upgrades {
		headers = []string{
			"Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA==",
		}
	} else if r.RequestBody != nil {
		if content := r.RequestBody.Value.Content.Get("application/json"); content != nil {
			body = e.madeUp("", content.Schema.Value)
		} else {
			body = udfJar("v1")
		}
	}
	response, text := v.send(r.method, path, body, headers...)
	return response.StatusCode, text
}

// note keeps what may name an object in an answer, or in the items of a list.
func (e *explorer) note(path, text string) {
	var page struct{ Items []object }
	var single object
	_ = json.Unmarshal([]byte(text), &page)
	if page.Items == nil && json.Unmarshal([]byte(text), &single) == nil {
		page.Items = []object{single}
	}
	for _, item := range page.Items {
		for _, key := range slices.Sorted(maps.Keys(item)) {
			value, isText := item[key].(string)
			if isText && (key == "id" || key == "name" || key == "user" || strings.HasSuffix(key, "Handle")) &&
				!slices.Contains(e.under[path], value) {
				e.under[path] = append(e.under[path], value)
				if !slices.Contains(e.all, value) {
					e.all = append(e.all, value)
				}
			}
		}
	}
}

// makeObjects calls each route that may make something, those of a parent before those of its parts.
func (e *explorer) makeObjects() {
	for _, r := range e.routes {
		switch {
		case r.method != "POST" && r.method != "PUT" || ladder[r.right] == nil || r.right == "server-admin":
		case r.makesByName():
			e.try(e.visitor, r, pathParameter.ReplaceAllString(r.path, e.mark))
		case strings.HasSuffix(r.path, "s") || r.Responses.Status(201) != nil:
			for _, at := range e.targets(r.path) {
				if status, text := e.try(e.visitor, r, at.path); status < 300 {
					e.note(at.path, text)
				}
			}
		}
	}
}

// survey reads every list. The audit log's entries are no objects, and name those that a refusal was about.
func (e *explorer) survey() {
	for _, r := range e.routes {
		if r.method == "GET" && !r.upgrades && ladder[r.right] != nil && r.right != "server-admin" && r.id != "listAudit" {
			for _, at := range e.targets(r.path) {
				if status, text := e.try(e.visitor, r, at.path); status == 200 && strings.HasPrefix(text, `{"items"`) {
					e.note(at.path, text)
				}
			}
		}
	}
}

// target is a path with the values of its parameters.
type target struct {
	path   string
	values []string
}

// targets fills each parameter with what its collection holds. Where that has no list, as runs has not,
// it takes what other lists of the same name hold, or else what has been made under the same parent.
func (e *explorer) targets(pattern string) []target {
	at := pathParameter.FindStringSubmatchIndex(pattern)
	if at == nil {
		return []target{{path: pattern}}
	}
	collection := strings.TrimSuffix(pattern[:at[0]], "/")
	cut := strings.LastIndex(collection, "/")
	values := e.under[collection]
	for _, related := range []func(string) bool{
		func(path string) bool { return strings.HasSuffix(path, collection[cut:]) },
		func(path string) bool {
			return strings.HasPrefix(path, collection[:cut]+"/") && strings.Count(pattern[:at[0]], "/") > 4
		},
	} {
		if _, listed := e.under[collection]; !listed && len(values) == 0 {
			for _, path := range slices.Sorted(maps.Keys(e.under)) {
				if related(path) {
					values = append(values, e.under[path]...)
				}
			}
		}
	}
	if e.isNumber(pattern[at[2]:at[3]]) {
		values = []string{"1", "0"}
	}
	var found []target
	for _, value := range values {
		for _, rest := range e.targets(pattern[:at[0]] + url.PathEscape(value) + pattern[at[1]:]) {
			found = append(found, target{rest.path, append([]string{value}, rest.values...)})
		}
	}
	return found
}

func (e *explorer) isNumber(parameter string) bool {
	return slices.ContainsFunc(e.routes, func(r apiRoute) bool {
		p := r.Parameters.GetByInAndName("path", parameter)
		return p != nil && p.Schema.Value.Type.Is("integer")
	})
}

// ownOnly keeps the targets with an object of the workspace's own, unless all are such as every workspace has.
func ownOnly(all []target, isOwn func(string) bool) []target {
	if own := slices.DeleteFunc(slices.Clone(all), func(at target) bool { return !slices.ContainsFunc(at.values, isOwn) }); len(own) > 0 {
		return own
	}
	return all
}

func (t target) String() string { return t.path }
