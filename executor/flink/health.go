package flink

import (
	"context"
	"fmt"
	"strings"
)

// Health is what a cluster says of itself.
type Health struct {
	Healthy      bool   `json:"healthy"`
	Error        string `json:"error,omitempty"`
	Version      string `json:"version,omitempty"`
	URL          string `json:"url,omitempty" doc:"The address that answered."`
	TaskManagers int    `json:"taskManagers"`
	Slots        int    `json:"slots"`
	FreeSlots    int    `json:"freeSlots"`
	RunningJobs  int    `json:"runningJobs"`
}

// Health asks the cluster how it is. Of Kubernetes, it only checks the installation.
func (c *Cluster) Health(ctx context.Context) (h Health) {
	var overview struct {
		Version      string `json:"flink-version"`
		TaskManagers int    `json:"taskmanagers"`
		Slots        int    `json:"slots-total"`
		FreeSlots    int    `json:"slots-available"`
		RunningJobs  int    `json:"jobs-running"`
	}
	var err error
	if c.Kind == Session {
		err = c.rest.get(ctx, "/overview", &overview)
	} else {
		overview.Version, err = InstalledVersion(c.Home)
	}
	if err == nil && c.Kind == YARN {
		err = c.rest.get(ctx, "/ws/v1/cluster/info", nil)
	}
	if err == nil && !strings.HasPrefix(overview.Version, "1.20") && !strings.HasPrefix(overview.Version, "2.") {
		err = fmt.Errorf("its version is %q, and Sluice needs Flink 1.20 or 2", overview.Version)
	}
	if err != nil {
		return Health{Error: err.Error(), Version: overview.Version}
	}
	return Health{
		true, "", overview.Version, c.rest.link(""), overview.TaskManagers, overview.Slots, overview.FreeSlots, overview.RunningJobs,
	}
}

// Job is a job that a session cluster knows.
type Job struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	State string `json:"state" doc:"As Flink names it."`
}

// Jobs lists the jobs of a session cluster.
func (c *Cluster) Jobs(ctx context.Context) (jobs []Job, err error) {
	var overview struct {
		Jobs []struct{ JID, Name, State string }
	}
	err = c.rest.get(ctx, "/jobs/overview", &overview)
	for _, j := range overview.Jobs {
		jobs = append(jobs, Job{j.JID, j.Name, j.State})
	}
	return jobs, err
}
