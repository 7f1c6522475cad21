package service

import (
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
)

// awkward needs escaping in SQL, in a URL and in JAAS.
const awkward = `planted-p'a"s\s &w%rd;`

// escapedAwkward is how it is typed into a JAAS configuration in SQL.
const escapedAwkward = `planted-p''a\"s\\s &w%rd;`

const namedLogin = `properties.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username="ann" ` +
	`password="${secret:broker}";`

// lockedTopic is a table with one row, on a broker that wants the awkward password.
func lockedTopic(t *testing.T) (k *topics, table string) {
	k = inProcessTopics(t, kfake.EnableSASL(), kfake.Superuser("PLAIN", "ann", awkward), kfake.SeedTopics(1, "in"))
	table = k.table("src", "s STRING", "topic=in", "format=raw", fromEarliest, untilLatest,
		"properties.security.protocol=SASL_PLAINTEXT", "properties.sasl.mechanism=PLAIN", namedLogin)
	t.Setenv("SLUICE_SECRET_BROKER", "")
	contains(t, sluice(t, 1, table+"INSERT INTO src VALUES ('a')", "run", "-"), "set SLUICE_SECRET_BROKER")
	sluice(t, 0, table+discardAll, "validate", "-")
	t.Setenv("SLUICE_SECRET_BROKER", awkward)
	sluice(t, 0, table+"INSERT INTO src VALUES ('a')", "run", "-")
	return k, table
}

// stranger is a port that counts who connects to it.
func stranger(t *testing.T) (address string, visits *atomic.Int32) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	visits = new(atomic.Int32)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			visits.Add(1)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String(), visits
}

func (s *server) command(status int, stdin string, args ...string) string {
	s.t.Helper()
	return sluice(s.t, status, stdin, append(args, "--server", s.url)...)
}

func (s *server) connectionProblem(sql, table string) string {
	s.t.Helper()
	problem, _ := s.expect(200, "POST connections/test", object{"sql": sql, "table": table}).get("problem").(string)
	return problem
}

func TestANamedSecretLogsInAndIsStoredNowhereInClear(t *testing.T) {
	data := t.TempDir()
	s := serve(t, "data: "+data)
	k, table := lockedTopic(t)
	s.execute(table)
	contains(t, s.expect(422, "POST jobs", script(discardAll)).text, "missing_secret", `there is no secret \"broker\"`)
	equal(t, s.command(0, "planted-wrong\n", "secret", "set", "broker"), "${secret:broker}\n")
	failed := s.runJob(discardAll)
	contains(t, failed.Error, k.addr, "the password")

	s.command(0, awkward+"\r\n", "secret", "set", "broker", "--host", k.addr, "--description", "Ann's login")
	contains(t, s.command(0, "", "secret", "list"), "broker", k.addr, "Ann's login")
	s.expect(200, "POST jobs/"+failed.ID+"/start", object{"empty": true}) // The stored version takes the new value.
	equal(t, s.expect(200, "GET jobs/"+failed.ID+"?wait=2m", nil).Report.RowsRead, 1)
	equal(t, s.debug(script("SELECT s FROM src")).rows, []string{"+I a"})
	equal(t, s.connectionProblem("", "src"), "")
	equal(t, s.expect(201, "POST samples", object{"table": "src"}).get("count"), any(1.0))
	s.expect(200, "POST twins", object{"table": "src", "fill": object{"first": 1}})
	contains(t, s.execute("SHOW CREATE TABLE src; EXPLAIN SELECT * FROM src").text, `password=\"${secret:broker}\"`)
	s.expect(200, "GET jobs/"+failed.ID+"/versions", nil)
	contains(t, s.expect(200, "GET audit", nil).text, "setSecret", "hosts=["+k.addr+"]")

	s.stop()
	files := 0
	equal(t, filepath.WalkDir(data, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files++
			equal(t, planted.FindString(string(must(os.ReadFile(path)))), "")
		}
		return err
	}), nil)
	equal(t, files >= 2, true)
	equal(t, must(os.Stat(filepath.Join(data, "secrets.key"))).Mode().Perm(), 0o600)
}

func TestABoundSecretGoesNowhereElse(t *testing.T) {
	s := serve(t)
	k, table := lockedTopic(t)
	elsewhere, visits := stranger(t)
	s.expect(200, "PUT secrets/broker", object{"value": awkward, "hosts": []string{k.addr, "spare.example"}})
	s.execute(table)
	redirect := "('properties.bootstrap.servers' = '" + elsewhere + "')"
	mysql := "CREATE TABLE m (s STRING)" + withClause("connector=jdbc",
		"url=jdbc:mysql://"+elsewhere+"/d?user=u&password=${secret:broker}", "table-name=t")
	const bound = `may not be reached: the secret "broker" is bound to other hosts`
	for _, sql := range []string{
		discardAll + " /*+ OPTIONS" + redirect + " */",
		"ALTER TABLE src SET " + redirect + ";" + discardAll,
		"CREATE TABLE copy WITH " + redirect + " LIKE src;" + strings.Replace(discardAll, "FROM src", "FROM copy", 1),
		mysql + "INSERT INTO m VALUES ('a')",
	} {
		contains(t, s.runJob(sql).Error, bound)
	}
	contains(t, s.connectionProblem(mysql, "m"), bound)
	contains(t, s.expect(400, "POST imports", object{"options": object{
		"url":      "jdbc:mysql://" + elsewhere + "/d",
		"username": "u",
		"password": "${secret:broker}",
	}}).get("detail").(string), bound)
	for _, wider := range [][]string{nil, {k.addr, elsewhere}} {
		contains(t, s.expect(400, "PUT secrets/broker", object{"hosts": wider}).text, "give its value again")
	}
	s.expect(200, "PUT secrets/broker", object{"hosts": []string{k.addr}})
	equal(t, s.connectionProblem("", "src"), "")
	equal(t, visits.Load(), 0)

	s.expect(200, "PUT secrets/broker", object{"value": awkward})
	s.connectionProblem(mysql, "m")
	equal(t, visits.Load() > 0, true)
}

func TestNoQueryReadsASecret(t *testing.T) {
	s := serve(t)
	s.expect(200, "PUT secrets/x", object{"value": awkward})
	session := s.expect(201, "POST debug", object{"sql": "SELECT '${secret:x}', '${v}'", "variables": object{"v": "${secret:x}"}})
	contains(t, session.text, "this is only text")
	var r results
	r.readAll(t, s.dial(session.Stream))
	equal(t, r.rows, []string{"+I ${secret:x} ${secret:x}"})
	for _, option := range []string{
		"path=${secret:x}", "csv.null-literal=password=${secret:x}", "print-identifier=a://u:${secret:x}@h",
		"fields.password.start=${secret:x}", "username=${secret:x}",
		"url=${secret:x}", "url=jdbc:mysql://h/password=${secret:x}",
		"url=jdbc:mysql://h/d?user=password=${secret:x}", "url=jdbc:mysql://${secret:x}.example/d",
		`properties.sasl.jaas.config=M required username="${secret:x}" password="p";`,
		`properties.sasl.jaas.config=M required a=b" password="${secret:x}";`,
		"properties.sasl.oauthbearer.token.endpoint.url=${secret:x}", "password=${secret:a b}",
	} {
		contains(t, s.expect(422, "POST execute", script("CREATE TABLE t (s STRING)"+withClause(option))).text, "misplaced_secret")
	}
	for _, sql := range []string{"SET 's3.secret-key' = '${secret:x}'", endless + " /*+ OPTIONS('password' = '${secret:x}') */"} {
		contains(t, s.expect(200, "POST validate", script(sql)).text, `"valid":false`, "misplaced_secret")
	}
	s.expect(400, "POST validate", object{"sql": "SELECT 1", "config": object{"pipeline.name": "${secret:x}"}})
	contains(t, s.expect(400, "POST imports", object{
		"options": object{"url": "jdbc:mysql://127.0.0.1:1/${secret:x}"},
	}).text, "can only be a password")
}

func TestStoreRotatesKeysAcrossServers(t *testing.T) {
	store := newStore(t)
	dir := t.TempDir()
	first := filepath.Join(dir, "first.key")
	second := filepath.Join(dir, "second.key")
	a := serve(t, store, "secrets: {keys: "+first+"}")
	b := serve(t, store, "secrets: {keys: "+second+"}")
	_, table := lockedTopic(t)
	a.execute(table)
	old := a.expect(200, "PUT secrets/broker", object{"value": awkward}).get("key").(string)
	contains(t, b.connectionProblem("", "src"), "lacks the key "+old)
	contains(t, b.expect(409, "PUT secrets/other", object{"value": "planted-other"}).text, "lacks the key "+old)
	contains(t, b.expect(200, "GET keys", nil).text, `"present":false`)
	writeFile(t, second, "\ufeff\r\n"+strings.ReplaceAll(string(must(os.ReadFile(first))), "\n", "\r\n"))
	equal(t, b.connectionProblem("", "src"), "")

	// A new key is not used before the rotation, since the other server may lack it.
	fresh := strings.TrimSpace(sluice(t, 0, "", "key", "add", first))
	equal(t, a.expect(200, "PUT secrets/other", object{"value": "planted-other"}).get("key"), any(old))
	lines := strings.Split(string(must(os.ReadFile(first))), "\n")
	writeFile(t, second, strings.Join(lines, "\n"))
	contains(t, b.command(0, "", "key", "rotate"), old, fresh)
	equal(t, strings.TrimSpace(a.expect(200, "GET keys", nil).text),
		fmt.Sprintf(`{"items":[{"id":%q,"secrets":0,"present":true},{"id":%q,"secrets":2,"present":true}]}`, old, fresh))
	writeFile(t, first, lines[1])
	equal(t, a.connectionProblem("", "src"), "")
	writeFile(t, first, "planted-no-key")
	contains(t, a.connectionProblem("", "src"), "line 1: a key is 32 bytes")
	t.Setenv("SLUICE_SECRETS_KEYS", second)
	contains(t, sluice(t, 1, "", "serve", "--listen", "127.0.0.1:0", "--data", t.TempDir(), "--files", dir), "move it out")
}

func TestStoreKeepsASecretThatALiveJobUses(t *testing.T) {
	s := serve(t, newStore(t))
	_, table := lockedTopic(t)
	s.expect(400, "PUT secrets/broker", object{})
	s.expect(400, "PUT secrets/a:b", object{"value": awkward})
	s.expect(400, "PUT secrets/broker", object{"value": "******"})
	s.expect(413, "PUT secrets/broker", object{"value": strings.Repeat("x", 64<<10+1)})
	contains(t, s.expect(400, "PUT secrets/broker", object{
		"value": awkward,
		"hosts": []string{"mysql://u:planted-1@h"},
	}).text, "host number 1")
	s.expect(200, "PUT secrets/broker", object{"value": awkward})
	job := s.startEmbedded(strings.Replace(table, "latest-offset", "unbounded", 1) + discardAll)
	contains(t, s.command(1, "", "secret", "delete", "broker"), "uses the secret")
	s.expect(200, "POST "+job+"/upgrade", object{"sql": endless, "start": false}) // The run of the old version goes on.
	contains(t, s.command(1, "", "secret", "delete", "broker"), "uses the secret")
	s.expect(200, "POST "+job+"/cancel", nil)
	s.await(job, "cancelled")
	s.command(0, "", "secret", "delete", "broker")
	s.expect(404, "DELETE secrets/broker", nil)
}

func TestStoreVariablesExpandEverywhereAndAJobKeepsItsOwn(t *testing.T) {
	s := serve(t, newStore(t))
	s.command(0, "", "variable", "set", "three", "'connector' = 'datagen', 'number-of-rows' = '3'")
	s.expect(200, "PUT variables/label", object{"value": "shared"})
	const tables = "CREATE TABLE src (s STRING) WITH (${three});"
	const count = tables + "SELECT DISTINCT '${label}' FROM src"
	equal(t, s.debug(script(count)).rows, []string{"+I shared"})
	equal(t, s.debug(object{"sql": count, "variables": object{"label": "own"}}).rows, []string{"+I own"})
	contains(t, s.expect(200, "POST lineage", script(tables+discardAll)).text, "src")
	contains(t, s.expect(200, "POST tests", script(count)).text, "label: shared")
	job := "jobs/" + s.expect(201, "POST jobs", object{
		"sql":       tables + discardAll + " WHERE s <> '${day}'",
		"variables": object{"day": "1"},
		"start":     false,
	}).ID
	rowsOfARun := func() int {
		return s.expect(200, "GET runs/"+s.expect(201, "POST "+job+"/runs", object{"variables": object{"day": "2"}}).ID+"?wait=2m",
			nil).Report.RowsRead
	}
	s.expect(200, "PUT variables/three", object{"value": "'connector' = 'datagen', 'number-of-rows' = '5'"})
	equal(t, rowsOfARun(), 3)
	s.expect(200, "POST "+job+"/upgrade", object{"start": false})
	equal(t, rowsOfARun(), 5)

	for name, value := range map[string]string{
		"db_password": "planted-1",
		"db":          "'url' = 'x', 'password' = 'planted-2'",
		"url":         "jdbc:mysql://u:planted-3@h/d",
	} {
		contains(t, s.expect(400, "PUT variables/"+name, object{"value": value}).text, "store it as a secret")
	}
	for name, value := range map[string]string{
		"db_password": "${secret:db}",
		"db":          "'url' = 'x', 'password' = '${secret:db}'",
		"token_count": "3",
	} {
		s.expect(200, "PUT variables/"+name, object{"value": value})
	}
	s.command(0, "", "variable", "delete", "label")
	equal(t, s.expect(200, "GET variables", nil).names(), []string{"db", "db_password", "three", "token_count"})
	contains(t, s.expect(422, "POST debug", script(count)).text, "missing_variable")
}

func TestExecutingAMaskedDefinitionKeepsItsPassword(t *testing.T) {
	s := serve(t)
	_, table := lockedTopic(t)
	s.execute(strings.Replace(table, "${secret:broker}", escapedAwkward, 1))
	shown := s.execute("SHOW CREATE TABLE src").Results[0].Rows[0][0]
	contains(t, shown, "******")
	s.execute("DROP TABLE src;" + shown)
	s.execute("ALTER TABLE src SET ('properties.sasl.jaas.config' = '******')")
	equal(t, s.connectionProblem("", "src"), "")
	contains(t, s.expect(400, "POST execute", script(strings.Replace(shown, "`src`", "`other`", 1))).text, "holds the mask")
}

func TestStoreLimitsTheHostsOfConnectorsAndWebhooks(t *testing.T) {
	s := serve(t, newStore(t))
	elsewhere, visits := stranger(t)
	brokers := must(kfake.NewCluster(kfake.NumBrokers(2), kfake.SeedTopics(1, "in")))
	t.Cleanup(brokers.Close)
	equal(t, brokers.MoveTopicPartition("in", 0, 1), nil)
	seed := brokers.ListenAddrs()[0]
	leader := brokers.ListenAddrs()[1]
	topic := (&topics{addr: seed}).table("src", "s STRING", "topic=in", "format=raw", fromEarliest, untilLatest)
	mysql := func(address string) string {
		return s.connectionProblem("CREATE TABLE m (s STRING)"+withClause("connector=jdbc", "url=jdbc:mysql://"+address+"/d",
			"table-name=t"), "m")
	}
	redirecting := httptest.NewServer(http.RedirectHandler("http://"+elsewhere, http.StatusTemporaryRedirect))
	t.Cleanup(redirecting.Close)
	deliver := func(address string) string {
		hook := s.expect(201, "POST webhooks", object{"name": "n", "url": address, "format": "slack"})
		return s.expect(200, "POST webhooks/"+hook.ID+"/test", nil).Error
	}
	const refused = " may not be reached: it is not among the workspace's allowed hosts"
	byName := strings.Replace(elsewhere, "127.0.0.1", "localhost", 1)

	contains(t, s.command(0, "", "hosts", "limit", seed+","+redirecting.Listener.Addr().String()), "workspace: "+seed)
	contains(t, mysql(elsewhere), elsewhere+refused)
	contains(t, mysql(byName), byName+refused)
	contains(t, deliver("http://"+elsewhere+"/planted-token"), elsewhere+refused)
	contains(t, deliver(redirecting.URL), "answered 307")
	contains(t, s.runJob(topic+discardAll).Error, leader+refused)
	contains(t, s.runJob(topic+"INSERT INTO src VALUES ('a')").Error, leader+refused)
	s.expect(200, "PUT allowed-hosts", object{"limited": true, "hosts": []string{}})
	contains(t, mysql(elsewhere), refused)
	equal(t, visits.Load(), 0)

	// A name passes by the address that it leads to.
	s.command(0, "", "hosts", "limit", "127.0.0.0/8")
	equal(t, s.runJob(topic+discardAll).State, "finished")
	contains(t, mysql(byName), "does not answer")
	equal(t, visits.Load() > 0, true)
	contains(t, s.command(1, "", "hosts", "limit", "10.0.0.0/33"), "host number 1")
	contains(t, s.command(0, "", "hosts", "unlimit"), "workspace: any host")

	s = serve(t, "allowed_hosts: ['"+seed+"']")
	s.expect(200, "PUT allowed-hosts", object{"limited": true, "hosts": []string{elsewhere}})
	contains(t, mysql(elsewhere), "the setting allowed_hosts")
}

func TestTheGatewayResolvesSecretsAndKeepsMaskedPasswords(t *testing.T) {
	s := serve(t)
	_, table := lockedTopic(t)
	s.expect(200, "PUT secrets/broker", object{"value": awkward})
	s.expect(200, "PUT variables/name", object{"value": "src"})
	client := s.openSession(object{})
	client.ok(table, strings.NewReplacer("TABLE src", "TABLE typed", "${secret:broker}", escapedAwkward).Replace(table))
	equal(t, client.rows("SELECT s FROM ${name}"), `INSERT ["a"]`)
	contains(t, client.rows("SHOW CREATE TABLE typed"), "******")
	client.rows("EXPLAIN SELECT s FROM typed")
	client.rows("ALTER TABLE typed SET ('properties.sasl.jaas.config' = '******')")
	equal(t, client.rows("SELECT s FROM typed"), `INSERT ["a"]`)
	s.expect(200, "GET audit", nil)
}

func TestAWorkspaceHasItsOwnSecretsVariablesAndHosts(t *testing.T) {
	s := serve(t)
	_, table := lockedTopic(t)
	s.expect(200, "PUT secrets/broker", object{"value": awkward})
	s.expect(200, "PUT variables/name", object{"value": "src"})
	s.expect(201, "POST workspaces", object{"name": "other"})
	other := []string{"Sluice-Workspace", "other"}
	equal(t, s.expect(200, "GET secrets", nil, other...).names(), nil)
	contains(t, s.expect(422, "POST jobs", script(table+discardAll), other...).text, "missing_secret")
	contains(t, s.expect(422, "POST debug", script("SELECT '${name}'"), other...).text, "missing_variable")
	contains(t, s.expect(200, "POST connections/test", object{"sql": table, "table": "src"}, other...).text, "there is no secret")
	s.expect(200, "PUT secrets/broker", object{"value": awkward}, other...)
	s.expect(200, "PUT allowed-hosts", object{"limited": true, "hosts": []string{}}, other...)
	contains(t, s.expect(201, "POST jobs?wait=2m", script(table+discardAll), other...).Error, "may not be reached")
	equal(t, s.runJob(table+discardAll).State, "finished")
}

func TestAVariableThatIsAPasswordIsShownByItsNameAlone(t *testing.T) {
	s := serve(t)
	sql := "CREATE TABLE a (n INT)" + withClause("connector=jdbc",
		"url=jdbc:mysql://127.0.0.1:1/d?password=${p}", "password=${q}") + endless
	job := "jobs/" + s.expect(201, "POST jobs", object{
		"sql":       sql,
		"start":     false,
		"variables": object{"p": "a&planted-1", "q": "planted-2"},
	}).ID
	equal(t, s.expect(200, "GET "+job+"/script", nil).SQL, sql)
	contains(t, s.expect(200, "GET "+job+"/versions", nil).text, `"p":"******","q":"******"`)
}
