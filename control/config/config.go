// Package config reads the service's settings from a file, the environment and
// flags, in rising order of precedence.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"path/filepath"
	"reflect"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"sluice/catalog"
	"sluice/internal/base/hosts"
)

// Config is every setting. configs/sluice.yaml describes each key.
type Config struct {
	Listen    string   `koanf:"listen"`
	Hosts     []string `koanf:"hosts"`
	Advertise string   `koanf:"advertise"`
	Data      string   `koanf:"data"`
	Store     string   `koanf:"store"`
	Files     []string `koanf:"files"`
	State     string   `koanf:"state"`
	Auth      Auth     `koanf:"auth"`
	TLS       TLS      `koanf:"tls"`
	Log       Log      `koanf:"log"`
	Catalog   Catalog  `koanf:"catalog"`
	Limits    Limits   `koanf:"limits"`
	Debug     Debug    `koanf:"debug"`
	Sessions  Sessions `koanf:"sessions"`
	Jobs      Jobs     `koanf:"jobs"`
	Flink     Flink    `koanf:"flink"`
	Alerts    Alerts   `koanf:"alerts"`

	Quotas    Quotas    `koanf:"quotas"`
	Retention Retention `koanf:"retention"`

	Secrets      Secrets  `koanf:"secrets"`
	AllowedHosts []string `koanf:"allowed_hosts"`
}

// Log shapes what goes to standard error.
type Log struct {
	Level  slog.Level `koanf:"level"`
	Format string     `koanf:"format"`
}

// Catalog names the database in which every script starts.
type Catalog struct {
	Name     string `koanf:"name"`
	Database string `koanf:"database"`
}

// Limits bound what one request or job may take.
type Limits struct {
	Script      Size `koanf:"script"`
	Request     Size `koanf:"request"`
	Jar         Size `koanf:"jar"`
	Memory      Size `koanf:"memory"`
	JobMemory   Size `koanf:"job_memory"`
	Parallelism int  `koanf:"parallelism"`
}

// Debug bounds debug sessions.
type Debug struct {
	Rows     int           `koanf:"rows"`
	Time     time.Duration `koanf:"time"`
	Sessions int           `koanf:"sessions"`
	Memory   Size          `koanf:"memory"`
	Replay   Size          `koanf:"replay"`
	Wait     time.Duration `koanf:"wait"`
	Grace    time.Duration `koanf:"grace"`
	Cluster  string        `koanf:"cluster"`
	Kafka    string        `koanf:"kafka"`
	MySQL    string        `koanf:"mysql"`
}

// TwinServers returns the servers that hold debug twins, by the names of their keys in the debug section. Each
// connector picks its own.
func (d Debug) TwinServers() map[string]string {
	return map[string]string{"kafka": d.Kafka, "mysql": d.MySQL}
}

// Sessions bounds the sessions of the gateway protocol and the shell.
type Sessions struct {
	Open       int           `koanf:"open"`
	Operations int           `koanf:"operations"`
	Buffer     Size          `koanf:"buffer"`
	Idle       time.Duration `koanf:"idle"`
}

// Jobs bounds and times the reconciler.
type Jobs struct {
	Running int           `koanf:"running"`
	Poll    time.Duration `koanf:"poll"`
	Lease   time.Duration `koanf:"lease"`
	Start   time.Duration `koanf:"start"`
	Trial   time.Duration `koanf:"trial"`
	Absence time.Duration `koanf:"absence"`
}

// Flink says how clusters are reached.
type Flink struct {
	Poll  time.Duration `koanf:"poll"`
	Homes []string      `koanf:"homes"`
}

// Alerts says when a job that has not failed is worth a webhook.
type Alerts struct {
	Restarts    int           `koanf:"restarts"`
	Window      time.Duration `koanf:"window"`
	Checkpoint  time.Duration `koanf:"checkpoint"`
	Unreachable time.Duration `koanf:"unreachable"`
	Lag         int64         `koanf:"lag"`
	LagTime     time.Duration `koanf:"lag_time"`
	Retry       time.Duration `koanf:"retry"`
}

// Secrets says where the keys of named secrets are.
type Secrets struct {
	Keys string `koanf:"keys"`
}

// Default returns the settings that apply where nothing else is said.
func Default() Config {
	return Config{
		Listen:  "127.0.0.1:8080",
		Data:    "sluice-data",
		Auth:    defaultAuth,
		Log:     Log{Level: slog.LevelInfo, Format: "text"},
		Catalog: Catalog{Name: catalog.DefaultCatalog, Database: catalog.DefaultDatabase},
		Limits: Limits{
			Script:      2 * MiB,
			Request:     16 * MiB,
			Jar:         256 * MiB,
			Memory:      defaultMemory(memlimit.FromCgroup),
			JobMemory:   2 * GiB,
			Parallelism: 64,
		},
		Debug: Debug{
			Rows:     1_000_000,
			Time:     10 * time.Minute,
			Sessions: 64,
			Memory:   512 * MiB,
			Replay:   4 * MiB,
			Wait:     time.Minute,
			Grace:    5 * time.Second,
		},
		Sessions: Sessions{Open: 100, Operations: 32, Buffer: 256 << 10, Idle: 10 * time.Minute},
		Jobs: Jobs{
			Running: 64,
			Poll:    500 * time.Millisecond,
			Lease:   10 * time.Second,
			Start:   5 * time.Minute,
			Trial:   15 * time.Second,
			Absence: 15 * time.Second,
		},
		Flink: Flink{Poll: time.Second},
		Alerts: Alerts{
			Restarts:    3,
			Window:      10 * time.Minute,
			Checkpoint:  10 * time.Minute,
			Unreachable: 2 * time.Minute,
			Lag:         100_000,
			LagTime:     5 * time.Minute,
			Retry:       5 * time.Second,
		},
	}
}

// resolve fills in the folders that default to places under Data, and makes all absolute.
func (c *Config) resolve() (err error) {
	if len(c.Files) == 0 {
		c.Files = []string{filepath.Join(c.Data, "files")}
	}
	c.State = cmp.Or(c.State, filepath.Join(c.Data, "state"))
	c.Secrets.Keys = cmp.Or(c.Secrets.Keys, filepath.Join(c.Data, "secrets.key"))
	paths := []*string{&c.Secrets.Keys, &c.Data, &c.State}
	for i := range c.Files {
		paths = append(paths, &c.Files[i])
	}
	for _, path := range paths {
		if *path == "" {
			return errors.New("data and files need the name of a folder")
		}
		*path, err = filepath.Abs(*path)
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) check() error {
	if _, _, err := net.SplitHostPort(c.Listen); err != nil {
		return fmt.Errorf("listen: %q is not HOST:PORT", c.Listen)
	}
	if err := c.checkAuth(); err != nil {
		return err
	}
	if c.Advertise != "" && !IsHTTP(c.Advertise) {
		return errors.New("advertise: want an address such as http://sluice-1.example:8080")
	}
	if err := hosts.Check(c.AllowedHosts); err != nil {
		return fmt.Errorf("allowed_hosts: %w", err)
	}
	if c.Alerts.Restarts > 10 {
		return errors.New("alerts.restarts must be at most 10")
	}
	if c.Log.Format != "text" && c.Log.Format != "json" {
		return fmt.Errorf("log.format: want text or json, not %q", c.Log.Format)
	}
	if c.Catalog.Name == "" || c.Catalog.Database == "" {
		return errors.New("catalog.name and catalog.database must not be empty")
	}
	for key, value := range settings("", reflect.ValueOf(c).Elem()) {
		if !value.CanInt() || key == "log.level" {
			continue
		}
		switch n := value.Int(); {
		case n < 0 && zeroMeansNone(key):
			return fmt.Errorf("%s must not be negative", key)
		case n <= 0 && !zeroMeansNone(key):
			return fmt.Errorf("%s must be greater than zero", key)
		}
	}
	if c.Jobs.Lease < 2*c.Jobs.Poll {
		return errors.New("jobs.lease must be at least twice jobs.poll")
	}
	return nil
}

// IsLoopback reports whether a host name or address can only mean this machine.
func IsLoopback(host string) bool {
	return hosts.IsLoopback(host)
}

// IsHTTP reports whether an address is a URL of HTTP or HTTPS, with a host.
func IsHTTP(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}
