package service

import (
	"strings"
	"testing"
)

func TestAMaskInAHintKeepsItsPassword(t *testing.T) {
	s := serve(t)
	_, table := lockedTopic(t)
	key, login, _ := strings.Cut(strings.Replace(namedLogin, "${secret:broker}", escapedAwkward, 1), "=")
	s.execute(strings.Replace(table, "${secret:broker}", "planted-wrongly",
		1) + "CREATE VIEW v AS SELECT s FROM src /*+ OPTIONS('" + key + "' = '" + login + "') */")
	shown := s.execute("SHOW CREATE VIEW v").Results[0].Rows[0][0]
	contains(t, shown, "******")
	s.execute("DROP VIEW v;" + shown)
	equal(t, s.runJob(strings.Replace(discardAll, "FROM src", "FROM v", 1)).Report.RowsRead, 1)
	contains(t, s.expect(400, "POST execute", script(strings.Replace(shown, "`v`", "`other`", 1))).text, "holds the mask")
	hinted := strings.Replace(discardAll, "FROM src", "FROM src /*+ OPTIONS('"+key+"' = '******') */", 1)
	contains(t, s.expect(422, "POST jobs", script(hinted)).text, "holds the mask")
}

func TestAJobKeepsTheVariablesThatAreSentBackMasked(t *testing.T) {
	s := serve(t)
	_, table := lockedTopic(t)
	sql := strings.Replace(table, "${secret:broker}", "${p}", 1) + discardAll
	job := "jobs/" + s.expect(201, "POST jobs", object{
		"sql":       sql,
		"start":     false,
		"variables": object{"p": strings.Replace(escapedAwkward, "''", "'", 1)},
	}).ID
	masked := object{"variables": object{"p": "******"}}
	s.expect(200, "POST "+job+"/upgrade", masked)
	equal(t, s.expect(201, "POST "+job+"/runs?wait=2m", masked).Report.RowsRead, 1)
	contains(t, s.expect(400, "POST "+job+"/upgrade", object{"config": object{"s3.secret-key": "******"}}).text, "holds the mask")
}

func TestAClusterThatIsSentBackMaskedKeepsItsPasswords(t *testing.T) {
	admin := shared(t)
	cluster := newListener(t)
	address := strings.Replace(cluster.URL, "//", "//u:planted-1@", 1)
	made := admin.in("red").expect(201, "POST clusters", object{
		"name":   "c",
		"url":    address,
		"config": object{"s3.secret-key": "planted-2"},
	})
	cluster.last.Store(nil)

	// Without the jars right, since the setting does not change.
	ann := admin.member("ann", "red", "admin", false)
	ann.expect(200, "PATCH clusters/c", object{"urls": made.get("urls"), "config": made.get("config")})
	_, password, _ := cluster.last.Load().BasicAuth()
	equal(t, password, "planted-1")
	ann.expect(400, "PATCH clusters/c", object{"url": made.get("urls").([]any)[0].(string) + "/elsewhere"})
	contains(t, ann.expect(400, "PATCH clusters/c", object{"config": object{"state.password": "******"}}).text, "holds the mask")
}
