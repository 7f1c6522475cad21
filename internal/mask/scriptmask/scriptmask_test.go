package scriptmask_test

import (
	"testing"

	"sluice/internal/mask/scriptmask"
)

func TestMaskScript(t *testing.T) {
	for sql, want := range map[string]string{
		"WITH ('password' = 'abc', 'user' = 'u')":       "WITH ('password' = '******', 'user' = 'u')",
		"WITH ('password' = 'a'\n'bc')":                 "WITH ('password' = '******')",
		"SET s3.secret-key=abc/d;SET a.b=c":             "SET s3.secret-key='******';SET a.b=c",
		"-- 'password'='abc',\n/* -- 'password'='d' */": "-- 'password'='******',\n/* -- 'password'='******' */",
		"WITH ('uri' = 'mongodb://u:a/b+c@h/d')":        "WITH ('uri' = 'mongodb://u:******@h/d')",
		"WITH ('url' = 'http://h:80/a@b?c=d@e')":        "WITH ('url' = 'http://h:80/a@b?c=d@e')",
		"SELECT 1 WHERE password = 'abc'":               "SELECT 1 WHERE password = 'abc'",
	} {
		if got := scriptmask.Mask(sql); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
