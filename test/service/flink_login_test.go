//go:build services

package service

import (
	"testing"

	"sluice/test/support/testservice"
)

// The cluster has no login, and still posts its rows back.
func TestFlinkDebugsBehindALogin(t *testing.T) {
	admin := shared(t, brisk...)
	red := admin.in("red")
	red.expect(201, "POST clusters", object{"name": "main", "url": testservice.Flink(t).URL})
	red.expect(201, "POST jars/udf.jar", udfJar("v1"))
	red.expect(200, "POST execute", script("CREATE FUNCTION product AS 'demo.Product'"))
	ann := admin.member("ann", "red", "developer", false)
	r := ann.follow(ann.expect(201, "POST debug", object{
		"sql":     "SELECT product(n) FROM (VALUES (2), (3)) AS t (n)",
		"cluster": "main",
	}).Stream)
	equal(t, r.last.Type+r.last.Message, "done")
	equal(t, finalTable(r.rows), []string{"6"})
}
