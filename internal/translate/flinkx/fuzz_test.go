package flinkx_test

import (
	"encoding/json"
	"strings"
	"testing"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/internal/translate/flinkx"
	"sluice/planner"
)

func FuzzJob(f *testing.F) {
	const mysql = `"username":"u","password":"planted","column":[{"name":"id","type":"int"},{"name":"t","type":"date","format":"yyyy"}],` +
		`"connection":[{"jdbcUrl":["jdbc:mysql://h/d"],"table":["t"]}]`
	const kafka = `"topic":"t","consumerSettings":{"bootstrap.servers":"h:1"},"producerSettings":{"bootstrap.servers":"h:1"}`
	for _, content := range []string{
		`"reader":{"name":"mysqlreader","parameter":{` + mysql +
			`,"where":"id > ${n}","splitPk":"id","increColumn":0,"polling":true}},"writer":{"name":"mysqlwriter","parameter":{` + mysql +
			`,"preSql":["truncate t"],"mode":"update"}}`,
		`"reader":{"name":"kafkasource","parameter":{` + kafka +
			`,"codec":"json","column":["a b","message"]}},"writer":{"name":"kafkasink","parameter":{` + kafka +
			`,"tableFields":["a","b"]}}`,
		`"reader":{"name":"hdfsreader","parameter":{"path":"/a","column":[{"index":1,"type":"int"}]}},` +
			`"writer":{"name":"hdfswriter","parameter":{"path":"/b","writeMode":"overwrite"}} // why` + "\n",
		`"reader":{"name":"streamreader","table":{"tableName":"s"},"parameter":{"column":[{"name":"n","type":"id"}]}},` +
			`"transformer":{"transformSql":"SELECT n,\n'\u00e9' FROM s;"},"writer":{"name":"streamwriter","parameter":{}}`,
	} {
		f.Add(`{"job":{"content":[{`+content+`}],"setting":{"speed":{"channel":"2"},"errorLimit":{"record":1}}}}`, false)
		f.Add(`{"job":{"content":[{`+content+`}]}}`, true)
	}
	f.Fuzz(func(t *testing.T, text string, flink bool) {
		if !syntax.IsSyncJob(text) {
			return
		}
		request := planner.Request{SQL: text, Variables: map[string]string{"n": "1"}}
		if flink {
			request.Engine = planner.Flink
		}
		result, err := planner.Plan(request)
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range result.Diagnostics {
			if d.Span.Start < 0 || d.Span.End < d.Span.Start || d.Span.End > len(text) {
				t.Errorf("%q is placed at %v, outside the job", d.Message, d.Span)
			}
			if json.Valid([]byte(text)) && !strings.Contains(text, "${") && d.Code == diag.SyntaxError &&
				strings.Contains(d.Message, "expected a key") {
				t.Errorf("valid JSON is refused: %s", d.Message)
			}
		}
		if inserts := 0; result.Valid() {
			for _, s := range result.Statements {
				if s.Kind == "insert" {
					inserts++
				}
			}
			if len(result.Statements) == 0 || inserts > 1 {
				t.Errorf("the job has become %d statements, with %d INSERTs", len(result.Statements), inserts)
			}
		}
		if blank := flinkx.Blank(text); strings.Count(blank, "\n") != strings.Count(text, "\n") {
			t.Errorf("blanking moves lines: %q", blank)
		}
		flinkx.Unmask(flinkx.Mask(text), text)
	})
}
