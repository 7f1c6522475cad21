package spec

import (
	"slices"
	"strings"
	"time"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

// Options of jdbc.
var (
	JDBCURL      = text("url", "The database, such as jdbc:mysql://host:3306/shop.", required)
	JDBCTable    = text("table-name", "The table in that database.", required)
	JDBCUser     = text("username", "The user to log in as.")
	JDBCPassword = text("password", "That user's password.", secret)
	JDBCTimeout  = duration("connection.max-retry-timeout", "How long Flink waits when it checks a connection.", byDefault("60s"), noEffect)

	JDBCSplitColumn = text("scan.partition.column", "The numeric column by which a scan is split.", only(Scan))
	JDBCSplitCount  = integer("scan.partition.num", "Into how many parts.", only(Scan))
	JDBCSplitLow    = long("scan.partition.lower-bound", "The least value read; rows below it are left out.", only(Scan))
	JDBCSplitHigh   = long("scan.partition.upper-bound", "The greatest value read; rows above it are left out.", only(Scan))

	lookupCache       = enum("lookup.cache", "Whether looked-up rows are cached.", []string{"NONE", "PARTIAL"}, byDefault("NONE"), only(Lookup))
	cacheRows         = long("lookup.partial-cache.max-rows", "The most rows cached.", only(Lookup))
	cacheAfterWrite   = duration("lookup.partial-cache.expire-after-write", "How long a row stays after it was loaded.", only(Lookup))
	cacheAfterAccess  = duration("lookup.partial-cache.expire-after-access", "How long a row stays after it was last used.", only(Lookup))
	cacheMissing      = boolean("lookup.partial-cache.cache-missing-key", "Also cache that a key has no row.", byDefault("true"), only(Lookup))
	oldCacheRows      = long("lookup.cache.max-rows", "Use lookup.partial-cache.max-rows.", deprecated, only(Lookup))
	oldCacheTTL       = duration("lookup.cache.ttl", "Use lookup.partial-cache.expire-after-write.", deprecated, only(Lookup))
	oldCacheMissing   = boolean("lookup.cache.caching-missing-key", "Use lookup.partial-cache.cache-missing-key.", byDefault("true"), deprecated, only(Lookup))
	JDBCLookupRetries = integer("lookup.max-retries", "How often a failed lookup is tried again.", byDefault("3"), only(Lookup))
	JDBCFlushRows     = integer("sink.buffer-flush.max-rows", "Write once this many rows wait; 0 sets no limit.", byDefault("100"), only(Sink))
	JDBCFlushInterval = duration("sink.buffer-flush.interval", "Write rows that have waited this long; 0 sets no limit.", byDefault("1s"), only(Sink))
	JDBCWriteRetries  = integer("sink.max-retries", "How often a failed write is tried again.", byDefault("3"), only(Sink))
)

// jdbcDialects are the databases that Flink's JDBC connector speaks to, by the word in their URL.
var jdbcDialects = []string{"mysql", "postgresql", "oracle", "sqlserver", "db2", "derby", "trino", "crate", "oceanbase"}

var jdbc = Connector{
	Name: "jdbc", Doc: "A database table: scanned once, looked up by key, appended to, or upserted by its primary key. The embedded engine speaks to MySQL.",
	Roles: Scan | Lookup | Sink, Embedded: true,
	Options: slices.Concat(declare(
		JDBCURL, JDBCTable, JDBCUser, JDBCPassword,
		text("driver", "The driver's class; by default the URL decides.", noEffect),
		text("compatible-mode", "The dialect of a database that has several.", noEffect),
		JDBCTimeout, JDBCSplitColumn, JDBCSplitCount, JDBCSplitLow, JDBCSplitHigh,
		integer("scan.fetch-size", "Rows fetched at a time.", byDefault("0"), only(Scan), noEffect),
		boolean("scan.auto-commit", "The driver's auto-commit flag.", byDefault("true"), only(Scan), noEffect),
		enum("filter.handling.policy", "Whether filters are left to the database.", []string{"always", "never"}, byDefault("always"), only(Scan), noEffect),
		lookupCache, cacheRows, cacheAfterWrite, cacheAfterAccess, cacheMissing, oldCacheRows, oldCacheTTL, oldCacheMissing,
		JDBCLookupRetries, JDBCFlushRows, JDBCFlushInterval, JDBCWriteRetries, sinkParallelism,
	), jdbcEmbeddedOptions),
	rules: jdbcRules,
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

func jdbcRules(c *check) {
	c.match.Bounded = true
	if c.role == Sink && len(c.PrimaryKey) > 0 {
		c.match.Changelog = types.Upserts
	}
	checkDialect(c)
	jdbcEmbeddedRules(c)
	c.together(JDBCUser.Option, JDBCPassword.Option)
	c.together(JDBCSplitColumn.Option, JDBCSplitCount.Option, JDBCSplitLow.Option, JDBCSplitHigh.Option)
	c.together(oldCacheRows.Option, oldCacheTTL.Option)
	c.atLeast(JDBCSplitCount, 1)
	c.atLeast(JDBCLookupRetries, 0)
	c.atLeast(JDBCWriteRetries, 0)
	if high, set := JDBCSplitHigh.Lookup(c.Options); set && JDBCSplitLow.Get(c.Options) > high {
		c.badValue(JDBCSplitLow.Key, "at most '%s'", JDBCSplitHigh.Key)
	}
	if JDBCTimeout.Get(c.Options) < time.Second {
		c.badValue(JDBCTimeout.Key, "at least one second")
	}
	if cache, on := JDBCCache(c.Options); on && c.role != Sink && cache == (Cache{Missing: cache.Missing}) {
		c.fail(diag.MissingOption, AtValue, lookupCache.Key, "'lookup.cache' = 'PARTIAL' needs one of %s",
			quoteAll([]string{cacheRows.Key, cacheAfterWrite.Key, cacheAfterAccess.Key}))
	}
}

func checkDialect(c *check) {
	url := JDBCURL.Get(c.Options)
	switch dialect := jdbcDialect(url); {
	case dialect == "mysql":
		c.checkTypes("MySQL", c.Columns, func(t types.Type, _ int) string {
			switch {
			case t.IsNested(), t.IsInterval(), t.Kind == types.KindOpaque:
				return "it has no such type"
			case t.IsTimestamp() && t.Precision > 6:
				return "a timestamp may have at most 6 fractional digits"
			}
			return ""
		})
	case slices.Contains(jdbcDialects, dialect):
		c.needsFlink("the embedded engine's jdbc connector speaks only to MySQL")
	default:
		p := c.badValue(JDBCURL.Key, "the JDBC URL of a known database")
		p.hint("it starts with jdbc: and one of %s", quoteAll(jdbcDialects))
		if strings.HasPrefix(url, "mysql://") && MaskValue(JDBCURL.Key, url) == url {
			p.replaceWith("jdbc:" + url)
		}
	}
}
