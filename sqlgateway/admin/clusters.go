package admin

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sluice/control/access"
	"sluice/control/config"
	"sluice/control/store"
	"sluice/executor/flink"
	"sluice/internal/base/fault"
	"sluice/internal/mask"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/check"
	"sluice/sqlgateway/internal/engines"
	"sluice/sqlgateway/internal/sandbox"
)

const maxClusterURLs = 16

// Clusters keeps the places where a workspace's Flink jobs run.
type Clusters struct {
	Store   *store.Store
	Engines *engines.Pool
	Sandbox *sandbox.Confined
}

// Cluster is a registered cluster, with its secrets masked.
type Cluster struct {
	Name    string            `json:"name"`
	Type    string            `json:"type"`
	URLs    []string          `json:"urls"`
	Flink   string            `json:"flink,omitempty"`
	Config  map[string]string `json:"config,omitempty"`
	Created api.Time          `json:"created"`
	Health  flink.Health      `json:"health"`
}

func maskURL(address string) string { return mask.Value("url", address) }

func (c *Clusters) describe(ctx context.Context, row *store.Cluster) *Cluster {
	ctx, cancel := context.WithTimeout(ctx, engines.HealthTimeout)
	defer cancel()
	return &Cluster{
		Name:    row.Name,
		Type:    row.Type,
		URLs:    api.Map(row.URLs, maskURL),
		Flink:   row.Flink,
		Config:  mask.Options(row.Config),
		Created: api.Time(row.Created),
		Health:  c.Engines.Connect(row).Health(ctx),
	}
}

// ClusterSettings say where a cluster is. In a change, what they leave out stays as it is.
type ClusterSettings struct {
	URL    string            `json:"url,omitempty" doc:"The REST address of the JobManager, or of YARN's ResourceManager. For Kubernetes, that of a job's JobManager, with {id} for the name of its cluster."`
	URLs   []string          `json:"urls,omitempty" doc:"Several of those, of which any may be the leader."`
	Flink  string            `json:"flink,omitempty" doc:"For yarn and kubernetes: the release to use of those in the setting flink.homes, such as 2.2."`
	Config map[string]string `json:"config,omitempty" doc:"Flink configuration for all its jobs. An empty value unsets its key."`
}

// NewCluster is a cluster to register.
type NewCluster struct {
	Name string `json:"name"`
	Type string `json:"type,omitempty" enum:"flink,yarn,kubernetes" doc:"flink, the default, is a session cluster. On the others each job gets a cluster of its own."`
	ClusterSettings
}

// Add registers a cluster, whether it answers now or not.
func (c *Clusters) Add(ctx context.Context, caller api.Caller, q NewCluster) (*Cluster, error) {
	if err := checkPlainName("cluster", q.Name); err != nil {
		return nil, err
	}
	row := &store.Cluster{Workspace: caller.Workspace, Name: q.Name, Type: cmp.Or(q.Type, string(flink.Session)), Created: store.Now()}
	if err := c.apply(caller, row, q.ClusterSettings); err != nil {
		return nil, err
	}
	if err := c.Store.CreateCluster(ctx, row); err != nil {
		return nil, err
	}
	return c.describe(ctx, row), nil
}

// ClusterName names a cluster.
type ClusterName struct {
	Name string `json:"-" path:"name"`
}

// ClusterChange changes a cluster.
type ClusterChange struct {
	ClusterName
	ClusterSettings
}

// Change changes where a cluster is, or its settings for jobs that start from now on.
func (c *Clusters) Change(ctx context.Context, caller api.Caller, q ClusterChange) (*Cluster, error) {
	row, err := c.Store.Cluster(ctx, caller.Workspace, q.Name)
	if err != nil {
		return nil, err
	}
	if err := c.apply(caller, row, q.ClusterSettings); err != nil {
		return nil, err
	}
	if err := c.Store.UpdateCluster(ctx, row); err != nil {
		return nil, err
	}
	return c.describe(ctx, row), nil
}

// Get reads a cluster, and asks it how it is.
func (c *Clusters) Get(ctx context.Context, caller api.Caller, q ClusterName) (*Cluster, error) {
	row, err := c.Store.Cluster(ctx, caller.Workspace, q.Name)
	if err != nil {
		return nil, err
	}
	return c.describe(ctx, row), nil
}

// List lists clusters by name, and asks them all at once how they are.
func (c *Clusters) List(ctx context.Context, caller api.Caller, p api.Paging) (api.Page[*Cluster], error) {
	all, err := c.Store.Clusters(ctx, caller.Workspace)
	if err != nil {
		return api.Page[*Cluster]{}, err
	}
	chosen, err := api.PageOf(all, p, func(row *store.Cluster) string { return row.Name })

	page := api.Page[*Cluster]{Items: make([]*Cluster, len(chosen.Items)), Next: chosen.Next}
	var asking sync.WaitGroup
	for i, row := range chosen.Items {
		asking.Go(func() { page.Items[i] = c.describe(ctx, row) })
	}
	asking.Wait()
	return page, err
}

// Delete forgets a cluster.
func (c *Clusters) Delete(ctx context.Context, caller api.Caller, q ClusterName) error {
	return c.Store.DeleteCluster(ctx, caller.Workspace, q.Name)
}

func (c *Clusters) apply(caller api.Caller, row *store.Cluster, s ClusterSettings) error {
	isLaunched := row.Type != string(flink.Session)
	if isLaunched && caller.Require(access.ServerAdmin) != nil {
		const why = "is launched from the server, with its credentials"
		return fault.Forbidden.New("a %s cluster %s, so only an admin of the server can set one up", row.Type, why)
	}
	changed := mask.UnmaskOptions(s.Config, row.Config)
	maps.DeleteFunc(changed, func(key, value string) bool { return value == row.Config[key] })
	err := cmp.Or(
		check.Unmasked(changed),
		check.CodeSettings(caller, changed),
		c.Sandbox.CheckStatePaths(caller.Workspace, row.Name, changed),
	)
	if err != nil {
		return err
	}
	if err := c.applyURLs(caller, row, append([]string{s.URL}, s.URLs...)); err != nil {
		return err
	}

	row.Config = api.Overlay(row.Config, changed)
	maps.DeleteFunc(row.Config, func(_, value string) bool { return value == "" })
	row.Flink = cmp.Or(s.Flink, row.Flink)
	if isLaunched && c.Engines.FlinkHome(row.Flink) == "" {
		return fault.Invalid.New("a %s cluster needs an installation of Flink %s on the server (the setting flink.homes)",
			row.Type, row.Flink)
	}
	return check.Config(row.Config)
}

func (c *Clusters) applyURLs(caller api.Caller, row *store.Cluster, given []string) error {
	before := row.URLs
	given = slices.DeleteFunc(given, func(address string) bool { return address == "" })
	if len(given) > 0 {
		row.URLs = given
	}
	if len(row.URLs) == 0 || len(row.URLs) > maxClusterURLs {
		return fault.Invalid.New("a cluster needs a url, or up to %d urls", maxClusterURLs)
	}

	for i, address := range row.URLs {
		if shown := slices.Index(api.Map(before, maskURL), address); shown >= 0 {
			address = before[shown]
		}
		if err := checkClusterURL(address, flink.Kind(row.Type)); err != nil {
			return err
		}
		if !slices.Contains(before, address) {
			if err := c.checkHost(caller, address); err != nil {
				return err
			}
		}
		row.URLs[i] = strings.TrimRight(address, "/")
	}
	return nil
}

func checkClusterURL(address string, kind flink.Kind) error {
	if err := checkURL(strings.ReplaceAll(address, "{id}", "id")); err != nil {
		return err
	}
	if strings.ContainsAny(address, "?#") || strings.Contains(address, mask.Placeholder) {
		return fault.Invalid.New("a cluster's address ends before any ? or #, and has its password in full")
	}
	if strings.Contains(address, "{id}") != (kind == flink.Kubernetes) {
		return fault.Invalid.New("the address of a kubernetes cluster, and of no other, has {id} in it, as in http://{id}-rest.flink:8081")
	}
	return nil
}

// checkHost holds a workspace's admin to the server's limit, since a cluster is sent secrets.
func (c *Clusters) checkHost(caller api.Caller, address string) error {
	if caller.Require(access.ServerAdmin) == nil {
		return nil
	}
	u, err := url.Parse(address)
	if err == nil {
		err = c.Sandbox.ServerLimit().CheckURL(u)
	}
	if err != nil {
		return fault.Forbidden.New("%v; an admin of the server can register it", err)
	}
	return nil
}

var plainName = regexp.MustCompile(`^[\pL\pN][\pL\pN_.+-]{0,99}$`)

func checkPlainName(what, name string) error {
	if !plainName.MatchString(name) {
		return fault.Invalid.New("a %s's name has up to 100 letters, digits and _ . + -, and starts with a letter or a digit", what)
	}
	return nil
}

func checkURL(address string) error {
	if !config.IsHTTP(address) {
		return fault.Invalid.New("an address must look like http://host:port")
	}
	return nil
}
