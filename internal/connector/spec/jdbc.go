package spec

import (
	"slices"
	"strings"
	"time"

	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

// Options of jdbc.
var (
	JDBCURL      = Text("url", "The database, such as jdbc:mysql://host:3306/shop.", Required)
	JDBCTable    = Text("table-name", "The table in that database.", Required)
	JDBCUser     = Text("username", "The user to log in as.")
	JDBCPassword = Text("password", "That user's password.", Secret)
	JDBCTimeout  = Duration("connection.max-retry-timeout", "How long Flink waits when it checks a connection.", Default("60s"), NoEffect)

	JDBCSplitColumn = Text("scan.partition.column", "The numeric column by which a scan is split.", Only(Scan))
	JDBCSplitCount  = Integer("scan.partition.num", "Into how many parts.", Only(Scan))
	JDBCSplitLow    = Long("scan.partition.lower-bound", "The least value read; rows below it are left out.", Only(Scan))
	JDBCSplitHigh   = Long("scan.partition.upper-bound", "The greatest value read; rows above it are left out.", Only(Scan))

	lookupCache       = Enum("lookup.cache", "Whether looked-up rows are cached.", []string{"NONE", "PARTIAL"}, Default("NONE"), Only(Lookup))
	cacheRows         = Long("lookup.partial-cache.max-rows", "The most rows cached.", Only(Lookup))
	cacheAfterWrite   = Duration("lookup.partial-cache.expire-after-write", "How long a row stays after it was loaded.", Only(Lookup))
	cacheAfterAccess  = Duration("lookup.partial-cache.expire-after-access", "How long a row stays after it was last used.", Only(Lookup))
	cacheMissing      = Boolean("lookup.partial-cache.cache-missing-key", "Also cache that a key has no row.", Default("true"), Only(Lookup))
	oldCacheRows      = Long("lookup.cache.max-rows", "Use lookup.partial-cache.max-rows.", Deprecated, Only(Lookup))
	oldCacheTTL       = Duration("lookup.cache.ttl", "Use lookup.partial-cache.expire-after-write.", Deprecated, Only(Lookup))
	oldCacheMissing   = Boolean("lookup.cache.caching-missing-key", "Use lookup.partial-cache.cache-missing-key.", Default("true"), Deprecated, Only(Lookup))
	JDBCLookupRetries = Integer("lookup.max-retries", "How often a failed lookup is tried again.", Default("3"), Only(Lookup))
	JDBCFlushRows     = Integer("sink.buffer-flush.max-rows", "Write once this many rows wait; 0 sets no limit.", Default("100"), Only(Sink))
	JDBCFlushInterval = Duration("sink.buffer-flush.interval", "Write rows that have waited this long; 0 sets no limit.", Default("1s"), Only(Sink))
	JDBCWriteRetries  = Integer("sink.max-retries", "How often a failed write is tried again.", Default("3"), Only(Sink))
)

// jdbcDialects are the databases that Flink's JDBC connector speaks to, by the word in their URL.
var jdbcDialects = []string{"mysql", "postgresql", "oracle", "sqlserver", "db2", "derby", "trino", "crate", "oceanbase"}

// JDBC is the declaration.
var JDBC = &Connector{
	Name: "jdbc", Doc: "A database table: scanned once, looked up by key, appended to, or upserted by its primary key. The embedded engine speaks to MySQL.",
	Roles: Scan | Lookup | Sink,
	Options: slices.Concat(Declare(
		JDBCURL, JDBCTable, JDBCUser, JDBCPassword,
		Text("driver", "The driver's class; by default the URL decides.", NoEffect),
		Text("compatible-mode", "The dialect of a database that has several.", NoEffect),
		JDBCTimeout, JDBCSplitColumn, JDBCSplitCount, JDBCSplitLow, JDBCSplitHigh,
		Integer("scan.fetch-size", "Rows fetched at a time.", Default("0"), Only(Scan), NoEffect),
		Boolean("scan.auto-commit", "The driver's auto-commit flag.", Default("true"), Only(Scan), NoEffect),
		Enum("filter.handling.policy", "Whether filters are left to the database.", []string{"always", "never"}, Default("always"), Only(Scan), NoEffect),
		lookupCache, cacheRows, cacheAfterWrite, cacheAfterAccess, cacheMissing, oldCacheRows, oldCacheTTL, oldCacheMissing,
		JDBCLookupRetries, JDBCFlushRows, JDBCFlushInterval, JDBCWriteRetries, SinkParallelism,
	), jdbcEmbeddedOptions),
	Rules:      jdbcRules,
	Aliases:    []string{"mysql", "postgres", "postgresql"},
	DebugInput: DebugFirstRows,
	Sampled:    true,
	Twin:       jdbcTwin,
	TwinDoc:    "a MySQL table",
	Location:   jdbcLocation,
	Place:      func(o Options) string { return "table " + JDBCTable.Get(o) },
	Increment:  &Increment{ID: jdbcIncrementID, Reached: JDBCReached.Option},
	Jars:       jdbcJars,
	Artifact:   jdbcArtifact,
	Legacy:     jdbcLegacy,
}

// Cache describes a lookup cache. A zero limit is no limit.
type Cache struct {
	Rows                    int64
	AfterWrite, AfterAccess time.Duration
	Missing                 bool
}

// JDBCCache returns the lookup cache that the options ask for, if any.
func JDBCCache(o Options) (Cache, bool) {
	if lookupCache.Get(o) == "PARTIAL" {
		return Cache{cacheRows.Get(o), cacheAfterWrite.Get(o), cacheAfterAccess.Get(o), cacheMissing.Get(o)}, true
	}
	old := Cache{Rows: oldCacheRows.Get(o), AfterWrite: oldCacheTTL.Get(o), Missing: oldCacheMissing.Get(o)}
	return old, old.Rows > 0 && old.AfterWrite > 0
}

func jdbcDialect(url string) string {
	rest, isJDBC := strings.CutPrefix(url, "jdbc:")
	if dialect, _, _ := strings.Cut(rest, ":"); isJDBC {
		return dialect
	}
	return ""
}

func jdbcRules(c *Check) {
	c.Match.Bounded = true
	if c.Role == Sink && len(c.PrimaryKey) > 0 {
		c.Match.Changelog = types.Upserts
	}
	checkDialect(c)
	jdbcEmbeddedRules(c)
	c.Together(JDBCUser.Option, JDBCPassword.Option)
	c.Together(JDBCSplitColumn.Option, JDBCSplitCount.Option, JDBCSplitLow.Option, JDBCSplitHigh.Option)
	c.Together(oldCacheRows.Option, oldCacheTTL.Option)
	c.AtLeast(JDBCSplitCount, 1)
	c.AtLeast(JDBCLookupRetries, 0)
	c.AtLeast(JDBCWriteRetries, 0)
	if high, set := JDBCSplitHigh.Lookup(c.Options); set && JDBCSplitLow.Get(c.Options) > high {
		c.BadValue(JDBCSplitLow.Key, "at most '%s'", JDBCSplitHigh.Key)
	}
	if JDBCTimeout.Get(c.Options) < time.Second {
		c.BadValue(JDBCTimeout.Key, "at least one second")
	}
	if cache, on := JDBCCache(c.Options); on && c.Role != Sink && cache == (Cache{Missing: cache.Missing}) {
		c.Fail(diag.MissingOption, AtValue, lookupCache.Key, "'lookup.cache' = 'PARTIAL' needs one of %s",
			QuoteAll([]string{cacheRows.Key, cacheAfterWrite.Key, cacheAfterAccess.Key}))
	}
}

func checkDialect(c *Check) {
	url := JDBCURL.Get(c.Options)
	switch dialect := jdbcDialect(url); {
	case dialect == "mysql":
		c.CheckTypes("MySQL", c.Columns, func(t types.Type, _ int) string {
			switch {
			case t.IsNested(), t.IsInterval(), t.Kind == types.KindOpaque:
				return "it has no such type"
			case t.IsTimestamp() && t.Precision > 6:
				return "a timestamp may have at most 6 fractional digits"
			}
			return ""
		})
	case slices.Contains(jdbcDialects, dialect):
		c.NeedsFlink("the embedded engine's jdbc connector speaks only to MySQL")
	default:
		p := c.BadValue(JDBCURL.Key, "the JDBC URL of a known database")
		p.WithHint("it starts with jdbc: and one of %s", QuoteAll(jdbcDialects))
		if strings.HasPrefix(url, "mysql://") && mask.Value(JDBCURL.Key, url) == url {
			p.ReplaceWith("jdbc:" + url)
		}
	}
}
