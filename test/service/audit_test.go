package service

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	adminapi "sluice/sqlgateway/admin"
	"sluice/sqlgateway/api"
)

func TestTheAuditLogHasWhateverRanOrLoggedIn(t *testing.T) {
	s := serve(t)
	last := func() string {
		var page api.Page[adminapi.AuditEntry]
		must(0, json.Unmarshal([]byte(s.expect(200, "GET audit?limit=1", nil).text), &page))
		return page.Items[0].Action + " " + page.Items[0].Detail
	}
	s.expect(200, "PUT variables/n", object{"value": "1"})
	s.execute("CREATE VIEW v AS SELECT ${n} AS n")
	equal(t, last(), "execute CREATE VIEW v AS SELECT ${n} AS n")

	handle := s.expect(200, "POST /v2/sessions", object{"variables": object{"own": "2"}}).get("sessionHandle")
	client := &session{s, fmt.Sprint("/v2/sessions/", handle), nil}
	client.queue("SELECT ${own} + ${n}")
	equal(t, last(), "executeStatement SELECT ${own} + ${n}")
	client.queue("CREATE TABLE ${n} WITH (password planted-1)")
	equal(t, last(), "executeStatement ")

	job := s.expect(201, "POST jobs", object{"sql": endless, "start": false, "variables": object{"ttl": "1 h"}}).ID
	s.expect(200, "POST jobs/"+job+"/upgrade", script("SET 'table.exec.state.ttl' = '${ttl}';"+endless))
	contains(t, last(), "upgradeJob SET 'table.exec.state.ttl' = '${ttl}'")

	sync := syncJob(streamOfIDs(1), plugin("streamwriter", object{"password": "planted-2"}), channels(1))
	s.expect(201, "POST jobs", object{"sql": sync, "start": false})
	contains(t, last(), "streamreader", `"password": "******"`)

	s.connectionProblem(file("f", "n INT", "f", "csv"), "f")
	contains(t, last(), "testConnection table=f", "CREATE")
	s.expect(201, "POST clusters", object{"name": "c", "url": newListener(t).URL})
	s.expect(200, "POST validate", object{"sql": "SELECT nothing", "cluster": "c", "deep": true})
	s.expect(200, "POST validate", object{"sql": "SELECT 1", "cluster": "c"})
	equal(t, last(), "validate cluster=c deep=true\nSELECT nothing")
}

func TestTheAuditLogSaysWhoDidWhat(t *testing.T) {
	const password = "planted-in-an-audited-script"
	admin := shared(t)
	ann := admin.member("ann", "red", "developer", false)
	ddl := "CREATE TABLE t (n INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://db/d?password=" + password +
		"', 'table-name' = '${t}', 'username' = 'u', 'password' = '" + password + "')"
	ann.expect(200, "POST execute", object{"sql": ddl, "variables": object{"t": "t", "unused": password}})
	ann.expect(422, "POST execute", script("CREATE TABLE u WITH (password "+password))
	job := ann.expect(201, "POST jobs", object{"sql": endless, "name": "ticker", "start": false})
	ann.expect(200, "POST validate", script("SELECT 1"))
	ann.expect(403, "PUT members/ann", object{"role": "admin"})
	admin.server.expect(401, "POST login", object{"user": password, "password": password})
	admin.expect(200, "PATCH users/ann", object{"password": password, "admin": false})

	read := func(a answer) (entries []adminapi.AuditEntry, lines []string) {
		var page api.Page[adminapi.AuditEntry]
		if err := json.Unmarshal([]byte(a.text), &page); err != nil || strings.Contains(a.text, password) {
			t.Fatal(err, a.text)
		}
		for _, e := range page.Items {
			lines = append(lines,
				strings.Join(strings.Fields(e.UserName+" "+e.Action+" "+string(must(json.Marshal(e.Status)))+" "+e.Object), " "))
		}
		return page.Items, lines
	}
	entries, lines := read(admin.in("red").expect(200, "GET audit", nil))
	equal(t, lines, []string{
		"ann setMember 403", "ann submitJob 201 ticker " + job.ID, "ann execute 422", "ann execute 200", "admin setMember 200",
	})
	contains(t, entries[3].Detail, "CREATE TABLE t", "'username' = 'u'")
	equal(t, entries[4].Detail, "role=developer")
	equal(t, entries[1].Token, admin.expect(200, "GET tokens", nil).Items[0].ID)
	equal(t, entries[1].Address, "127.0.0.1")

	entries, lines = read(admin.expect(200, "GET audit/all", nil))
	equal(t, lines[:2], []string{"admin changeUser 200 ann", "logIn 401"})
	equal(t, entries[0].Detail, "password admin=false")
	equal(t, lines[len(lines)-1], "admin logIn 204")
	equal(t, len(admin.in("blue").expect(200, "GET audit", nil).Items), 0)
}
