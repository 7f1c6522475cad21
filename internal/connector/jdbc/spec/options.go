package jdbcspec

import (
	"time"

	"sluice/internal/connector/spec"
)

var (
	onScan    = spec.Only(spec.Scan)
	onLookup  = spec.Only(spec.Lookup)
	onReading = spec.Only(spec.Reading)
	onSink    = spec.Only(spec.Sink)
)

// Flink's options.
var (
	URL      = spec.Text("url", "The database, such as jdbc:mysql://host:3306/shop.", spec.Required)
	Table    = spec.Text("table-name", "The table in that database.", spec.Required)
	User     = spec.Text("username", "The user to log in as.")
	Password = spec.Text("password", "That user's password.", spec.Secret)
	timeout  = spec.Duration("connection.max-retry-timeout", "How long Flink waits when it checks a connection.",
		spec.Default("60s"), spec.NoEffect)

	PartitionColumn = spec.Text("scan.partition.column", "The numeric column by which a scan is split.", onScan)
	PartitionCount  = spec.Integer("scan.partition.num", "Into how many parts.", onScan)
	PartitionLow    = spec.Long("scan.partition.lower-bound", "The least value read; rows below it are left out.", onScan)
	PartitionHigh   = spec.Long("scan.partition.upper-bound", "The greatest value read; rows above it are left out.", onScan)
	FilterPolicy    = spec.Enum("filter.handling.policy", "Whether Flink leaves filters to the database.", []string{"always", "never"},
		spec.Default("always"), onScan, spec.NoEffect)

	lookupCache = spec.Enum("lookup.cache", "Whether looked-up rows are cached.", []string{"NONE", "PARTIAL"},
		spec.Default("NONE"), onLookup)
	cacheRows        = spec.Long("lookup.partial-cache.max-rows", "The most rows cached.", onLookup)
	cacheAfterWrite  = spec.Duration("lookup.partial-cache.expire-after-write", "How long a row stays after it was loaded.", onLookup)
	cacheAfterAccess = spec.Duration("lookup.partial-cache.expire-after-access", "How long a row stays after it was last used.", onLookup)
	cacheMissing     = spec.Boolean("lookup.partial-cache.cache-missing-key", "Also cache that a key has no row.",
		spec.Default("true"), onLookup)
	oldCacheRows    = spec.Long("lookup.cache.max-rows", "Use lookup.partial-cache.max-rows.", spec.Deprecated, onLookup)
	oldCacheTTL     = spec.Duration("lookup.cache.ttl", "Use lookup.partial-cache.expire-after-write.", spec.Deprecated, onLookup)
	oldCacheMissing = spec.Boolean("lookup.cache.caching-missing-key", "Use lookup.partial-cache.cache-missing-key.",
		spec.Default("true"), spec.Deprecated, onLookup)
	LookupRetries = spec.Integer("lookup.max-retries", "How often a failed lookup is tried again.", spec.Default("3"), onLookup)

	FlushRows = spec.Integer("sink.buffer-flush.max-rows", "Write once this many rows wait; 0 sets no limit.",
		spec.Default("100"), onSink)
	FlushInterval = spec.Duration("sink.buffer-flush.interval", "Write rows that have waited this long; 0 sets no limit.",
		spec.Default("1s"), onSink)
	WriteRetries = spec.Integer("sink.max-retries", "How often a failed write is tried again.", spec.Default("3"), onSink)
)

// The ways to write a row.
const (
	WriteInsert  = "insert"
	WriteReplace = "replace"
	WriteUpdate  = "update"
	WriteMerge   = "update-not-null"
)

// The options that only the embedded engine has.
var (
	Query       = spec.Text("sluice.scan.query", "A query in the database's own SQL, which is read in place of the table.", onReading)
	Where       = spec.Text("sluice.scan.where", "A condition on the rows, in the database's own SQL.", onReading)
	SplitColumn = spec.Text("sluice.scan.split.column", "The numeric column by which the readers share all the rows.", onScan)
	SplitBy     = spec.Enum("sluice.scan.split.strategy", "Whether they take ranges of it, or remainders.", []string{"range", "mod"},
		spec.Default("range"), onScan)
	OrderColumn = spec.Text("sluice.scan.order-column", "The column in whose order rows are read, and a scan resumes.", onScan)

	Increment = spec.Text("sluice.scan.increment.column", "Read in the order of this growing column, up to its present maximum.", onScan)
	Start     = spec.Text("sluice.scan.increment.start", "Read only above this value, or one for each reader, separated by commas.", onScan)
	Reached   = spec.Text("sluice.scan.increment.reached", "Overrides the start. A saved job sets it to where its last run ended.", onScan)
	BelowMax  = spec.Boolean("sluice.scan.increment.below-max", "Include the start, and leave the maximum to the next run.",
		spec.Default("false"), onScan)
	Poll = spec.Duration("sluice.scan.increment.poll-interval", "Look for further rows this often, without end.", onScan)

	WriteMode = spec.Enum("sluice.sink.mode",
		"What becomes of a stored row with the same key; update-not-null keeps its values where NULL comes. "+
			"By default update with a primary key, else insert.",
		[]string{WriteInsert, WriteReplace, WriteUpdate, WriteMerge}, onSink)
	BeforeWrite = spec.Text("sluice.sink.before.*", "The database's statements, numbered from 1, to run once before a job writes.", onSink)
	AfterWrite  = spec.Text("sluice.sink.after.*", "The same, for when it has written all its input.", onSink)
)

var options = spec.Declare(
	URL, Table, User, Password,
	spec.Text("driver", "The driver's class; by default the URL decides.", spec.NoEffect),
	spec.Text("compatible-mode", "The dialect of a database that has several.", spec.NoEffect),
	timeout, PartitionColumn, PartitionCount, PartitionLow, PartitionHigh,
	spec.Integer("scan.fetch-size", "Rows fetched at a time.", spec.Default("0"), onScan, spec.NoEffect),
	spec.Boolean("scan.auto-commit", "The driver's auto-commit flag.", spec.Default("true"), onScan, spec.NoEffect),
	FilterPolicy,
	lookupCache, cacheRows, cacheAfterWrite, cacheAfterAccess, cacheMissing, oldCacheRows, oldCacheTTL, oldCacheMissing, LookupRetries,
	FlushRows, FlushInterval, WriteRetries, spec.SinkParallelism,
	spec.MaxErrors, spec.MaxErrorPercent, Query, Where, SplitColumn, SplitBy, OrderColumn,
	Increment, Start, Reached, BelowMax, Poll, WriteMode, BeforeWrite, AfterWrite,
)

// Cache describes a lookup cache. A zero limit is no limit.
type Cache struct {
	Rows                    int64
	AfterWrite, AfterAccess time.Duration
	Missing                 bool
}

// CacheOf returns the lookup cache that the options ask for, if any.
func CacheOf(o spec.Options) (Cache, bool) {
	if lookupCache.Get(o) == "PARTIAL" {
		return Cache{cacheRows.Get(o), cacheAfterWrite.Get(o), cacheAfterAccess.Get(o), cacheMissing.Get(o)}, true
	}
	old := Cache{Rows: oldCacheRows.Get(o), AfterWrite: oldCacheTTL.Get(o), Missing: oldCacheMissing.Get(o)}
	return old, old.Rows > 0 && old.AfterWrite > 0
}
