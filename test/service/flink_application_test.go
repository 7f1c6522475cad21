//go:build services

package service

import (
	"path/filepath"
	"testing"

	"sluice/test/support/testservice"
)

func TestFlinkBundleRunsAsAStandaloneApplication(t *testing.T) {
	dir := t.TempDir()
	bundle := filepath.Join(dir, "job.jar")
	udf := writeFile(t, filepath.Join(dir, "udf.jar"), string(udfJar("v1")))
	sql := "SET 'execution.runtime-mode' = 'batch';" + functions + file("middle", "s STRING", dir+"/middle", "csv") + file("two",
		"s STRING", dir+"/two", "csv") +
		"INSERT INTO middle SELECT tag(s) FROM t WHERE n = 2; INSERT INTO two SELECT tag(s) FROM middle"
	sluice(t, 0, sql, "bundle", "-", "--jar", udf, "-o", bundle)
	testservice.FlinkApplication(t, bundle, "-Dexecution.shutdown-on-application-finish=false")
	eventually(t, func() (bool, any) {
		paths := must(filepath.Glob(dir + "/two/part-*"))
		return len(paths) > 0, paths
	})
	equal(t, linesUnder(dir+"/two"), []string{"\"v1:v1:a bc\"\n"})
}

func TestFlinkApplicationOnYARN(t *testing.T) {
	address := testservice.YARN(t)
	y := newTally(t)
	s := serve(t, brisk[0], "flink: {poll: 500ms, homes: ["+testservice.Install(t, "flink-"+testservice.FlinkVersion())+"]}").withJars()
	config := object{
		"yarn.staging-directory":          "file://" + t.TempDir(),
		"jobmanager.memory.process.size":  "1g",
		"taskmanager.memory.process.size": "1g",
		"env.java.opts.jobmanager":        "-XX:TieredStopAtLevel=1",
		"env.java.opts.taskmanager":       "-XX:TieredStopAtLevel=1",
	}
	for _, key := range []string{"rest.bind-address", "rest.address", "jobmanager.bind-host", "taskmanager.bind-host", "taskmanager.host"} {
		config[key] = "127.0.0.1"
	}
	contains(t, s.expect(201, "POST clusters", object{
		"name":   "main",
		"type":   "yarn",
		"url":    address,
		"config": config,
	}).text, `"healthy":true`)
	job := "jobs/" + s.expect(201, "POST jobs", y.job(sumByCustomer)).ID
	t.Cleanup(func() { // YARN's containers would outlive it.
		eventually(t, func() (bool, any) { n := testservice.RunningOnYARN(t, address); return n == 0, n })
	})
	defer s.call("POST "+job+"/cancel?wait=1m", nil)
	s.await(job, "running")
	y.goesOn()
	equal(t, s.expect(200, "POST "+job+"/stop?wait=2m", nil).State, "stopped")
	y.forget()
	s.expect(200, "POST "+job+"/start", nil)
	contains(t, s.await(job, "running").Report.Restored, "savepoint-")
	y.goesOn()
}
