package service

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"

	"sluice/control/secrets"
)

// storeAt gives the setting for a store as an earlier release has left it.
func storeAt(t *testing.T, version int64) string {
	setting, db, dialect, folder := emptyStore(t)
	provider := must(goose.NewProvider(dialect, db, os.DirFS("../../migrations/"+folder), goose.WithTableName("schema_versions")))
	must(provider.UpTo(t.Context(), version))
	rows := string(must(os.ReadFile(fmt.Sprintf("../../testdata/stores/%d.sql", version))))
	peer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Cleanup(peer.Close)
	rows = strings.ReplaceAll(rows, "http://peer.invalid", peer.URL) // Clusters and webhooks.
	if dialect == goose.DialectMySQL {
		rows = "SET sql_mode = 'NO_BACKSLASH_ESCAPES';" + rows
	}
	must(db.Exec(rows))
	return setting
}

func TestStoreOfSchema2OpensWhole(t *testing.T) {
	s := serve(t, storeAt(t, 2))
	jobs := s.expect(200, "GET jobs", nil)
	equal(t, jobs.names(), []string{"pending", "running", "finished"})
	for i, want := range []string{`"printed":["+I[43]"]`, `"state":"failed"`, `"printed":["+I[42]"]`} {
		contains(t, s.expect(200, "GET jobs/"+jobs.Items[i].ID+"?wait=1m", nil).text, want)
	}
	first := object{
		"name":        "finished",
		"parallelism": 1,
		"sql":         "CREATE TABLE p (n INT) WITH ('connector' = 'print'); INSERT INTO p SELECT n FROM answer",
	}
	equal(t, s.expect(201, "POST jobs", first, "Idempotency-Key", "first").ID, jobs.Items[2].ID)
	equal(t, s.debug(script("SELECT * FROM answer")).rows, []string{"+I 42"})
}

// quickLease lets a server take over soon from one that was killed.
const quickLease = "jobs: {poll: 100ms, lease: 1s}"

// jobsByName gives the route of each job.
func (s *server) jobsByName() map[string]string {
	routes := map[string]string{}
	for _, job := range s.expect(200, "GET jobs", nil).Items {
		routes[job.Name] = "jobs/" + job.ID
	}
	return routes
}

// holdsFixture checks a server for all that scripts/store_fixture.py has put into its store.
func (s *server) holdsFixture() {
	t := s.t
	jobs := s.jobsByName()
	t.Helper()
	for name, want := range map[string]string{
		"finished":  `"printed":["+I[42]"]`,
		"nightly":   `"printed":["+I[44]"]`,
		"stopped":   `"state":"stopped"`,
		"abandoned": `"state":"cancelled"`,
		"running":   `"state":"failed"`,
	} {
		contains(t, s.expect(200, "GET "+jobs[name]+"?wait=1m", nil).text, want)
	}
	first := object{
		"name": "finished",
		"sql":  "CREATE TABLE p (n INT) WITH ('connector' = 'print'); INSERT INTO p SELECT n + 0 FROM answer",
	}
	equal(t, "jobs/"+s.expect(201, "POST jobs", first, "Idempotency-Key", "finished").ID, jobs["finished"])
	runs := s.expect(200, "GET "+jobs["nightly"]+"/runs", nil).Items
	equal(t, s.expect(201, "POST "+jobs["nightly"]+"/runs", object{"variables": object{"plus": "2"}}, "Idempotency-Key", "second").ID,
		runs[0].ID)
	contains(t, s.expect(200, "GET runs/"+runs[0].ID+"/details", nil).text, `"rowsWritten":1`)
	contains(t, s.expect(200, "GET "+jobs["finished"]+"/events", nil).text, `"type":"finished"`)
	contains(t, s.expect(200, "GET "+jobs["stopped"]+"/savepoints", nil).text, `"kind":"stop"`, "savepoint-")
	equal(t, s.expect(200, "GET clusters", nil).names(), []string{"main"})
	equal(t, len(s.expect(200, "GET webhooks/"+s.expect(200, "GET webhooks", nil).Items[0].ID+"/deliveries", nil).Items), 3)
	contains(t, s.expect(200, "GET samples/"+s.expect(200, "GET samples", nil).Items[0].ID, nil).text, "io_block_read_cost")
	contains(t, s.expect(200, "POST validate", script("SELECT tag('x') AS t FROM answer")).text, `"valid":true`, `"type":"STRING`)
	equal(t, s.debug(script("SELECT * FROM answer")).rows, []string{"+I 42"})

	// A stored plan still runs, and a stored script can still be planned.
	contains(t, s.expect(200, "POST "+jobs["finished"]+"/start?wait=1m", object{"empty": true}).text, `"printed":["+I[42]"]`)
	contains(t, s.expect(201, "POST "+jobs["nightly"]+"/runs?wait=1m", object{"variables": object{"plus": "3"}}).text,
		`"printed":["+I[45]"]`)
}

// opensSecret has a server decrypt its one secret, by moving it to a new key.
func (s *server) opensSecret(keys string) {
	s.t.Helper()
	added := must(secrets.AddKey(keys))
	contains(s.t, s.expect(200, "POST keys/rotate", nil).text, `"id":"`+added.ID+`","secrets":1`)
}

// fixtures lists the schemas of the fixtures that have a row in every table, the oldest first.
func fixtures() (versions []int64) {
	for _, entry := range must(os.ReadDir("../../testdata/stores")) {
		if version := must(strconv.ParseInt(strings.TrimSuffix(entry.Name(), ".sql"), 10, 64)); version >= 6 {
			versions = append(versions, version)
		}
	}
	slices.Sort(versions)
	return versions
}

func TestReleasedStoresOpenWhole(t *testing.T) {
	equal(t, fixtures()[0], 6)
	for _, version := range fixtures() {
		t.Run(fmt.Sprint(version), func(t *testing.T) {
			keys := writeFile(t, filepath.Join(t.TempDir(), "keys"),
				base64.StdEncoding.EncodeToString([]byte("the key of the stores' fixtures.")))
			s := serve(t, storeAt(t, version), quickLease, "secrets: {keys: "+keys+"}")
			s.holdsFixture()
			if version > 6 {
				s.opensSecret(keys)
				saved := "GET scripts/" + s.expect(200, "GET scripts", nil).Items[0].ID
				contains(t, s.expect(200, saved, nil).text, "reports/answer", "SELECT n FROM answer")
				equal(t, len(s.expect(200, saved+"/versions", nil).Items), 2)
				equal(t, s.debug(script("SELECT '${region}'")).rows, []string{"+I north"})
				equal(t, s.expect(200, "GET quotas", nil).get("limits", "jobs"), any(100.0))
				s.expect(204, "POST login", object{"user": "nightly", "password": "the fixture's password"}, "Origin", s.url)
			}
		})
	}
}
