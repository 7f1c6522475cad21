package server

import (
	"net/http"
	"reflect"
	"slices"

	"sluice/control/access"
	"sluice/sqlgateway"
	"sluice/sqlgateway/admin"
	"sluice/sqlgateway/tables"
)

// jobRoutes are those of jobs, and of what they run on.
func jobRoutes(g *sqlgateway.Server) []route {
	return slices.Concat(
		section("Jobs",
			endpoint("POST jobs", "submitJob", g.Jobs.Submit).answering(http.StatusCreated).
				doc("Validate, store and start a job"),
			endpoint("GET jobs", "listJobs", g.Jobs.List).
				doc("List jobs, the newest first"),
			endpoint("GET jobs/{id}", "getJob", g.Jobs.Get).
				doc("Read a job, or wait for it"),
			action("DELETE jobs/{id}", "deleteJob", g.Jobs.Delete).
				doc("Delete a job that has ended, with its history"),
			endpoint("GET jobs/{id}/script", "getJobScript", g.Jobs.Script).
				doc("Read a job's script, with its secrets masked"),
			endpoint("GET jobs/{id}/versions", "listVersions", g.Jobs.Versions).
				doc("List a job's versions, with their secrets masked"),
			endpoint("GET jobs/{id}/events", "listEvents", g.Jobs.Events).
				doc("List a job's history, the newest first"),
			endpoint("POST jobs/{id}/cancel", "cancelJob", g.Jobs.Cancel).
				doc("Cancel a job"),
			endpoint("POST jobs/{id}/stop", "stopJob", g.Jobs.Stop).
				doc("Stop a job with a savepoint"),
			endpoint("POST jobs/{id}/start", "startJob", g.Jobs.Start).
				doc("Start a job from its latest state, or from a chosen savepoint"),
			endpoint("POST jobs/{id}/rescale", "rescaleJob", g.Jobs.Rescale).
				doc("Restart a job from a savepoint, at another parallelism"),
			endpoint("POST jobs/{id}/upgrade", "upgradeJob", g.Jobs.Upgrade).
				doc("Move a job to a new version, or ask what would become of its state"),
			endpoint("POST jobs/{id}/rollback", "rollBackJob", g.Jobs.RollBack).
				doc("Move a job to an earlier version"),
			endpoint("POST jobs/{id}/savepoints", "takeSavepoint", g.Jobs.TakeSavepoint).answering(http.StatusCreated).
				doc("Take a savepoint"),
			endpoint("GET jobs/{id}/savepoints", "listSavepoints", g.Jobs.Savepoints).
				doc("List what a job can be restored from, the newest first"),
			endpoint("GET jobs/{id}/savepoints/{savepoint}", "getSavepoint", g.Jobs.GetSavepoint).
				doc("Read a savepoint, or wait for it"),
		),
		section("Runs",
			endpoint("POST jobs/{id}/runs", "startRun", g.Jobs.StartRun).answering(http.StatusCreated).
				doc("Run a saved job with its own variables"),
			endpoint("GET jobs/{id}/runs", "listRuns", g.Jobs.Runs).
				doc("List a job's runs, the newest first"),
			endpoint("GET runs/{id}", "getRun", g.Jobs.GetRun).
				doc("Read a run, or wait for it"),
			endpoint("GET runs/{id}/details", "getRunDetails", g.Jobs.Details).
				doc("Read a run's graph, metrics, checkpoints and exceptions"),
			endpoint("GET runs/{id}/log", "getRunLog", g.Jobs.Log).
				doc("Read a run's log"),
			endpoint("POST runs/{id}/cancel", "cancelRun", g.Jobs.CancelRun).
				doc("Cancel one run"),
		),
		section("Sync jobs",
			endpoint("POST convert", "convert", g.Scripts.Convert).
				doc("Give the SQL script that a sync job runs as"),
			endpoint("GET runs/{id}/dirty", "listDirtyRecords", g.Jobs.DirtyRecords).
				doc("List the rows that a run could not read or write"),
		),
		section("Clusters",
			endpoint("POST clusters", "addCluster", g.Clusters.Add).answering(http.StatusCreated).needing(access.Admin).
				doc("Register a cluster"),
			endpoint("GET clusters", "listClusters", g.Clusters.List).
				doc("List clusters, with their health"),
			endpoint("GET clusters/{name}", "getCluster", g.Clusters.Get).
				doc("Read a cluster, with its health"),
			endpoint("PATCH clusters/{name}", "changeCluster", g.Clusters.Change).needing(access.Admin).
				doc("Change a cluster's addresses or settings"),
			action("DELETE clusters/{name}", "deleteCluster", g.Clusters.Delete).needing(access.Admin).
				doc("Forget a cluster that has no jobs of Sluice's"),
			endpoint("GET clusters/{name}/jobs", "listClusterJobs", g.Jobs.ListOnCluster).
				doc("List the jobs that a session cluster knows"),
			endpoint("POST clusters/{name}/jobs/{engineId}/adopt", "adoptJob", g.Jobs.Adopt).answering(http.StatusCreated).
				doc("Take over a job that runs there"),
		),
		section("Jars",
			custom("POST jars/{name}", "addJar", (*call).addJar).
				consuming("application/java-archive").answering(http.StatusCreated).needing(access.Jars).
				yielding(reflect.TypeFor[admin.Jar]()).
				doc("Upload the next version of a jar"),
			endpoint("GET jars", "listJars", g.Jars.List).
				doc("List the versions of jars, the newest first"),
			action("DELETE jars/{name}/versions/{version}", "deleteJar", g.Jars.Delete).needing(access.Jars).
				doc("Take a version out of the library; jobs that have it keep it"),
		),
		section("Webhooks",
			endpoint("POST webhooks", "addWebhook", g.Webhooks.Add).answering(http.StatusCreated).
				doc("Add a webhook"),
			endpoint("GET webhooks", "listWebhooks", g.Webhooks.List).
				doc("List webhooks"),
			action("DELETE webhooks/{id}", "deleteWebhook", g.Webhooks.Delete).
				doc("Delete a webhook"),
			endpoint("POST webhooks/{id}/test", "testWebhook", g.Webhooks.Test).
				doc("Send it a message now"),
			endpoint("GET webhooks/{id}/deliveries", "listDeliveries", g.Webhooks.Deliveries).
				doc("List what was sent to it, the newest first"),
		),
		section("Overview",
			endpoint("GET job-counts", "countJobs", g.Jobs.Count).
				doc("Count jobs by state"),
			endpoint("GET sync-jobs", "listSyncJobs", g.Jobs.ListSyncJobs).
				doc("List the jobs that are FlinkX job files, the oldest first"),
			endpoint("GET lineage", "getLineageGraph", g.Jobs.LineageGraph).
				doc("Trace tables and columns across all jobs"),
			endpoint("GET connectors", "listConnectors", tables.ListConnectors).
				doc("List connectors and formats, with their options"),
		),
	)
}
