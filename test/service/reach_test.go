package service

import (
	"net/http"
	"path/filepath"
	"testing"
)

func TestAWorkspacesAdminRegistersOnlyAllowedClusters(t *testing.T) {
	allowed, other := newListener(t), newListener(t)
	root := shared(t, "allowed_hosts: ['"+allowed.Listener.Addr().String()+"']")
	ann := root.member("ann", "red", "admin", true)
	contains(t, ann.expect(403, "POST clusters", object{"name": "c", "url": other.URL}).text, "allowed_hosts")
	ann.expect(201, "POST clusters", object{"name": "c", "url": allowed.URL})
	ann.expect(403, "PATCH clusters/c", object{"urls": []string{allowed.URL, other.URL}})
	equal(t, other.last.Load(), nil)
	root.in("red").expect(200, "PATCH clusters/c", object{"url": other.URL})
	ann.expect(200, "PATCH clusters/c", object{"config": object{"parallelism.default": "2"}})
}

func TestADebugRunOnFlinkRestoresNoOtherWorkspacesState(t *testing.T) {
	state := t.TempDir()
	blue := shared(t, "state: "+state).member("bob", "blue", "admin", false)
	blue.expect(201, "POST clusters", object{"name": "c", "url": newListener(t).URL})
	sql := "SET 'execution.state-recovery.path' = '" + state + "/.workspaces/red/flink/chk-1'; SELECT 1"
	contains(t, blue.expect(403, "POST debug", object{"sql": sql, "cluster": "c"}).text, "is not inside")
}

func TestNoTableReachesTheServersOwnFiles(t *testing.T) {
	dir := t.TempDir()
	for _, setting := range []string{"data", "state"} {
		args, _ := serveArguments(t, []string{withLogin + "}", "files: [" + dir + "]", setting + ": " + dir})
		contains(t, sluice(t, 1, "", args...), "the setting "+setting, "move it out")
	}
	s := serve(t, "files: ["+dir+"]", "data: "+dir)
	s.expect(200, "PUT secrets/s", object{"value": "planted-1"})
	contains(t, s.connectionProblem(file("k", "s STRING", filepath.Join(dir, "secrets.key"), "csv"), "k"), "is not inside")
}

func TestNoRouteOfAViewerSendsASecret(t *testing.T) {
	admin := shared(t)
	admin.in("red").expect(200, "PUT secrets/db", object{"value": "planted-1"})
	address, visits := stranger(t)
	job := syncJob(plugin("mysqlreader", object{
		"username": "u", "password": "${secret:db}", "column": []string{"id"},
		"connection": []object{{"jdbcUrl": []string{"jdbc:mysql://" + address + "/d"}, "table": []string{"t"}}},
	}), streamWriter(), channels(1))
	viewer := admin.member("eve", "red", "viewer", false)
	for _, r := range routesOf(viewer) {
		if r.right == "viewer" && r.method == "POST" {
			if response, _ := viewer.send(r.method, r.path, script(job)); response.StatusCode == http.StatusBadRequest {
				viewer.send(r.method, r.path, object{"sql": job, "line": 1, "column": 1})
			}
		}
	}
	contains(t, viewer.expect(200, "POST outline", script(job)).text, `"connector":"jdbc"`)
	equal(t, visits.Load(), 0)
	admin.in("red").expect(200, "POST convert", script(job))
	equal(t, visits.Load() > 0, true)
}
