package spec

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"sluice/internal/sql/diag"
)

// embeddedPrefix starts the options that are Sluice's own, which Flink would refuse.
const embeddedPrefix = "sluice."

// EmbeddedOnly lists the keys among a table's options that only the embedded engine has.
func EmbeddedOnly(options Options) (keys []string) {
	for _, key := range sortedKeys(options) {
		if strings.HasPrefix(key, embeddedPrefix) {
			keys = append(keys, key)
		}
	}
	return keys
}

// Options of every connector.
var (
	ByteRate  = long("sluice.scan.bytes-per-second", "How fast all the readers together may read.", only(Scan))
	Rebalance = boolean("sluice.sink.rebalance", "Deal appended rows out to all the writers in turn.", byDefault("false"), only(Sink))
)

// The ways in which jdbc writes a row.
const (
	WriteInsert  = "insert"
	WriteReplace = "replace"
	WriteUpdate  = "update"
	WriteMerge   = "update-not-null"
)

// Options of jdbc.
var (
	MaxErrors       = long("sluice.errors.max-rows", "Set aside up to so many rows that cannot be read or written; -1 sets no limit.", only(Scan|Sink))
	MaxErrorPercent = float("sluice.errors.max-percent", "Set such rows aside, up to this percentage of the rows read.", only(Scan|Sink))

	JDBCQuery       = text("sluice.scan.query", "A MySQL query that is read in place of the table.", only(reading))
	JDBCWhere       = text("sluice.scan.where", "A MySQL condition on the rows.", only(reading))
	JDBCSplitKey    = text("sluice.scan.split.column", "The numeric column by which the readers share all the rows.", only(Scan))
	JDBCSplitBy     = enum("sluice.scan.split.strategy", "Whether they take ranges of it, or remainders.", []string{"range", "mod"}, byDefault("range"), only(Scan))
	JDBCOrder       = text("sluice.scan.order-column", "The column in whose order rows are read, and a scan resumes.", only(Scan))
	JDBCIncrement   = text("sluice.scan.increment.column", "Read in the order of this growing column, up to its present maximum.", only(Scan))
	JDBCStart       = text("sluice.scan.increment.start", "Read only above this value, or one for each reader, separated by commas.", only(Scan))
	JDBCReached     = text("sluice.scan.increment.reached", "Overrides the start. A saved job sets it to where its last run ended.", only(Scan))
	JDBCBelowMax    = boolean("sluice.scan.increment.below-max", "Include the start, and leave the maximum to the next run.", byDefault("false"), only(Scan))
	JDBCPoll        = duration("sluice.scan.increment.poll-interval", "Look for further rows this often, without end.", only(Scan))
	JDBCWriteMode   = enum("sluice.sink.mode", "What becomes of a stored row with the same key; update-not-null keeps its values where NULL comes. By default update with a primary key, else insert.", []string{WriteInsert, WriteReplace, WriteUpdate, WriteMerge}, only(Sink))
	JDBCBeforeWrite = text("sluice.sink.before.*", "MySQL statements, numbered from 1, to run once before a job writes.", only(Sink))
	JDBCAfterWrite  = text("sluice.sink.after.*", "The same, for when it has written all its input.", only(Sink))

	jdbcEmbeddedOptions = declare(MaxErrors, MaxErrorPercent, JDBCQuery, JDBCWhere, JDBCSplitKey, JDBCSplitBy, JDBCOrder,
		JDBCIncrement, JDBCStart, JDBCReached, JDBCBelowMax, JDBCPoll, JDBCWriteMode, JDBCBeforeWrite, JDBCAfterWrite)
)

// LimitsErrors reports whether a table sets dirty records aside.
func LimitsErrors(o Options) bool { return MaxErrors.isSet(o) || MaxErrorPercent.isSet(o) }

// IncrementID names an incremental read, so that one read's end is never another's start. It is stored.
func IncrementID(o Options) string {
	if !JDBCIncrement.isSet(o) {
		return ""
	}
	database, _, _ := strings.Cut(JDBCURL.Get(o), "?")
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{database, JDBCTable.Get(o), JDBCIncrement.Get(o), JDBCStart.Get(o)}))
	return hex.EncodeToString(sum[:8])
}

func jdbcEmbeddedRules(c *check) {
	if share := MaxErrorPercent.Get(c.Options); !(share >= 0 && share <= 100) {
		c.badValue(MaxErrorPercent.Key, "from 0 to 100")
	}
	for _, o := range declare(JDBCStart, JDBCReached, JDBCBelowMax, JDBCPoll) {
		if o.isSet(c.Options) && !JDBCIncrement.isSet(c.Options) {
			c.fail(diag.MissingOption, AtKey, o.Key, "'%s' needs '%s'", o.Key, JDBCIncrement.Key)
		}
	}
	for _, o := range declare(JDBCSplitKey, JDBCIncrement) {
		if o.isSet(c.Options) && JDBCSplitColumn.isSet(c.Options) {
			c.conflict(o.Key, JDBCSplitColumn.Key)
		}
	}
	if interval, polls := JDBCPoll.Lookup(c.Options); polls && c.role == Scan {
		c.setBounded(false, "remove '"+JDBCPoll.Key+"'")
		if JDBCBelowMax.Get(c.Options) {
			c.conflict(JDBCBelowMax.Key, JDBCPoll.Key)
		} else if interval < time.Millisecond {
			c.badValue(JDBCPoll.Key, "longer than zero")
		}
	}
}
