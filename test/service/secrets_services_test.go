//go:build services

package service

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func TestFlinkGetsNamedSecretsAndItsErrorsHideThem(t *testing.T) {
	s := flinkServer(t)
	db := newShop(t, "CREATE TABLE a (n INT); CREATE TABLE b (n INT); INSERT INTO a VALUES (7)")
	must(db.Exec(fmt.Sprintf("ALTER USER %s IDENTIFIED BY '%s'", db.User, strings.NewReplacer(`\`, `\\`, "'", "''").Replace(awkward))))
	s.expect(200, "PUT secrets/db", object{"value": awkward, "hosts": []string{db.Addr}})
	inURL := db.url() + "?user=" + url.QueryEscape(db.User) + "&password=${secret:db}"
	s.execute(db.table("a", "n INT", "password=${secret:db}") + "CREATE TABLE b (n INT)" + withClause("connector=jdbc",
		inURL, "table-name=b"))
	const copyRows = "INSERT INTO b SELECT n FROM a"
	equal(t, s.runJob(copyRows).State, "finished")
	onFlink := func(status int, sql string) answer {
		return s.expect(status, "POST jobs?wait=2m", object{"sql": sql, "cluster": "main"})
	}
	equal(t, onFlink(201, copyRows).State, "finished")
	equal(t, db.rows("SELECT n FROM b"), []string{"7", "7"})

	// The driver's complaint quotes the whole URL.
	failed := onFlink(201, "ALTER TABLE b SET ('driver' = 'com.mysql.cj.jdbc.Driver', 'url' = '"+strings.Replace(inURL, "url=jdbc:mysql:",
		"jdbc:mysql:odd:", 1)+"');"+copyRows)
	contains(t, failed.Error, "password=******")
	s.expect(200, "PUT secrets/db", object{"value": "planted-next", "hosts": []string{db.Addr}})
	contains(t, s.command(0, "", "job", "logs", failed.ID), "password=******")

	contains(t, onFlink(422, copyRows+" /*+ OPTIONS('url' = 'jdbc:mysql://127.0.0.1:1/d') */").text, "host_not_allowed",
		"bound to other hosts")
	saved := s.expect(201, "POST jobs", object{"sql": copyRows, "cluster": "main", "start": false}).ID
	s.expect(200, "PUT allowed-hosts", object{"limited": true, "hosts": []string{"127.0.0.1:1"}})
	s.expect(200, "POST jobs/"+saved+"/start", nil)
	contains(t, s.await("jobs/"+saved, "failed").Error, db.Addr+" may not be reached")
}

func TestASyncJobUsesSecretsAndVariables(t *testing.T) {
	s := serve(t)
	db := newShop(t, "CREATE TABLE src (n INT); CREATE TABLE dst (n INT); INSERT INTO src VALUES (1), (2)")
	s.expect(200, "PUT secrets/db", object{"value": db.Password, "hosts": []string{db.Addr}})
	s.expect(200, "PUT variables/least", object{"value": "2"})
	job := strings.ReplaceAll(db.copying(object{"where": "n >= ${least}"}, nil, nil), db.Password, "${secret:db}")
	done := s.runJob(job)
	equal(t, db.rows("SELECT n FROM dst"), []string{"2"})
	equal(t, s.expect(200, "GET jobs/"+done.ID+"/script", nil).SQL, job)
	contains(t, s.expect(200, "POST convert", script(job)).SQL, "'password' = '${secret:db}'")
	elsewhere, visits := stranger(t)
	contains(t, s.expect(422, "POST jobs", script(strings.ReplaceAll(job, db.Addr, elsewhere))).text, "bound to other hosts")
	equal(t, visits.Load(), 0)
}
