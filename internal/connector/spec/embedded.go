package spec

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"sluice/internal/sql/diag"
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
	JDBCQuery       = Text("sluice.scan.query", "A MySQL query that is read in place of the table.", Only(Reading))
	JDBCWhere       = Text("sluice.scan.where", "A MySQL condition on the rows.", Only(Reading))
	JDBCSplitKey    = Text("sluice.scan.split.column", "The numeric column by which the readers share all the rows.", Only(Scan))
	JDBCSplitBy     = Enum("sluice.scan.split.strategy", "Whether they take ranges of it, or remainders.", []string{"range", "mod"}, Default("range"), Only(Scan))
	JDBCOrder       = Text("sluice.scan.order-column", "The column in whose order rows are read, and a scan resumes.", Only(Scan))
	JDBCIncrement   = Text("sluice.scan.increment.column", "Read in the order of this growing column, up to its present maximum.", Only(Scan))
	JDBCStart       = Text("sluice.scan.increment.start", "Read only above this value, or one for each reader, separated by commas.", Only(Scan))
	JDBCReached     = Text("sluice.scan.increment.reached", "Overrides the start. A saved job sets it to where its last run ended.", Only(Scan))
	JDBCBelowMax    = Boolean("sluice.scan.increment.below-max", "Include the start, and leave the maximum to the next run.", Default("false"), Only(Scan))
	JDBCPoll        = Duration("sluice.scan.increment.poll-interval", "Look for further rows this often, without end.", Only(Scan))
	JDBCWriteMode   = Enum("sluice.sink.mode", "What becomes of a stored row with the same key; update-not-null keeps its values where NULL comes. By default update with a primary key, else insert.", []string{WriteInsert, WriteReplace, WriteUpdate, WriteMerge}, Only(Sink))
	JDBCBeforeWrite = Text("sluice.sink.before.*", "MySQL statements, numbered from 1, to run once before a job writes.", Only(Sink))
	JDBCAfterWrite  = Text("sluice.sink.after.*", "The same, for when it has written all its input.", Only(Sink))

	jdbcEmbeddedOptions = Declare(MaxErrors, MaxErrorPercent, JDBCQuery, JDBCWhere, JDBCSplitKey, JDBCSplitBy, JDBCOrder,
		JDBCIncrement, JDBCStart, JDBCReached, JDBCBelowMax, JDBCPoll, JDBCWriteMode, JDBCBeforeWrite, JDBCAfterWrite)
)

// jdbcIncrementID names an incremental read, so that one read's end is never another's start. It is stored.
func jdbcIncrementID(o Options) string {
	if !JDBCIncrement.IsSet(o) {
		return ""
	}
	database, _, _ := strings.Cut(JDBCURL.Get(o), "?")
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{database, JDBCTable.Get(o), JDBCIncrement.Get(o), JDBCStart.Get(o)}))
	return hex.EncodeToString(sum[:8])
}

func jdbcEmbeddedRules(c *Check) {
	if share := MaxErrorPercent.Get(c.Options); !(share >= 0 && share <= 100) {
		c.BadValue(MaxErrorPercent.Key, "from 0 to 100")
	}
	for _, o := range Declare(JDBCStart, JDBCReached, JDBCBelowMax, JDBCPoll) {
		if o.IsSet(c.Options) && !JDBCIncrement.IsSet(c.Options) {
			c.Fail(diag.MissingOption, AtKey, o.Key, "'%s' needs '%s'", o.Key, JDBCIncrement.Key)
		}
	}
	for _, o := range Declare(JDBCSplitKey, JDBCIncrement) {
		if o.IsSet(c.Options) && JDBCSplitColumn.IsSet(c.Options) {
			c.Conflict(o.Key, JDBCSplitColumn.Key)
		}
	}
	if interval, polls := JDBCPoll.Lookup(c.Options); polls && c.Role == Scan {
		c.SetBounded(false, "remove '"+JDBCPoll.Key+"'")
		if JDBCBelowMax.Get(c.Options) {
			c.Conflict(JDBCBelowMax.Key, JDBCPoll.Key)
		} else if interval < time.Millisecond {
			c.BadValue(JDBCPoll.Key, "longer than zero")
		}
	}
}
