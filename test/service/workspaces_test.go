package service

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWorkspacesHaveTheirOwnNamesKeysAndFolders(t *testing.T) {
	state := t.TempDir()
	admin := shared(t, "state: "+state)
	red := admin.member("ann", "red", "developer", false)
	blue := admin.member("bob", "blue", "developer", false)
	table := file("t", "s STRING", "t", "csv")
	for name, v := range map[string]visitor{"red": red, "blue": blue, "default": admin} {
		v.expect(200, "POST execute", script(table))
		job := v.expect(201, "POST jobs?wait=2m", script("INSERT INTO t VALUES ('"+name+"')"), "Idempotency-Key", "nightly")
		equal(t, job.State, "finished")
	}
	for name, v := range map[string]visitor{"red": red, "blue": blue, "default": admin} {
		equal(t, v.follow(v.expect(201, "POST debug", script("SELECT * FROM t")).Stream).rows, []string{"+I " + name})
		equal(t, len(v.expect(200, "GET jobs", nil).Items), 1)
	}

	redFolder := filepath.Join(admin.files, ".workspaces", "red")
	equal(t, len(must(os.ReadDir(filepath.Join(redFolder, "t")))), 1)
	equal(t, admin.follow(admin.expect(201, "POST debug", script(file("u", "s STRING", ".", "csv")+"SELECT * FROM u")).Stream).rows,
		[]string{"+I default"})
	for _, v := range []visitor{blue, admin} {
		for _, path := range []string{redFolder, "file://" + redFolder, "../red/t", ".workspaces/../../files/.workspaces/red", state} {
			r := v.follow(v.expect(201, "POST debug", script(file("u", "s STRING", path, "csv")+"SELECT * FROM u")).Stream)
			equal(t, r.rows, nil)
			contains(t, r.last.Message, "is not inside")
			v.expect(422, "POST jobs", script(file("u", "s STRING", path, "csv")+"INSERT INTO u VALUES ('x')"))
		}
	}

	running := red.expect(201, "POST jobs", script(endless)).ID
	red.expect(200, "GET jobs/"+running+"?wait=2m&until=running", nil)
	red.expect(200, "POST jobs/"+running+"/stop?wait=2m", nil)
	redState := red.expect(200, "GET jobs/"+running+"/savepoints", nil).Items[0].Path
	write := "INSERT INTO t VALUES ('x')"
	redState = strings.TrimPrefix(redState, "file://")
	for _, v := range []visitor{blue, admin} {
		job := v.expect(200, "GET jobs", nil).Items[0].ID
		for _, path := range []string{
			redState, "file://" + redState, state + "/embedded/blue/../red", state + "/.workspaces/red/flink",
			"file://" + state + "/%65mbedded/red", redFolder, "../red/chk-1",
		} {
			v.expect(403, "POST jobs", object{"sql": write, "savepoint": path})
			v.expect(403, "POST jobs", script("SET 'execution.state-recovery.path' = '"+path+"';"+write))
			v.expect(403, "POST jobs/"+job+"/start", object{"savepoint": path})
			v.expect(403, "POST jobs/"+job+"/upgrade", object{"savepoint": path})
		}
		v.expect(403, "POST jobs", object{"sql": write, "config": object{"execution.checkpointing.dir": "file://" + redState}})
	}
	blue.expect(403, "POST jobs", object{"sql": write, "savepoint": filepath.Join(state, "chk-1")})
	restored := red.expect(201, "POST jobs", object{"sql": endless, "savepoint": redState}).ID
	equal(t, red.expect(200, "GET jobs/"+restored+"?wait=2m&until=running", nil).State, "running")
}

func TestStoreArchivedWorkspaceKeepsWhatItHas(t *testing.T) {
	admin := shared(t, newStore(t))
	ann := admin.member("ann", "red", "developer", false)
	job := ann.expect(201, "POST jobs", script(endless)).ID
	admin.expect(409, "PATCH workspaces/red", object{"archived": true})
	ann.expect(200, "POST jobs/"+job+"/cancel?wait=2m", nil)
	admin.expect(200, "PATCH workspaces/red", object{"archived": true})
	contains(t, ann.expect(403, "GET jobs", nil).text, "archived")
	equal(t, ann.expect(200, "GET me", nil).get("workspaces"), any([]any{}))
	admin.expect(200, "PATCH workspaces/red", object{"archived": false})
	ann.expect(200, "GET jobs/"+job, nil)
	for _, name := range []string{"", "..", "a/b", "Red"} {
		admin.expect(400, "POST workspaces", object{"name": name})
	}
}

func TestCodeOnAClusterNeedsItsOwnRight(t *testing.T) {
	admin := shared(t)
	boss := admin.member("ann", "red", "admin", false)
	coder := admin.member("bob", "red", "developer", true)
	cluster := object{"name": "c", "url": admin.url + "/api/no-cluster"}
	boss.expect(201, "POST clusters", cluster)
	boss.expect(403, "PATCH clusters/c", object{"config": object{"env.java.opts.all": "-Dx=y"}})
	boss.expect(403, "POST clusters", object{"name": "y", "type": "yarn", "url": cluster["url"]})
	boss.expect(403, "PUT members/ann", object{"role": "admin", "jars": true})
	boss.expect(200, "PUT members/bob", object{"role": "admin", "jars": true})

	const function = "CREATE FUNCTION f AS 'demo.F'"
	boss.expect(403, "POST execute", script(function))
	coder.expect(200, "POST execute", script(function))
	boss.expect(403, "POST execute", script("ALTER FUNCTION f AS 'demo.G'"))
	saved := func(more object) object {
		more["cluster"], more["start"] = "c", false
		return more
	}
	boss.expect(201, "POST jobs",
		saved(script("SET 'table.exec.state.ttl' = '1 h';"+strings.Replace(endless, "SELECT n", "SELECT f(n)", 1))))
	for _, code := range []string{
		"ADD JAR '/opt/f.jar'", "CREATE TEMPORARY FUNCTION g AS 'demo.G' USING JAR '/opt/f.jar'",
		"CREATE TEMPORARY SYSTEM FUNCTION g AS 'm.g' LANGUAGE PYTHON",
		"ALTER FUNCTION f AS 'demo.G'", "LOAD MODULE hive", "EXECUTE PLAN '/opt/plan.json'", "CALL sys.p()",
		"SET 'pipeline.jars' = 'file:///opt/f.jar'",
		"SET 'table.sql-dialect' = 'hive'", "WHAT FLINK MAY KNOW",
	} {
		sql := strings.Replace(endless, "INSERT", "${code};\nINSERT", 1)
		request := func() object { return object{"sql": sql, "variables": object{"code": code}, "trustFlink": true} }
		contains(t, boss.expect(403, "POST jobs", saved(request())).text, "jars right")
		coder.expect(201, "POST jobs", saved(request()))
		deep := request()
		deep["cluster"], deep["deep"] = "c", true
		boss.expect(403, "POST validate", deep)
	}
	boss.expect(403, "POST debug", object{"sql": "ADD JAR '/opt/f.jar'; SELECT 1", "cluster": "c"})
	boss.expect(403, "POST jobs", saved(object{"sql": endless, "config": object{"pipeline.classpaths": "file:///opt/f.jar"}}))
	boss.expect(200, "POST validate", object{"sql": "ADD JAR '/opt/f.jar'; SELECT 1", "cluster": "c"})
	admin.member("eve", "red", "viewer", true).expect(403, "POST validate", object{"sql": "SELECT 1", "cluster": "c", "deep": true})
}

func TestMetricsShowABoundTokenItsWorkspaceAlone(t *testing.T) {
	admin := shared(t)
	admin.member("ann", "red", "viewer", false)
	const copyRow = `{"job": {"content": [{"reader": {"name": "streamreader", "parameter": {"sliceRecordCount": [1],
		"column": [{"name": "n", "type": "id"}]}},
		"writer": {"name": "streamwriter", "parameter": {}}}]}}`
	own := admin.in("red").expect(201, "POST jobs?wait=2m", script(copyRow)).ID
	other := admin.in("blue").expect(201, "POST jobs?wait=2m", script(copyRow)).ID
	running := admin.in("blue").expect(201, "POST jobs", script(endless)).ID
	admin.in("blue").expect(200, "GET jobs/"+running+"?wait=2m&until=running", nil)
	contains(t, admin.bearing(admin.newToken(object{})).expect(200, "GET /metrics", nil).text, own, other, `sluice_runs{state="running"} 1`)
	contains(t, admin.bearing(admin.newToken(object{})).expect(200, "GET /metrics", nil).text, running)
	unbound := admin.bearing(admin.newToken(object{"user": "ann"})).expect(200, "GET /metrics", nil).text
	contains(t, unbound, `state="finished",workspace="red"`)
	equal(t, strings.Contains(unbound, running), false)

	bound := admin.bearing(admin.newToken(object{"user": "ann", "workspace": "red"}))
	shown := bound.expect(200, "GET /metrics", nil).text
	contains(t, shown, own, `sluice_runs{state="running"} 0`, "sluice_store_up 1", "sluice_requests_total")
	equal(t, strings.Contains(shown, other), false)
	admin.in("red").expect(204, "DELETE members/ann", nil)
	bound.expect(403, "GET /metrics", nil)
}
