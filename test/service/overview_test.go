package service

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	tablesapi "sluice/sqlgateway/tables"

	"sluice/sqlgateway/jobs"
)

const endlessTicks = "CREATE TABLE t (n INT, ts AS CAST(CURRENT_TIMESTAMP AS TIMESTAMP(3)), WATERMARK FOR ts AS ts) " +
	"WITH ('connector' = 'datagen', 'rows-per-second' = '100');" +
	"CREATE TABLE b (n BIGINT) WITH ('connector' = 'blackhole'); " +
	"INSERT INTO b SELECT COUNT(*) FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' SECOND) GROUP BY window_start, window_end"

func TestJobsAreCountedAndSampled(t *testing.T) {
	s := serve(t, newStore(t))
	live := s.expect(201, "POST jobs", object{"name": "live", "sql": endlessTicks})
	s.expect(201, "POST jobs", object{"name": "saved one", "sql": endlessTicks, "start": false})
	s.expect(201, "POST jobs", object{"name": "saved two", "sql": endlessTicks, "start": false})
	run := s.await("jobs/"+live.ID, "running").get("run").(string)
	equal(t, s.expect(200, "GET job-counts", nil).get("states"), any(map[string]any{"running": 1.0, "stopped": 2.0}))
	equal(t, s.expect(200, "GET job-counts?name=TWO", nil).get("states"), any(map[string]any{"stopped": 1.0}))
	equal(t, s.expect(200, "GET jobs?embedded=true", nil).names(), []string{"live"})
	eventually(t, func() (bool, any) {
		samples := fmt.Sprint(s.expect(200, "GET runs/"+run+"/details", nil).get("samples"))
		return strings.Contains(samples, "watermark:2"), samples
	})
}

func TestSyncJobsAreListedApart(t *testing.T) {
	s := serve(t)
	s.expect(201, "POST jobs", object{"name": "script", "sql": endlessTicks, "start": false})
	s.expect(201, "POST jobs", object{"name": "copy", "start": false, "sql": `{"job": {"content": [{
		"reader": {"name": "streamreader", "parameter": {"column": [{"name": "n", "type": "id"}]}}, "writer": {"name": "streamwriter",
			"parameter": {}}}]}}`})
	equal(t, s.expect(200, "GET sync-jobs", nil).names(), []string{"copy"})
}

func TestConnectorsDescribeTheirOptions(t *testing.T) {
	var all tablesapi.Connectors
	equal(t, json.Unmarshal([]byte(serve(t).expect(200, "GET connectors", nil).text), &all), nil)
	jdbc := all.Connectors[slices.IndexFunc(all.Connectors, func(c tablesapi.ConnectorSpec) bool { return c.Name == "jdbc" })]
	var required, secret []string
	for _, o := range jdbc.Options {
		if o.Required {
			required = append(required, o.Key)
		} else if o.Secret {
			secret = append(secret, o.Key)
		}
	}
	equal(t, [][]string{jdbc.Roles, required, secret}, [][]string{{"source", "lookup", "sink"}, {"url", "table-name"}, {"password"}})
	equal(t, all.Formats[0].Name, "csv")
}

func TestLineageJoinsJobsWhereTheyShareData(t *testing.T) {
	s := serve(t)
	const topic = "WITH ('connector' = 'kafka', 'topic' = 'paid', 'format' = 'json', 'properties.group.id' = 'g', " +
		"'properties.bootstrap.servers' = "
	orders := s.expect(201, "POST tables",
		object{"ddl": "CREATE TABLE orders (id INT, price INT, paid BOOLEAN) WITH ('connector' = 'jdbc', " +
			"'url' = 'jdbc:mysql://127.0.0.1/shop?password=hunter2', 'table-name' = 'orders')"})
	for _, job := range [][2]string{
		{
			"clean", "CREATE TABLE out1 (id INT, cents INT) " + topic +
				"'127.0.0.1:1,127.0.0.1:2'); INSERT INTO out1 SELECT id, price * 100 FROM orders WHERE paid",
		},
		{
			"sum", "CREATE TABLE in1 (cents INT) " + topic +
				"'127.0.0.1:2, 127.0.0.1:1'); CREATE TABLE b (total BIGINT) WITH ('connector' = 'blackhole'); " +
				"INSERT INTO b SELECT SUM(cents) FROM in1",
		},
		{"count", "CREATE TABLE b (total BIGINT) WITH ('connector' = 'blackhole'); INSERT INTO b SELECT COUNT(*) FROM orders"},
	} {
		s.expect(201, "POST jobs", object{"name": job[0], "sql": job[1], "start": false})
	}
	got := s.expect(200, "GET lineage", nil)
	equal(t, strings.Contains(got.text, "hunter2"), false)
	var graph jobs.LineageGraph
	equal(t, json.Unmarshal([]byte(got.text), &graph), nil)
	names, seen := map[string]string{}, []string{}
	for i, d := range graph.Datasets {
		names[d.ID] = fmt.Sprint(i)
		seen = append(seen, fmt.Sprint(d.Name, " ", d.Location, d.Columns))
	}
	equal(t, seen, []string{
		"orders mysql://127.0.0.1:3306/shop/orders[id price paid]",
		"out1 kafka://127.0.0.1:1,127.0.0.1:2/paid[id cents]", "b [total]", "b [total]",
	})
	equal(t, graph.Datasets[0].Tables, []string{orders.ID})
	seen = nil
	for _, job := range graph.Jobs {
		seen = append(seen, job.Name+": "+names[job.Reads[0]]+" > "+names[job.Writes[0]])
		for _, f := range job.Flows {
			seen = append(seen, names[f.From.Dataset]+"."+f.From.Column+" "+f.Kind+" "+names[f.To.Dataset]+"."+f.To.Column)
		}
	}
	equal(t, seen, []string{
		"clean: 0 > 1", "0.id copied 1.id", "0.price derived 1.cents", "0.paid condition 1.", "sum: 1 > 2",
		"1.cents derived 2.total", "count: 0 > 3",
	})
}

func TestAnUpgradeTakesTheScriptAsItIsShown(t *testing.T) {
	s := serve(t)
	job := s.expect(201, "POST jobs",
		object{"start": false, "sql": "CREATE TABLE m (n INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://127.0.0.1:1/d',\n" +
			"'table-name' = 't', 'username' = 'u', 'password' = 'hunter2'); INSERT INTO m VALUES (1)"})
	shown := s.expect(200, "GET jobs/"+job.ID+"/script", nil).SQL
	s.expect(200, "POST jobs/"+job.ID+"/upgrade", script(strings.Replace(shown, "(1)", "(2)", 1)))
	contains(t, s.expect(200, "GET jobs/"+job.ID+"/script", nil).SQL, "'password' = '******'", "(2)")
	// Only a version that has the secret itself can hand it on.
	s.expect(200, "POST jobs/"+job.ID+"/upgrade", script(strings.Replace(shown, "(1)", "(3)", 1)))
	contains(t, s.expect(400, "POST jobs/"+job.ID+"/upgrade", script(strings.ReplaceAll(shown, " m ", " other "))).text,
		"line 2: the option 'password' holds the mask")
}
