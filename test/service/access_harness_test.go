package service

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
)

const (
	adminPassword = "planted-as-the-first-password"
	withLogin     = `auth: {required: true, admin_password: "` + adminPassword + `"`
)

// visitor makes requests with the same headers.
type visitor struct {
	*server
	headers []string
}

func (v visitor) expect(status int, route string, body any, headers ...string) answer {
	v.t.Helper()
	return v.server.expect(status, route, body, append(slices.Clip(v.headers), headers...)...)
}

func (v visitor) in(workspace string) visitor {
	return visitor{v.server, append(slices.Clip(v.headers), "Sluice-Workspace", workspace)}
}

func (v visitor) at(other *server) visitor { return visitor{other, v.headers} }

func (v visitor) header() http.Header {
	header := http.Header{}
	for i := 0; i < len(v.headers); i += 2 {
		header.Set(v.headers[i], v.headers[i+1])
	}
	return header
}

// send gives the whole response, and does not follow a redirect. Its path starts with a slash.
func (v visitor) send(method, path string, body any, headers ...string) (http.Response, string) {
	v.t.Helper()
	content, isFile := body.([]byte)
	if !isFile && body != nil {
		content = must(json.Marshal(body))
	}
	request := must(http.NewRequestWithContext(v.t.Context(), method, v.url+path, bytes.NewReader(content)))
	request.Header = visitor{headers: append(headers, v.headers...)}.header()
	response, err := client.Transport.RoundTrip(request)
	if err != nil {
		v.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusSwitchingProtocols {
		return *response, ""
	}
	return *response, string(must(io.ReadAll(response.Body)))
}

// browser has the cookies that a response has set.
func (s *server) browser(response http.Response) visitor {
	var cookies []string
	for _, cookie := range response.Cookies() {
		cookies = append(cookies, cookie.Name+"="+cookie.Value)
	}
	return visitor{s, []string{"Cookie", strings.Join(cookies, "; "), "Origin", s.url}}
}

func (s *server) logIn(user, password string) visitor {
	s.t.Helper()
	response, text := visitor{server: s}.send("POST", "/api/v1/login", object{"user": user, "password": password})
	if response.StatusCode != http.StatusNoContent {
		s.t.Fatalf("%s cannot log in: %s", user, text)
	}
	return s.browser(response)
}

func (s *server) bearing(token string) visitor {
	return visitor{s, []string{"Authorization", "Bearer " + token}}
}

func (v visitor) newToken(token object) string {
	v.t.Helper()
	token["name"] = "for a test"
	return v.expect(201, "POST tokens", token).get("secret").(string)
}

// shared starts a server that needs a login, with the workspaces red and blue, and gives its admin.
func shared(t *testing.T, settings ...string) visitor {
	t.Helper()
	admin := serve(t, append(settings, withLogin+"}")...).logIn("admin", adminPassword)
	admin.expect(201, "POST workspaces", object{"name": "red"})
	admin.expect(201, "POST workspaces", object{"name": "blue"})
	return admin
}

// member adds a user to a workspace, with a token that puts no bounds on them.
func (v visitor) member(user, workspace, role string, jars bool) visitor {
	v.t.Helper()
	v.expect(201, "POST users", object{"name": user})
	v.in(workspace).expect(200, "PUT members/"+user, object{"role": role, "jars": jars})
	return v.bearing(v.newToken(object{"user": user, "role": "admin", "jars": true})).in(workspace)
}

func (v visitor) follow(stream string) (r results) {
	v.t.Helper()
	r.readAll(v.t, v.dial(stream, v.headers...))
	return r
}
