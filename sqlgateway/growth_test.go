package sqlgateway_test

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"sluice/control/config"
	"sluice/sqlgateway"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/jobs"
	"sluice/sqlgateway/scripts"
)

// serverWithJobs saves n jobs, and four tables for each.
func serverWithJobs(b *testing.B, n int) *sqlgateway.Server {
	must := func(_ any, err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	cfg := config.Default()
	cfg.Data = b.TempDir()
	cfg.Files = []string{filepath.Join(cfg.Data, "files")}
	cfg.State = filepath.Join(cfg.Data, "state")
	cfg.Secrets.Keys = filepath.Join(cfg.Data, "secrets.key")
	server, err := sqlgateway.Open(b.Context(), cfg, slog.New(slog.DiscardHandler))
	must(server, err)
	b.Cleanup(server.Close)

	var ddl strings.Builder
	for i := range 2 * n {
		fmt.Fprintf(&ddl, "CREATE TABLE source%d (id INT, name STRING) WITH ('connector' = 'datagen');\n", i)
		fmt.Fprintf(&ddl, "CREATE TABLE sink%d (id INT, name STRING) WITH ('connector' = 'blackhole');\n", i)
	}
	must(server.Scripts.Execute(b.Context(), api.LocalCaller(), scripts.ExecuteRequest{Script: api.Script{SQL: ddl.String()}}))
	for i := range n {
		script := api.Script{SQL: fmt.Sprintf("INSERT INTO sink%d SELECT id, UPPER(name) FROM source%[1]d", i)}
		must(server.Jobs.Submit(b.Context(), api.LocalCaller(), jobs.Submission{Script: script, Start: new(false)}))
	}
	return server
}

func BenchmarkGrowth(b *testing.B) {
	for _, n := range []int{50, 500} {
		b.Run(fmt.Sprint("lineage/", n), func(b *testing.B) {
			server := serverWithJobs(b, n)
			b.ReportAllocs()
			for b.Loop() {
				graph, err := server.Jobs.LineageGraph(b.Context(), api.LocalCaller(), struct{}{})
				if err != nil || len(graph.Datasets) != 2*n {
					b.Fatalf("the graph is not of %d datasets: %v", 2*n, err)
				}
			}
		})
	}
}
