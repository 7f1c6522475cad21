package testservice

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"testing"
)

// YARN starts a mini cluster for one test, and gives its web address. It sets the environment in which
// Flink's command finds it.
func YARN(t testing.TB) string {
	t.Helper()
	java := must(t, func() (string, error) { return exec.LookPath("java") })
	t.Setenv("JAVA_HOME", filepath.Dir(filepath.Dir(must(t, func() (string, error) { return filepath.EvalSymlinks(java) }))))
	t.Setenv("HADOOP_CLASSPATH", Install(t, "hadoop")+"/*")
	return private(t, "yarn", func(s *site) (string, error) {
		ports, err := FreePorts(6)
		if err != nil {
			return "", err
		}
		t.Setenv("HADOOP_CONF_DIR", s.dir)
		t.Setenv("FLINK_LOG_DIR", s.dir)
		address := "http://127.0.0.1:" + ports[0]
		return address, start(s.add("yarn", func(ctx context.Context) error {
			if metrics, err := measureYARN(ctx, address); err != nil || metrics.ActiveNodes > 0 {
				return err
			}
			return errors.New("YARN has no node")
		}, "yarn.sh", append([]string{s.dir}, ports...)...))
	})
}

type yarnMetrics struct{ ActiveNodes, ContainersAllocated int }

func measureYARN(ctx context.Context, address string) (yarnMetrics, error) {
	var answer struct{ ClusterMetrics yarnMetrics }
	err := getJSON(ctx, address+"/ws/v1/cluster/metrics", &answer)
	return answer.ClusterMetrics, err
}

// RunningOnYARN counts a cluster's containers.
func RunningOnYARN(t testing.TB, address string) int {
	t.Helper()
	return must(t, func() (yarnMetrics, error) { return measureYARN(context.Background(), address) }).ContainersAllocated
}
