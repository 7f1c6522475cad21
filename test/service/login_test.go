package service

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"sluice/control/config"
)

func TestOnlyLoopbackGoesWithoutLogin(t *testing.T) {
	for listen, needed := range map[string]bool{
		"127.0.0.1:1":      false,
		"localhost:1":      false,
		"[::1]:1":          false,
		"0.0.0.0:1":        true,
		":1":               true,
		"[::]:1":           true,
		"sluice.example:1": true,
	} {
		cfg := must(config.Load("", map[string]any{"listen": listen, "auth.required": false}))
		if cfg.NeedsLogin() != needed {
			t.Errorf("on %s a login is needed: %v", listen, !needed)
		}
	}
	s := serve(t)
	equal(t, s.expect(200, "GET me", nil).get("user"), "local")
	s.expect(200, "GET jobs", nil, "Authorization", "Bearer that of a proxy")
	s.expect(404, "GET jobs", nil, "Sluice-Workspace", "absent")
}

func TestTheFirstAdminGetsAPasswordOnce(t *testing.T) {
	data := t.TempDir()
	settings := []string{"auth: {required: true}", "data: " + data}
	s := serve(t, settings...)
	first := strings.TrimSpace(string(must(os.ReadFile(filepath.Join(data, "admin-password")))))
	equal(t, must(os.Stat(filepath.Join(data, "admin-password"))).Mode().Perm(), 0o600)
	admin := s.logIn("admin", first)
	token := admin.newToken(object{})
	admin.expect(403, "PUT me/password", object{"old": "not the old one", "new": adminPassword})
	admin.expect(400, "PUT me/password", object{"old": first, "new": "short"})
	admin.expect(204, "PUT me/password", object{"old": first, "new": adminPassword})
	admin.expect(401, "GET jobs", nil)

	kept := s.stop()
	for _, name := range must(filepath.Glob(filepath.Join(data, "sluice.db*"))) {
		kept += string(must(os.ReadFile(name)))
	}
	contains(t, kept, "$argon2id$")
	for _, secret := range []string{first, adminPassword, token, strings.TrimPrefix(admin.headers[1], "sluice_session=")} {
		if strings.Contains(kept, secret) {
			t.Errorf("%q is in the log or in the store", secret)
		}
	}
	s = serve(t, settings...)
	s.expect(401, "POST login", object{"user": "admin", "password": first})
	s.logIn("Admin", adminPassword).expect(200, "GET jobs", nil)
}

func TestStoreThrottlesLoginsOnAllServers(t *testing.T) {
	settings := []string{newStore(t), withLogin + ", attempts: 2, proxies: [127.0.0.1]}"}
	servers := []*server{serve(t, settings...), serve(t, settings...)}
	var tried atomic.Int32
	var guesses sync.WaitGroup
	for i := range 8 {
		guesses.Go(func() {
			if servers[i%2].call("POST login", object{"user": "admin", "password": "a wrong password"}).status != 429 {
				tried.Add(1)
			}
		})
	}
	guesses.Wait()
	if tried.Load() > 2 {
		t.Fatalf("%d passwords were tried", tried.Load())
	}
	for ; tried.Load() < 2; tried.Add(1) {
		servers[0].expect(401, "POST login", object{"user": "admin", "password": "a wrong password"})
	}
	right := object{"user": "admin", "password": adminPassword}
	servers[1].expect(429, "POST login", right)
	servers[1].expect(204, "POST login", right, "X-Forwarded-For", "192.0.2.7")

	direct := serve(t, withLogin+", attempts: 1}")
	direct.expect(401, "POST login", object{"user": "admin", "password": "a wrong password"})
	direct.expect(429, "POST login", right, "X-Forwarded-For", "192.0.2.7")
	for i := range 9 {
		direct.expect(401, "POST login", object{"user": fmt.Sprint("user", i), "password": ""})
	}
	direct.expect(429, "POST login", object{"user": "one more", "password": ""})
}

func TestOtherSitesCannotUseASession(t *testing.T) {
	admin := shared(t)
	response, _ := admin.send("POST", "/api/v1/login", object{"user": "admin", "password": adminPassword})
	contains(t, response.Header.Get("Set-Cookie"), "HttpOnly", "SameSite=Lax")
	cookie := visitor{admin.server, admin.headers[:2]}
	stream := admin.expect(201, "POST debug", script("SELECT 1")).Stream
	for _, origin := range []string{"", "null", "http://other.example"} {
		cookie.expect(403, "POST execute", script("CREATE DATABASE d"), "Origin", origin)
		cookie.expect(403, "GET "+stream, nil, "Origin", origin, "Connection", "Upgrade", "Upgrade", "websocket")
	}
	admin.server.expect(403, "POST login", object{"user": "admin", "password": adminPassword}, "Origin", "http://other.example")
	cookie.expect(200, "GET jobs", nil, "Host", "any.example")
	admin.bearing(strings.TrimPrefix(admin.headers[1], "sluice_session=")).expect(401, "GET jobs", nil)
}

func TestStoreSessionCountsOnEveryServer(t *testing.T) {
	data := newStore(t)
	admin := shared(t, data)
	other := serve(t, data, withLogin+"}")
	there := visitor{other, []string{"Cookie", admin.headers[1], "Origin", other.url}}
	session := admin.in("red").expect(201, "POST debug", script("SELECT 7"))
	there.in("blue").expect(404, "POST debug/"+session.ID+"/pause", nil)
	other.expect(401, "POST debug/"+session.ID+"/resume", nil, "Sluice-Forwarded", "true")
	other.expect(410, "POST debug/"+session.ID+"/rows", object{"output": "x", "rows": []any{}}, "Sluice-Token", "a guess")
	there.in("red").expect(204, "POST debug/"+session.ID+"/resume", nil)
	equal(t, there.follow(session.Stream+"?workspace=red").rows, []string{"+I 7"})
	equal(t, len(admin.in("red").expect(200, "GET audit?action=resumeDebug", nil).Items), 1)
	there.expect(204, "POST logout", nil)
	admin.expect(401, "GET jobs", nil)
}

func TestStoreTokenHasItsBounds(t *testing.T) {
	admin := shared(t, newStore(t))
	admin.expect(201, "POST users", object{"name": "ann", "password": "the password of ann"})
	admin.in("red").expect(200, "PUT members/ann", object{"role": "developer"})
	admin.in("blue").expect(200, "PUT members/ann", object{"role": "developer"})
	ann := admin.logIn("ann", "the password of ann")
	secret := ann.newToken(object{"workspace": "red", "role": "admin"})
	token := admin.bearing(secret)
	ddl := script("CREATE DATABASE IF NOT EXISTS d")

	token.expect(200, "POST execute", ddl)
	contains(t, ann.in("red").expect(200, "GET catalogs/default_catalog/databases", nil).text, `"d"`)
	admin.server.expect(200, "POST execute", ddl, "Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("anybody:"+secret)))
	admin.server.expect(401, "GET jobs", nil, "Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("admin:"+adminPassword)))
	token.in("blue").expect(403, "GET jobs", nil)
	token.expect(403, "GET audit", nil)
	token.expect(403, "POST tokens", object{"name": "wider"})
	admin.bearing(ann.newToken(object{"workspace": "red", "role": "viewer"})).expect(403, "POST execute", ddl)
	admin.bearing(admin.newToken(object{"role": "admin"})).expect(403, "GET users", nil)
	for _, wider := range []object{{"user": "admin"}, {"admin": true}, {"workspace": "default"}} {
		wider["name"] = "wider"
		ann.expect(403, "POST tokens", wider)
	}

	brief := admin.bearing(ann.newToken(object{"workspace": "red", "lifetime": "1ms"}))
	eventually(t, func() (bool, any) {
		return brief.call("GET jobs", nil, brief.headers...).status == http.StatusUnauthorized, nil
	})
	admin.in("red").expect(200, "PUT members/ann", object{"role": "viewer"})
	token.expect(403, "POST execute", ddl)
	admin.expect(200, "PATCH users/ann", object{"disabled": true})
	token.expect(401, "GET jobs", nil)
	ann.in("red").expect(401, "GET jobs", nil)
	admin.server.expect(401, "POST login", object{"user": "ann", "password": "the password of ann"})
	admin.expect(200, "PATCH users/ann", object{"disabled": false})
	token.expect(200, "GET jobs", nil)

	ann = admin.logIn("ann", "the password of ann")
	own := ann.expect(200, "GET tokens", nil).Items
	equal(t, len(own), 3)
	ann.expect(404, "DELETE tokens/"+admin.expect(201, "POST tokens", object{"name": "not ann's"}).ID, nil)
	ann.expect(204, "DELETE tokens/"+own[2].ID, nil)
	token.expect(401, "GET jobs", nil)

	left := admin.bearing(ann.newToken(object{"workspace": "red"}))
	admin.expect(204, "DELETE users/ann", nil)
	admin.expect(201, "POST users", object{"name": "ann"})
	left.expect(401, "GET jobs", nil)
	equal(t, len(admin.in("red").expect(200, "GET members", nil).Items), 0)
	admin.expect(409, "DELETE users/admin", nil)
	admin.expect(409, "PATCH users/admin", object{"admin": false})
}
