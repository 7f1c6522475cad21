package spec

// Loss is a way in which data does not arrive as it was, while the job goes on. Each is counted, and a run reports the totals.
type Loss struct {
	// Counter is its name among an operator's metrics.
	Counter string
	// Noun and Fate make the sentence "3 records were skipped".
	Noun, Fate string
}

// The losses.
var (
	SkippedRecords = Loss{"skipped_records", "record", "skipped as unreadable"}
	EmptyRecords   = Loss{"empty_records", "message", "skipped for having no value"}
	MissedRecords  = Loss{"missed_records", "record", "passed over at a gap in the log"}
	NulledFields   = Loss{"nulled_fields", "field", "read as NULL in place of an unreadable value"}
	RoundedValues  = Loss{"rounded_values", "value", "rounded to fewer digits"}
	// UnappliedChanges are counted by the operators, and the others by connectors.
	UnappliedChanges = Loss{"unapplied_changes", "retraction", "ignored for lack of the row to take back"}
)

// Losses lists them.
var Losses = []Loss{SkippedRecords, EmptyRecords, MissedRecords, NulledFields, RoundedValues, UnappliedChanges}
