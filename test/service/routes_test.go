package service

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"sluice/control/store"
)

// public lists the routes that anybody may call. Any other that asks for no login fails the test.
var public = []string{"beginSSO", "finishSSO", "getIdentity", "health", "liveness", "logIn", "postDebugRows"}

// ladder lists for each right the members who are just too low, and last the lowest who holds it.
var ladder = map[string][]string{
	"viewer":       {"outsider", "viewer"},
	"developer":    {"outsider", "viewer", "viewer+jars", "developer"},
	"jars":         {"outsider", "viewer+jars", "developer", "admin", "developer+jars"},
	"admin":        {"outsider", "viewer", "developer+jars", "admin"},
	"server-admin": {"outsider", "viewer", "developer+jars", "admin+jars", "root"},
}

// TestEveryRouteRefuses reads the route table from the server, so it takes in new routes by itself.
func TestEveryRouteRefuses(t *testing.T) {
	data := t.TempDir()
	root := shared(t, "data: "+data, "debug: {wait: 10m, grace: 10m}")
	root.expect(201, "POST workspaces", object{"name": "green"})
	away := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer away.Close()

	// The same user is in both, so that nothing but the workspace can be what refuses.
	owner := root.member("owner", "red", "admin", true)
	root.in("blue").expect(200, "PUT members/owner", object{"role": "admin", "jars": true})
	routes := routesOf(root)
	red := newExplorer(owner, routes, "onlyred", away.URL)
	blue := newExplorer(owner.in("blue"), routes, "onlyblue", away.URL)
	red.furnish(root, data)
	blue.survey()
	isRed := func(value string) bool { return slices.Contains(red.all, value) && !slices.Contains(blue.all, value) }
	targets := map[string][]target{}
	for _, r := range routes {
		targets[r.id] = red.targets(r.path)
	}

	members := map[string]visitor{"root": root, "outsider": root.member("outsider", "blue", "admin", true)}
	for _, name := range []string{"viewer", "viewer+jars", "developer", "developer+jars", "admin", "admin+jars"} {
		role, jars := strings.CutSuffix(name, "+jars")
		members[name] = root.member("the-"+name, "red", role, jars)
		root.in("green").expect(200, "PUT members/the-"+name, object{"role": role, "jars": jars})
	}
	boundToBlue := root.bearing(root.newToken(object{"user": "owner", "workspace": "blue", "role": "admin", "jars": true}))
	refusals := 0
	refuses := func(who string, v visitor, r apiRoute, path string, want int) {
		if status, text := blue.try(v, r, path); status != want {
			t.Errorf("%s %s answers %s with %d, want %d: %s", r.method, path, who, status, want, text)
		}
		refusals++
	}

	var open []string
	for _, r := range routes {
		path := r.madeUpPath()
		if found := targets[r.id]; len(found) > 0 {
			path = found[0].path
		}
		if r.right == "public" {
			open = append(open, r.id)
			continue
		}
		refuses("nobody", visitor{server: root.server}.in("red"), r, path, 401)
		refuses("a made-up token", root.bearing("sluice_guess").in("red"), r, path, 401)
		if r.right == "login" {
			if _, text := blue.try(members["outsider"], r, path); r.method == "GET" && strings.Contains(text, red.mark) {
				t.Errorf("%s shows an outsider what is red's: %s", r.path, text)
			}
			continue
		}
		steps := ladder[r.right]
		for _, low := range steps[:len(steps)-1] {
			refuses(low, members[low].in("red"), r, path, 403)
		}
		refuses("a token of another workspace", boundToBlue.in("red"), r, path, 403)
		if status, text := blue.try(members[steps[len(steps)-1]].in("green"), r, r.madeUpPath()); status == 401 ||
			status == 403 || status == 500 {
			t.Errorf("%s %s refuses a %s: %s", r.method, r.path, r.right, text)
		}
	}
	slices.Sort(open)
	equal(t, open, public)

	// Reading comes before the routes by which blue makes its own objects under red's names.
	own := slices.DeleteFunc(slices.Clone(routes), func(r apiRoute) bool { return ladder[r.right] == nil || r.right == "server-admin" })
	slices.SortStableFunc(own, func(a, b apiRoute) int { return cmp.Compare(rank(a.makesByName()), rank(b.makesByName())) })
	withObjects := 0
	for _, r := range own {
		tried := false
		for _, at := range targets[r.id] {
			if r.method != "GET" && len(at.values) > 0 && !slices.ContainsFunc(at.values, isRed) { // Blue has such an object itself.
				continue
			}
			status, text := blue.try(blue.visitor, r, at.path)
			if slices.ContainsFunc(at.values, isRed) {
				tried = true
				refusals = refusals + 1
				if !isUnknown(status, text) && (!r.makesByName() || status >= 300) {
					t.Errorf("%s %s answers another workspace with %d, want 404: %s", r.method, at.path, status, text)
				}
			} else if shown := slices.IndexFunc(red.all, func(value string) bool {
				return red.isOwn(value) && strings.Contains(text, value)
			}); shown >= 0 && r.id != "listAudit" {
				t.Errorf("%s %s shows another workspace %s: %s", r.method, at.path, red.all[shown], text)
			}
		}
		withObjects += rank(tried)
	}
	for _, r := range own {
		for _, at := range targets[r.id] {
			if r.method != "GET" || r.upgrades {
				break
			} else if _, text := red.try(owner, r, at.path); strings.Contains(text, blue.mark) {
				t.Errorf("%s shows what another workspace has written: %s", at.path, text)
			}
		}
	}

	// The objects were real, and are still there: their own workspace finds them. What removes goes last, the parts first.
	slices.SortStableFunc(own, func(a, b apiRoute) int {
		return cmp.Or(cmp.Compare(rank(a.method == "DELETE"), rank(b.method == "DELETE")), cmp.Compare(len(b.path), len(a.path)))
	})
	for _, r := range own {
		found := func(at target) bool {
			status, _ := red.try(owner, r, at.path)
			return status != 401 && status != 403 && status != 404 && status != 500
		}
		if strings.Contains(r.path, "{") && !slices.ContainsFunc(ownOnly(targets[r.id], isRed), found) {
			t.Errorf("%s %s has been tried on no real object (%v); have furnish make one", r.method, r.path, targets[r.id])
		}
	}
	t.Logf("%d routes, %d of them public and %d with another workspace's objects; %d refusals", len(routes), len(open),
		withObjects, refusals)
}

// isUnknown reports an answer that there is no such object, which Flink's protocol gives with 500.
func isUnknown(status int, text string) bool {
	return status == 404 || status == 500 && strings.Contains(text, "Caused by: there is no session")
}

func rank(later bool) int { return map[bool]int{true: 1}[later] }

// furnish makes the objects that need others first, and then one by every route that takes a made-up request.
func (e *explorer) furnish(root visitor, data string) {
	e.t.Helper()
	v, name := e.visitor, e.mark
	root.member(name+"-member", "red", "viewer", false)
	v.expect(201, "POST jars/"+name+".jar", udfJar("v1"))
	v.expect(200, "POST execute",
		script("CREATE CATALOG "+name+"_catalog WITH ('type' = 'generic_in_memory'); CREATE DATABASE "+name+"_database;"+
			file(name+"_rows", "n INT", "rows", "csv")+"CREATE FUNCTION "+name+"_function AS 'demo.Tag'"))
	job := v.expect(201, "POST jobs?wait=2m", object{"name": name, "sql": "INSERT INTO " + name + "_rows VALUES (1)"}).ID
	v.expect(201, "POST webhooks", object{"name": name, "url": e.away, "secret": "the key of a test"})

	// Through the API these two need a job that goes on, and a topic.
	direct := must(store.Open(e.t.Context(), "", data))
	defer func() { _ = direct.Close() }()
	must(direct.ChangeJob(e.t.Context(), "red", job, func(c *store.JobChange) error {
		c.AddSavepoint(c.Shown, store.ManualSavepoint, "", "/savepoint").State = store.Finished
		return nil
	}))
	equal(e.t, direct.CreateSample(e.t.Context(), &store.TableSample{
		ID:        store.NewID(),
		Workspace: "red",
		Name:      name,
		Content:   []json.RawMessage{},
	}), nil)

	e.makeObjects()
	e.survey()
}
