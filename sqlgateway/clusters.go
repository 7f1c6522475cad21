package sqlgateway

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"sluice/control/access"
	"sluice/control/config"
	"sluice/control/store"
	"sluice/executor"
	"sluice/executor/flink"
	"sluice/internal/base/fault"
	"sluice/internal/connector/spec"
)

// healthTimeout bounds the wait for a cluster whose answer a request can do without.
const healthTimeout = 3 * time.Second

// connected is the executor of a cluster, for as long as its record has this digest.
type connected struct {
	*flink.Cluster
	digest string
}

func (g *Gateway) executor(ctx context.Context, workspace, cluster string) (executor.Executor, error) {
	if cluster == "" {
		return g.embeddedOf(workspace), nil
	}
	return g.flink(ctx, workspace, cluster)
}

func (g *Gateway) flink(ctx context.Context, workspace, name string) (*flink.Cluster, error) {
	record, err := g.store.Cluster(ctx, workspace, name)
	if err != nil {
		return nil, err
	}
	return g.connect(record), nil
}

func (g *Gateway) connect(record *store.Cluster) *flink.Cluster {
	key := [2]string{record.Workspace, record.Name}
	digest := store.Digest(record)
	if known, ok := g.clusters.Load(key); ok && known.(connected).digest == digest {
		return known.(connected).Cluster
	}
	cluster := flink.New(flink.Target{
		Kind: flink.Kind(record.Type), URLs: record.URLs, Config: record.Config, Home: g.flinkHome(record.Flink),
		LocalState: filepath.Join(g.stateOf(record.Workspace), "flink"), ReadJar: g.store.ReadJar, Reveal: g.reveal(record.Workspace),
	})
	g.clusters.Store(key, connected{cluster, digest})
	return cluster
}

// flinkHome finds the first installation of a release, or of any for "".
func (g *Gateway) flinkHome(release string) string {
	for _, home := range g.config.Flink.Homes {
		if version, err := flink.InstalledVersion(home); err == nil && (release == "" || strings.HasPrefix(version+".", release+".")) {
			return home
		}
	}
	return ""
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

// ClusterName names a cluster.
type ClusterName struct {
	Name string `json:"-" path:"name"`
}

// ClusterChange changes a cluster.
type ClusterChange struct {
	ClusterName
	ClusterSettings
}

// Cluster is a registered cluster, with its secrets masked.
type Cluster struct {
	store.Cluster
	Health flink.Health `json:"health"`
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

func (w *Workspace) applySettings(record *store.Cluster, s ClusterSettings) error {
	if record.Type != string(flink.Session) && w.Require(access.ServerAdmin) != nil {
		return fault.Forbidden.New("a %s cluster is launched from the server, with its credentials, so only an admin of the server can set one up", record.Type)
	}
	changed := spec.Unmask(s.Config, record.Config)
	maps.DeleteFunc(changed, func(key, value string) bool { return value == record.Config[key] })
	if err := cmp.Or(refuseMasks("setting", changed), w.checkCodeSettings(changed), w.checkStatePaths(record.Name, changed)); err != nil {
		return err
	}
	before := record.URLs
	if addresses := slices.DeleteFunc(append([]string{s.URL}, s.URLs...), func(a string) bool { return a == "" }); len(addresses) > 0 {
		record.URLs = addresses
	}
	if len(record.URLs) == 0 || len(record.URLs) > 16 {
		return fault.Invalid.New("a cluster needs a url, or up to 16 urls")
	}
	for i, address := range record.URLs {
		if had := slices.IndexFunc(before, func(old string) bool { return spec.MaskValue("url", old) == address }); had >= 0 {
			address = before[had]
		}
		if err := checkURL(strings.ReplaceAll(address, "{id}", "id")); err != nil {
			return err
		} else if strings.ContainsAny(address, "?#") || strings.Contains(address, spec.Masked) {
			return fault.Invalid.New("a cluster's address ends before any ? or #, and has its password in full")
		} else if strings.Contains(address, "{id}") != (record.Type == string(flink.Kubernetes)) {
			return fault.Invalid.New("the address of a kubernetes cluster, and of no other, has {id} in it, as in http://{id}-rest.flink:8081")
		}
		record.URLs[i] = strings.TrimRight(address, "/")
		if !slices.Contains(before, address) {
			if err := w.checkClusterHost(address); err != nil {
				return err
			}
		}
	}
	record.Config, record.Flink = merged(record.Config, changed), cmp.Or(s.Flink, record.Flink)
	maps.DeleteFunc(record.Config, func(_, value string) bool { return value == "" })
	if record.Type != string(flink.Session) && w.flinkHome(record.Flink) == "" {
		return fault.Invalid.New("a %s cluster needs an installation of Flink %s on the server (the setting flink.homes)", record.Type, record.Flink)
	}
	return checkConfig(record.Config)
}

func (w *Workspace) describe(ctx context.Context, record *store.Cluster) *Cluster {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	c := &Cluster{*record, w.connect(record).Health(ctx)}
	c.Config, c.URLs = spec.Mask(c.Config), slices.Clone(c.URLs)
	for i, address := range c.URLs {
		c.URLs[i] = spec.MaskValue("url", address)
	}
	return c
}

// AddCluster registers a cluster, whether it answers now or not.
func (w *Workspace) AddCluster(ctx context.Context, q NewCluster) (*Cluster, error) {
	record := &store.Cluster{Workspace: w.name, Name: q.Name, Type: cmp.Or(q.Type, string(flink.Session)), Created: store.Now()}
	err := cmp.Or(checkPlainName("cluster", q.Name), w.applySettings(record, q.ClusterSettings))
	if err == nil {
		err = w.store.CreateCluster(ctx, record)
	}
	if err != nil {
		return nil, err
	}
	return w.describe(ctx, record), nil
}

// ChangeCluster changes where a cluster is, or its settings for jobs that start from now on.
func (w *Workspace) ChangeCluster(ctx context.Context, q ClusterChange) (*Cluster, error) {
	record, err := w.store.Cluster(ctx, w.name, q.Name)
	if err == nil {
		err = w.applySettings(record, q.ClusterSettings)
	}
	if err == nil {
		err = w.store.UpdateCluster(ctx, record)
	}
	if err != nil {
		return nil, err
	}
	return w.describe(ctx, record), nil
}

// Cluster reads a cluster, and asks it how it is.
func (w *Workspace) Cluster(ctx context.Context, q ClusterName) (*Cluster, error) {
	record, err := w.store.Cluster(ctx, w.name, q.Name)
	if err != nil {
		return nil, err
	}
	return w.describe(ctx, record), nil
}

// Clusters lists clusters by name, and asks them all at once how they are.
func (w *Workspace) Clusters(ctx context.Context, p store.Paging) (page store.Page[*Cluster], err error) {
	all, err := w.store.Clusters(ctx, w.name)
	if err != nil {
		return page, err
	}
	chosen, err := store.PageOf(all, p, func(c *store.Cluster) string { return c.Name })
	page = store.Page[*Cluster]{Items: make([]*Cluster, len(chosen.Items)), Next: chosen.Next}
	var asking sync.WaitGroup
	for i, record := range chosen.Items {
		asking.Go(func() { page.Items[i] = w.describe(ctx, record) })
	}
	asking.Wait()
	return page, err
}

// DeleteCluster forgets a cluster.
func (w *Workspace) DeleteCluster(ctx context.Context, q ClusterName) error {
	return w.store.DeleteCluster(ctx, w.name, q.Name)
}
