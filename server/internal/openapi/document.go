package openapi

import (
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// API is everything that a document says.
type API struct {
	Title, Version, Description string
	Naming
	// Problem is the body of every failure.
	Problem    reflect.Type
	Operations []Operation
}

// Operation is one route.
type Operation struct {
	Method, Path string
	ID, Summary  string
	Tag          string
	Status       int
	// In holds the parameters and the JSON body. Out is the JSON answer, or a WebSocket's message.
	In, Out reflect.Type
	// Consumes and Produces name the media type of a request, or an answer, that is not JSON.
	Consumes, Produces string
	// Failure is the JSON of its failures, if that is not the API's Problem.
	Failure reflect.Type
	// Right is what the caller must hold, or "public".
	Right string
}

// Document returns the API's description, ready to be encoded as JSON.
func (a API) Document() any {
	s := &schemas{Naming: a.Naming, defined: object{}, owners: map[string]reflect.Type{}}
	paths := map[string]object{}
	for _, op := range a.Operations {
		if paths[op.Path] == nil {
			paths[op.Path] = object{}
		}
		paths[op.Path][strings.ToLower(op.Method)] = s.operation(op)
	}
	problem := object{"description": "An RFC 9457 problem document.", "content": content("application/problem+json", s.of(a.Problem))}
	return object{
		"openapi": "3.0.3",
		"info":    object{"title": a.Title, "version": a.Version, "description": a.Description},
		"paths":   paths,
		"components": object{
			"schemas":         s.defined,
			"responses":       object{"Problem": problem},
			"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
		},
		"security": []object{{"token": []string{}}, {}}, // On loopback there is no login.
	}
}

func (s *schemas) operation(op Operation) object {
	operation := object{
		"operationId": op.ID, "summary": op.Summary, "tags": []string{op.Tag}, "x-right": op.Right,
		"responses": object{strconv.Itoa(op.Status): s.answer(op), "default": object{"$ref": "#/components/responses/Problem"}},
	}
	if op.Failure != nil {
		operation["responses"].(object)["default"] = object{
			"description": "A failure.",
			"content":     content("application/json", s.of(op.Failure)),
		}
	}
	fields := Fields(op.In)
	var parameters []object
	for _, f := range fields {
		if f.Place != Body {
			parameter := object{"name": f.Key, "in": f.Place, "required": f.Required, "schema": s.field(f)}
			parameters = append(parameters, described(parameter, f.Tag.Get("doc")))
		}
	}
	if parameters != nil {
		operation["parameters"] = parameters
	}
	if op.Consumes != "" {
		operation["requestBody"] = object{"required": true, "content": content(op.Consumes, object{"type": "string", "format": "binary"})}
	} else if HasBody(op.In) {
		required := slices.ContainsFunc(fields, func(f Field) bool { return f.Place == Body && f.Required })
		operation["requestBody"] = object{"required": required, "content": content("application/json", s.of(op.In))}
	}
	return operation
}

func (s *schemas) answer(op Operation) object {
	answer := object{"description": http.StatusText(op.Status)}
	switch {
	case op.Produces != "":
		answer["content"] = content(op.Produces, object{"type": "string", "format": "binary"})
	case op.Out != nil:
		answer["content"] = content("application/json", s.of(op.Out))
	}
	return answer
}

func content(mediaType string, schema object) object {
	return object{mediaType: object{"schema": schema}}
}
