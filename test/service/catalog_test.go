package service

import (
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"
)

const tables = "catalogs/default_catalog/databases/default_database/tables"

func TestStoreRoundTripsDefinitions(t *testing.T) {
	store := newStore(t)
	first := serve(t, store)
	const ddl = "CREATE TABLE `订单` (id BIGINT NOT NULL COMMENT '编号 😀', `a``b` ROW<x ARRAY<MAP<STRING, DECIMAL(9, 2) NOT NULL>> 'it''s'>," +
		" ts TIMESTAMP(3), twice AS id * 2, origin STRING METADATA " +
		"FROM 'file.path' VIRTUAL, WATERMARK FOR ts AS ts - INTERVAL '5' SECOND," +
		" CONSTRAINT pk PRIMARY KEY (id) NOT ENFORCED) COMMENT '注释' PARTITIONED BY (id) " +
		"WITH ('connector' = 'filesystem', 'path' = 'a;b', 'format' = 'json');"
	const show = "SHOW CREATE TABLE `订单`; DESCRIBE `订单`"
	before := first.execute(ddl + show).Results
	contains(t, before[0].Rows[0][0], "编号 😀", "'it''s'", "DECIMAL(9, 2) NOT NULL", "WATERMARK", "`pk`", "file.path", "注释", "PARTITIONED BY")
	first.stop()

	second := serve(t, store)
	equal(t, second.execute(show).Results, before)
	shown := second.expect(200, "GET "+tables+"/"+url.PathEscape("订单"), nil).DDL
	equal(t, second.execute("DROP TABLE `订单`;"+shown+";"+show).Results, before)
}

func TestStoreKeepsNamesApart(t *testing.T) {
	s := serve(t, newStore(t))
	names := []string{"T", "e", "t", "t ", "é"}
	for i, name := range names {
		s.execute(fmt.Sprintf("CREATE VIEW `%s` AS SELECT %d", name, i))
	}
	var listed []string
	for page := (answer{}); listed == nil || page.Next != ""; listed = append(listed, page.names()...) {
		page = s.expect(200, "GET "+tables+"?limit=2&cursor="+url.QueryEscape(page.Next), nil)
	}
	equal(t, listed, names)
	for i, name := range names {
		equal(t, s.debug(script("SELECT * FROM `"+name+"`")).rows, []string{fmt.Sprint("+I ", i)})
	}
}

func TestStoreViewsKeepTheirDatabase(t *testing.T) {
	s := serve(t, newStore(t))
	s.execute(`CREATE CATALOG c WITH ('type' = 'generic_in_memory'); CREATE DATABASE c.d; CREATE VIEW base AS SELECT 'outer';
		USE c.d; CREATE VIEW base AS SELECT 'inner'; CREATE VIEW default_catalog.default_database.v AS SELECT * FROM base`)
	equal(t, s.debug(script("SELECT * FROM v")).rows, []string{"+I inner"})
	equal(t, s.expect(200, "GET catalogs", nil).names(), []string{"c", "default_catalog"})
	equal(t, s.expect(200, "GET catalogs/c/databases", nil).names(), []string{"d", "default"})
}

func TestStoreChangesAreAllOrNothing(t *testing.T) {
	s := serve(t, newStore(t))
	refusal := s.expect(422, "POST execute", script("CREATE VIEW a AS SELECT 1;\nCREATE VIEW b AS SELECT x FROM a"))
	equal(t, refusal.Diagnostics[0].Line, 2)
	s.execute("CREATE TEMPORARY VIEW b AS SELECT 1")
	s.debug(script("CREATE VIEW c AS SELECT 1; SELECT * FROM c"))
	equal(t, s.expect(200, "GET "+tables, nil).names(), nil)
}

func TestStoreIsSharedByServersThatStartTogether(t *testing.T) {
	store := newStore(t)
	servers := make([]*server, 3)
	var wg sync.WaitGroup
	for i := range servers {
		wg.Go(func() { servers[i] = serve(t, store) })
	}
	wg.Wait()
	statuses := make([]int, len(servers))
	for i, s := range servers {
		wg.Go(func() { statuses[i] = s.call("POST execute", script("CREATE VIEW v AS SELECT 1 AS a")).status })
	}
	wg.Wait()
	equal(t, statuses[0]+statuses[1]+statuses[2], 200+422+422)
	equal(t, servers[1].expect(200, "POST validate", script("SELECT a FROM v")).Valid, true)
	servers[0].execute("ALTER VIEW v AS SELECT 1 AS b")
	equal(t, servers[1].expect(200, "POST validate", script("SELECT a FROM v")).Valid, false)
}

func TestStoreMasksPasswords(t *testing.T) {
	s := serve(t, newStore(t))
	const secret = "planted-9f2c"
	const ddl = "CREATE TABLE db (id INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://127.0.0.1:1/d?password=" + secret +
		"', 'table-name' = 't', 'username' = 'u', 'password' = '" + secret + "');"
	job := s.runJob(ddl + "CREATE TABLE p (n INT) WITH ('connector' = 'blackhole'); INSERT INTO p VALUES (1)")
	shown := s.execute(ddl+"SHOW CREATE TABLE db").text + s.expect(200, "GET "+tables+"/db", nil).text +
		s.expect(200, "POST explain", script("SELECT * FROM db")).text + s.expect(200, "GET jobs/"+job.ID+"/script", nil).text +
		s.expect(200, "POST validate", script(strings.Replace(ddl, "'password' =", "'password'", 1))).text + s.stop()
	contains(t, shown, "jdbc:mysql")
	if strings.Contains(shown, secret) {
		t.Fatalf("the password is shown: %s", shown)
	}
}

func TestConfiguredDefaultDatabase(t *testing.T) {
	s := serve(t, "catalog: {name: lake, database: ods}")
	s.execute("CREATE VIEW v AS SELECT 1")
	equal(t, s.expect(200, "GET catalogs/lake/databases/ods/tables", nil).names(), []string{"v"})
}
