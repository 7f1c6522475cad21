//go:build services

package service

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/test/support/testservice"
)

// production is a topic with a consumer group, and a database, which debug runs are to leave as they are.
type production struct {
	t       *testing.T
	client  *kgo.Client
	in, out string
	db      *testservice.Database
	files   string
	ddl     string
}

func newProduction(t *testing.T, files string) *production {
	broker := testservice.Kafka(t)
	p := &production{
		t:      t,
		client: broker.Client(t),
		in:     broker.NewTopic(t, 2),
		out:    broker.NewTopic(t, 1),
		db:     testservice.MySQL(t).NewDatabase(t),
		files:  files,
	}
	var records []*kgo.Record
	first := time.Now().Add(-time.Hour).Truncate(time.Second)
	for id := range 1200 {
		value := fmt.Appendf(nil,
			`{"id": %d, "customer": %d, "tags": [{"at": "2025-01-01 00:00:00.5"}], "price": %v}`, id, id%2, float64(id)/2)
		records = append(records, &kgo.Record{Topic: p.in, Key: value, Value: value, Timestamp: first.Add(time.Duration(id) * time.Second)})
	}
	equal(t, p.client.ProduceSync(t.Context(), records...).FirstErr(), nil)
	var offsets kadm.Offsets
	offsets.AddOffset(p.in, 0, 3, -1)
	offsets.AddOffset(p.in, 1, 3, -1)
	equal(t, kadm.NewClient(p.client).CommitAllOffsets(t.Context(), p.in, offsets), nil)
	for _, statement := range []string{
		"CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR(20)) CHARSET utf8mb4",
		"INSERT INTO customers VALUES (0, 'zero'), (1, '一')",
		"CREATE TABLE totals (name VARCHAR(20) PRIMARY KEY, n BIGINT) CHARSET utf8mb4",
	} {
		must(p.db.ExecContext(t.Context(), statement))
	}
	topic := "WITH ('connector' = 'kafka', 'format' = 'json', 'properties.bootstrap.servers' = '" + broker.Addr + "', 'topic' = '"
	table := fmt.Sprintf("WITH ('connector' = 'jdbc', 'url' = '%s', 'username' = '%s', 'password' = '%s', 'table-name' = '", p.url(),
		p.db.User, p.db.Password)
	p.ddl = "CREATE TABLE orders (id INT, customer INT, sent TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', pt AS PROCTIME()) " + topic +
		p.in + "', 'properties.group.id' = '" + p.in + "', 'properties.enable.auto.commit' = 'true');\n" +
		"CREATE TABLE copies (id INT) " + topic + p.out + "');\n" +
		"CREATE TABLE customers (id INT, name STRING, PRIMARY KEY (id) NOT ENFORCED) " + table + "customers');\n" +
		"CREATE TABLE totals (name STRING, n BIGINT, PRIMARY KEY (name) NOT ENFORCED) " + table + "totals');\n" + file("archive", "id INT",
		files+"/archive", "csv")
	return p
}

func (p *production) url() string { return "jdbc:mysql://" + p.db.Addr + "/" + p.db.Name }

func (p *production) state() (state []string) {
	admin := kadm.NewClient(p.client)
	ctx := p.t.Context()
	must(admin.ListEndOffsets(ctx, p.in, p.out)).Each(func(o kadm.ListedOffset) {
		state = append(state, fmt.Sprint(o.Topic, o.Partition, " ends at ", o.Offset))
	})
	must(admin.FetchOffsets(ctx, p.in)).Each(func(o kadm.OffsetResponse) {
		state = append(state, fmt.Sprint(o.Topic, o.Partition, " is read to ", o.At))
	})
	for _, table := range []string{"customers", "totals"} {
		var name, sum string
		equal(p.t, p.db.QueryRowContext(ctx, "CHECKSUM TABLE "+table).Scan(&name, &sum), nil)
		state = append(state, name+sum)
	}
	return slices.Sorted(slices.Values(append(state, must(filepath.Glob(p.files+"/archive*"))...)))
}

const toEverySink = `INSERT INTO copies SELECT id FROM orders; INSERT INTO archive SELECT id FROM orders;
	INSERT INTO totals SELECT name, COUNT(*) FROM orders o JOIN customers FOR SYSTEM_TIME AS OF o.pt c ON o.customer = c.id GROUP BY name`

func debugLeavesProductionAlone(t *testing.T, s *server, cluster string) {
	p := newProduction(t, s.files)
	s.execute(p.ddl)
	before := p.state()
	// run gives the rows of all three sinks.
	run := func(mode string, count int, inputs object) string {
		t.Helper()
		session := s.expect(201, "POST debug", object{"sql": toEverySink, "cluster": cluster, "inputs": inputs, "maxRows": 3300})
		contains(t, session.text, `"mode":"`+mode+`"`)
		var r results
		r.readAll(t, s.dial(session.Stream))
		equal(t, []any{r.last.Message, len(r.rows)}, []any{"", 3 * count})
		return strings.Join(r.rows, ",") + ","
	}
	contains(t, run("recent", 1000, object{}), "+I 200,", "+I 1199,", "+U 一 500,")
	run("live", 1100, object{"orders": object{"live": true}})
	orders := s.expect(201, "POST samples", object{"table": "orders", "latest": 4}).ID
	customers := s.expect(201, "POST samples", object{"table": "customers"}).ID
	contains(t, run("sample", 4, object{
		"orders":    object{"sample": orders},
		"customers": object{"sample": customers},
	}), "+I 1196,", "+U zero 2,")

	contains(t, s.expect(422, "POST debug", object{
		"sql":    toEverySink,
		"inputs": object{"orders": object{"twin": true}},
	}).text, "its twin", p.in+"_debug")
	twin := object{
		"table":    "orders",
		"fill":     object{"first": 2},
		"messages": []object{{"value": `{"id": -1, "customer": 7}`}},
		"rows":     []object{{"id": -2, "customer": 7}},
	}
	contains(t, s.expect(200, "POST twins", twin).text, `"added":4`)
	s.expect(200, "POST twins", object{"table": "customers", "fill": object{}, "rows": []object{{"id": 7, "name": "seven"}}})
	contains(t, run("twin", 4, object{"customers": object{"twin": true}}), "+I 0,", "+I -2,", "+I 一 1,", "+U seven 2,")
	equal(t, p.state(), before)
}

func TestDebugLeavesProductionAlone(t *testing.T) { debugLeavesProductionAlone(t, serve(t), "") }

func TestFlinkDebugLeavesProductionAlone(t *testing.T) {
	debugLeavesProductionAlone(t, flinkServer(t), "main")
}

func TestFlinkReadsGivenRows(t *testing.T) { givenRowsAreRead(t, flinkServer(t), "main") }

func TestFlinkSilenceIsExplained(t *testing.T) { aHeldWatermarkIsExplained(t, flinkServer(t), "main") }

func TestTablesComeFromLiveSystems(t *testing.T) {
	s := serve(t)
	p := newProduction(t, s.files)
	login := object{"url": p.url(), "username": p.db.User, "password": p.db.Password}
	tables := s.expect(200, "POST imports", object{"options": login, "save": true})
	equal(t, tables.names(), []string{"customers", "totals"})
	s.expect(200, "PUT tables/"+tables.Items[0].ID, object{"ddl": tables.Items[0].DDL})
	equal(t, sluice(t, 0, "", "table", "check", tables.Items[0].ID, "--server", s.url), "ok\n")
	equal(t, s.debug(script("SELECT * FROM customers")).rows, []string{"+I 0 zero", "+I 1 一"})
	for _, c := range [][3]string{
		{p.db.Password, "guessed", "password"},
		{"'customers'", "'absent'", "absent"},
		{"name STRING, PRIMARY KEY (id)", "lost STRING, PRIMARY KEY (id)", "lost"},
	} {
		contains(t, s.expect(200, "POST connections/test", object{
			"table": "customers",
			"sql":   strings.Replace(p.ddl, c[0], c[1], 1),
		}).text, `"ok":false`, c[2])
	}
	contains(t, s.expect(200, "POST connections/test", object{"table": "copies", "sql": p.ddl}).text, `"ok":true`)
	contains(t, s.expect(200, "POST connections/test", object{
		"table": "copies",
		"sql":   strings.Replace(p.ddl, p.out, "absent", 1),
	}).text, `"ok":false`, "absent")

	topic := object{"topic": p.in, "properties.bootstrap.servers": testservice.Kafka(t).Addr}
	contains(t, s.expect(200, "POST imports", object{"options": topic, "names": []string{"orders"}, "save": true}).text, "`id` BIGINT",
		"`tags` ARRAY", "TIMESTAMP(3)", "`price` DOUBLE")
	equal(t, s.debug(script("SELECT id, tags[1].`at`, price FROM orders WHERE id = 1199")).rows,
		[]string{"+I 1199 2025-01-01 00:00:00.500 599.5"})

	first := s.expect(201, "POST samples", object{"table": "orders", "sql": p.ddl, "first": 1})
	from := must(time.Parse("2006-01-02 15:04:05Z", first.get("rows").([]any)[0].(map[string]any)["sent"].(string))).Add(10 * time.Second)
	id := sluice(t, 0, "", "table", "sample", "orders", "--server", s.url, "--from", from.Format(time.RFC3339), "--to",
		from.Add(2*time.Second).Format(time.RFC3339))
	contains(t, sluice(t, 0, "SELECT SUM(id) FROM orders", "debug", "-", "--server", s.url, "--input",
		"orders=sample:"+strings.TrimSpace(id)), "reads 2 rows", " 21 ")
	s.expect(204, "DELETE samples/"+first.ID, nil)
	equal(t, len(s.expect(200, "GET samples", nil).Items), 1)
}

func TestCopiesOfMySQLAreFaithfulAndApart(t *testing.T) {
	s := serve(t)
	db := testservice.MySQL(t).NewDatabase(t)
	for _, statement := range []string{
		"CREATE TABLE a (id INT PRIMARY KEY, f FLOAT, y YEAR) ENGINE = MyISAM",
		"INSERT INTO a VALUES (1, 16777216, 0), (2, 1.2345678, 2020), (3, 0, 2021)",
		"CREATE TABLE merged (id INT PRIMARY KEY, f FLOAT, y YEAR) ENGINE = MERGE UNION = (a) INSERT_METHOD = LAST",
		"CREATE VIEW a_debug AS SELECT * FROM a",
	} {
		must(db.ExecContext(t.Context(), statement))
	}
	s.expect(200, "POST imports", object{"options": object{
		"url":      "jdbc:mysql://" + db.Addr + "/" + db.Name,
		"username": db.User,
		"password": db.Password,
	}, "save": true})
	contains(t, s.expect(422, "POST twins", object{"table": "a", "rows": []object{{"id": 9}}}).text, "no plain InnoDB table")
	s.expect(200, "POST twins", object{"table": "merged", "fill": object{}, "rows": []object{{"id": 9}}})
	var own, same int
	equal(t, db.QueryRowContext(t.Context(), "SELECT (SELECT COUNT(*) FROM a), COUNT(*) FROM a JOIN merged_debug USING (id, f, y)").
		Scan(&own, &same), nil)
	equal(t, []int{own, same}, []int{3, 3})
	latest := object{"a": object{"sample": s.expect(201, "POST samples", object{"table": "a", "latest": 2}).ID}}
	equal(t, s.debug(object{"sql": "SELECT id, y FROM a", "inputs": latest}).rows, []string{"+I 2 2020-01-01", "+I 3 2021-01-01"})
}

func TestTwinsCanLieOnOtherServers(t *testing.T) {
	brokers := must(kfake.NewCluster(kfake.NumBrokers(1)))
	apart := testservice.MySQL(t).NewDatabase(t)
	defer brokers.Close()
	s := serve(t, fmt.Sprintf("debug: {kafka: '%s', mysql: 'jdbc:mysql://%s/%s?user=%s&password=%s'}", brokers.ListenAddrs()[0],
		apart.Addr, apart.Name, apart.User, apart.Password))
	p := newProduction(t, s.files)
	s.execute(p.ddl)
	s.expect(200, "POST twins", object{"table": "orders", "fill": object{"latest": 1}})
	s.expect(200, "POST twins", object{"table": "customers", "fill": object{}})
	must(apart.ExecContext(t.Context(), "UPDATE customers_debug SET name = 'apart'"))
	const named = "SELECT o.id, name FROM orders o JOIN customers FOR SYSTEM_TIME AS OF o.pt c ON o.customer = c.id"
	equal(t, s.debug(object{"sql": named, "inputs": object{"customers": object{"twin": true}}}).rows, []string{"+I 1199 apart"})
	equal(t, must(kadm.NewClient(p.client).ListTopics(t.Context())).Has(p.in+"_debug"), false)
}
