package config

import (
	"strings"
	"time"
)

// Quotas bound each workspace that has none of its own.
type Quotas struct {
	Jobs          int64 `koanf:"jobs"`
	Runs          int64 `koanf:"runs"`
	DebugSessions int64 `koanf:"debug_sessions"`
	Samples       int64 `koanf:"samples"`
	JarBytes      Size  `koanf:"jar_bytes"`
}

// Retention says how long things are kept.
type Retention struct {
	History time.Duration `koanf:"history"`
	Samples time.Duration `koanf:"samples"`
	Audit   time.Duration `koanf:"audit"`
}

// zeroMeansNone reports whether a setting is a limit that zero lifts.
func zeroMeansNone(key string) bool {
	return strings.HasPrefix(key, "quotas.") || strings.HasPrefix(key, "retention.")
}
