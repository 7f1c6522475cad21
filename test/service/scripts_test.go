package service

import (
	"strings"
	"testing"
)

func TestSavedScriptsKeepEveryVersionAndRefuseAStaleEdit(t *testing.T) {
	s := serve(t)
	content := func(sql string) object { return object{"sql": sql, "checkpointInterval": "10s"} }
	created := s.expect(201, "POST scripts", object{"path": " reports / daily ", "content": content("SELEC 1")})
	route := "scripts/" + created.get("id").(string)
	s.expect(409, "POST scripts", object{"path": "reports/daily", "content": content("")})
	for _, path := range []string{"", "a//b", "a/", "a\nb", strings.Repeat("x", 501)} {
		s.expect(400, "POST scripts", object{"path": path, "content": content("")})
	}

	s.expect(200, "PUT "+route, object{"base": 1, "content": content("SELECT 2")})
	for _, stale := range []int{0, 1, 3} {
		s.expect(409, "PUT "+route, object{"base": stale, "content": content("SELECT 3")})
	}
	s.expect(200, "PATCH "+route, object{"path": "weekly"})
	for query, want := range map[string]string{"": "SELECT 2", "?version=1": "SELEC 1"} {
		if got := s.expect(200, "GET "+route+query, nil); got.get("content", "sql") != want || got.get("path") != "weekly" ||
			got.get("content", "checkpointInterval") != "10s" {
			t.Errorf("%q gives %s, want %s", query, got.text, want)
		}
	}
	newest := s.expect(200, "GET "+route+"/versions?limit=1", nil)
	older := s.expect(200, "GET "+route+"/versions?cursor="+newest.get("next").(string), nil)
	if !strings.Contains(newest.text, `"number":2`) || !strings.Contains(older.text, `"number":1`) || len(older.Items) != 1 {
		t.Errorf("the history is %s and %s", newest.text, older.text)
	}
	s.expect(204, "DELETE "+route, nil)
	s.expect(404, "GET "+route, nil)
}

func TestSavedScriptsHoldNoSecretInClear(t *testing.T) {
	s := serve(t)
	table := func(password string) string {
		return "CREATE TABLE t (n INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://127.0.0.1:1/db', " +
			"'table-name' = 't',\n'username' = 'u', 'password' = '" + password + "')"
	}
	for place, content := range map[string]object{
		"line 2": {"sql": table("hunter22")},
		`\"p\"`:  {"sql": table("${p}"), "variables": object{"p": "hunter22"}},
		`\"q\"`:  {"sql": "CREATE TABLE (" + table("${q}"), "variables": object{"q": "hunter22"}},
		`\"r\"`:  {"sql": "CREATE TABLE t WITH (${r}", "variables": object{"r": "'password' = 'hunter22'"}},
	} {
		if a := s.expect(400, "POST scripts", object{"path": "a", "content": content}); !strings.Contains(a.text, place) ||
			strings.Contains(a.text, "hunter22") {
			t.Errorf("the refusal for %s is %s", place, a.text)
		}
	}
	s.expect(201, "POST scripts", object{"path": "a", "content": object{"sql": table("${secret:db}")}})
}

func TestHoverDescribesTheWordAtAPlace(t *testing.T) {
	s := serve(t)
	const sql = "CREATE TABLE t (n BIGINT, `a b` STRING) WITH ('connector' = 'datagen', 'rows-per-second' = '1'); " +
		"SELECT upper(`a b`), x.n FROM t AS x -- why"
	for at, want := range map[string]any{
		"rows-per": "option",
		"upper":    "function",
		"`a b`)":   "column",
		"n FROM":   "column",
		"t AS":     "table",
		"SELECT":   nil,
		" upper":   nil,
		"why":      nil,
	} {
		if a := s.expect(200, "POST hover", object{
			"sql":    sql,
			"line":   1,
			"column": strings.Index(sql, at) + 1,
		}); a.get("item", "kind") != want {
			t.Errorf("at %q: %s, want %v", at, a.text, want)
		}
	}
	s.expect(200, "POST hover", object{"sql": "SELECT '", "line": 9, "column": 99})
	s.expect(200, "POST hover", object{"sql": "SELECT `", "line": 1, "column": 8})
}
