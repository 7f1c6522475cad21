package testservice

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
)

// FlinkCluster is a running Flink cluster with eight slots.
type FlinkCluster struct {
	// URL is the JobManager's REST address.
	URL         string
	JobManager  *Process
	TaskManager *Process
}

// FlinkVersion is the version under test: FLINK_VERSION, or else 2.2.
func FlinkVersion() string { return cmp.Or(os.Getenv("FLINK_VERSION"), "2.2") }

var sharedFlink = shared("flink", func(s *site) (*FlinkCluster, error) { return startFlink(s, "jobmanager") })

// Flink returns the package's shared session cluster.
func Flink(t Owner) *FlinkCluster {
	t.Helper()
	return must(t, sharedFlink)
}

// FlinkApplication runs a bundle on a standalone cluster in application mode,
// until the test ends. Each option has the form -Dkey=value.
func FlinkApplication(t Owner, bundle string, options ...string) *FlinkCluster {
	t.Helper()
	return private(t, "flink", func(s *site) (*FlinkCluster, error) {
		return startFlink(s, "application", append([]string{bundle}, options...)...)
	})
}

// ConnectorJars returns a folder with Flink's Kafka and JDBC connectors, its
// Avro format and MySQL's driver, for the version under test.
func ConnectorJars(t Owner) string {
	t.Helper()
	return Install(t, "connectors-"+FlinkVersion())
}

func startFlink(s *site, mode string, args ...string) (*FlinkCluster, error) {
	ports, err := FreePorts(2)
	if err != nil {
		return nil, err
	}
	if _, err := runScript("flink.sh", "configure", s.dir, ports[0], ports[1]); err != nil {
		return nil, err
	}
	f := &FlinkCluster{URL: "http://127.0.0.1:" + ports[0]}
	f.JobManager = s.add("jobmanager", f.hasSlots(0), "flink.sh", append([]string{mode, s.dir}, args...)...)
	f.TaskManager = s.add("taskmanager", f.hasSlots(1), "flink.sh", "taskmanager", s.dir)
	return f, start(f.JobManager, f.TaskManager)
}

func (f *FlinkCluster) hasSlots(least int) func(context.Context) error {
	return func(ctx context.Context) error {
		var overview struct {
			Slots int `json:"slots-total"`
		}
		if err := getJSON(ctx, f.URL+"/overview", &overview); err != nil || overview.Slots >= least {
			return err
		}
		return errors.New("the cluster has no slots")
	}
}

// Get reads a path of the JobManager's REST API.
func (f *FlinkCluster) Get(t Owner, path string, out any) {
	t.Helper()
	if err := getJSON(context.Background(), f.URL+path, out); err != nil {
		t.Fatal(err)
	}
}

func getJSON(ctx context.Context, address string, out any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Close = true
	request.Header.Set("Accept", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return json.NewDecoder(response.Body).Decode(out)
}
