// Package config reads the service's settings from a file, the environment and
// flags, in rising order of precedence.
package config

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"path/filepath"
	"reflect"
	"strings"
	"time"
)

// Config is every setting. docs/configuration.md describes each key.
type Config struct {
	Listen    string   `koanf:"listen"`
	Advertise string   `koanf:"advertise"`
	Hosts     []string `koanf:"hosts"`
	Data      string   `koanf:"data"`
	Store     string   `koanf:"store"`
	Files     []string `koanf:"files"`
	Log       Log      `koanf:"log"`
	Catalog   Catalog  `koanf:"catalog"`
	Limits    Limits   `koanf:"limits"`
	Debug     Debug    `koanf:"debug"`
	Jobs      Jobs     `koanf:"jobs"`
	Flink     Flink    `koanf:"flink"`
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
	Grace    time.Duration `koanf:"grace"`
}

// Jobs times the reconciler.
type Jobs struct {
	State            string        `koanf:"state"`
	Poll             time.Duration `koanf:"poll"`
	Lease            time.Duration `koanf:"lease"`
	UnreachableAfter time.Duration `koanf:"unreachable_after"`
	LostAfter        time.Duration `koanf:"lost_after"`
	StartTimeout     time.Duration `koanf:"start_timeout"`
	SavepointTimeout time.Duration `koanf:"savepoint_timeout"`
	Probation        time.Duration `koanf:"probation"`
	AlertRetry       time.Duration `koanf:"alert_retry"`
}

// Flink locates the installation that launches application clusters. It is a
// setting and not part of a request, because the server runs programs from it.
type Flink struct {
	Home string `koanf:"home"`
}

// Default returns the settings that apply where nothing else is said.
func Default() Config {
	return Config{
		Listen:  "127.0.0.1:8080",
		Data:    "sluice-data",
		Log:     Log{Level: slog.LevelInfo, Format: "text"},
		Catalog: Catalog{Name: "default_catalog", Database: "default_database"},
		Limits:  Limits{Script: 2 * MiB, Request: 16 * MiB, Jar: 256 * MiB, Memory: 4 * GiB, JobMemory: 2 * GiB, Parallelism: 64},
		Debug: Debug{
			Rows: 1_000_000, Time: 10 * time.Minute, Sessions: 256,
			Memory: 512 * MiB, Replay: 8 * MiB, Grace: 15 * time.Second,
		},
		Jobs: Jobs{
			Poll: time.Second, Lease: 10 * time.Second,
			UnreachableAfter: 5 * time.Second, LostAfter: 30 * time.Second,
			StartTimeout: 5 * time.Minute, SavepointTimeout: 15 * time.Minute,
			Probation: 15 * time.Second, AlertRetry: 5 * time.Second,
		},
	}
}

// resolve fills in the folders that default to places under Data, and makes all absolute.
func (c *Config) resolve() (err error) {
	if len(c.Files) == 0 {
		c.Files = []string{filepath.Join(c.Data, "files")}
	}
	if c.Jobs.State == "" {
		c.Jobs.State = filepath.Join(c.Data, "state")
	}
	paths := []*string{&c.Data, &c.Jobs.State}
	for i := range c.Files {
		paths = append(paths, &c.Files[i])
	}
	for _, path := range paths {
		if *path == "" {
			return errors.New("data and files need the name of a folder")
		}
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) check() error {
	host, _, err := net.SplitHostPort(c.Listen)
	if err != nil {
		return fmt.Errorf("listen: %q is not HOST:PORT", c.Listen)
	}
	if !IsLoopback(host) {
		return fmt.Errorf("listen: %q is not a loopback address; Sluice has no login, so it is shared only "+
			"through a proxy that has one (see the setting \"hosts\")", c.Listen)
	}
	if u, err := url.Parse(c.Advertise); c.Advertise != "" && (err != nil || u.Host == "" || !strings.HasPrefix(u.Scheme, "http")) {
		return errors.New("advertise: want an address such as http://sluice-1.internal:8080")
	}
	if c.Log.Format != "text" && c.Log.Format != "json" {
		return fmt.Errorf("log.format: want text or json, not %q", c.Log.Format)
	}
	if c.Catalog.Name == "" || c.Catalog.Database == "" {
		return errors.New("catalog.name and catalog.database must not be empty")
	}
	for key, value := range settings("", reflect.ValueOf(c).Elem()) {
		if value.CanInt() && value.Int() <= 0 && key != "log.level" {
			return fmt.Errorf("%s must be greater than zero", key)
		}
	}
	return nil
}

// IsLoopback reports whether a host name or address can only mean this machine.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
