package plan

import (
	"sluice/internal/base/jar"
	"sluice/internal/sql/diag"
)

// Script is what Flink gets of a user's script: its own statements, and those that define the stored
// objects that it uses. It holds the passwords that were typed, and only the names of named secrets.
type Script struct {
	Statements []Statement `json:"statements"`
	// Steps has the settings of each Flink job; they run one after another.
	Steps []map[string]string `json:"steps"`
	// Jars are those that the script names, or that hold its functions.
	Jars []jar.Ref `json:"jars,omitempty"`
	// Needs are still to be met, by the cluster or by more jars.
	Needs []Need `json:"needs,omitempty"`
	// Tables says where each table is first used, by its name.
	Tables map[string]diag.Span `json:"tables,omitempty"`
	// Reaches are checked against the secrets' allowed hosts each time that the script is sent.
	// A script with a Doubt gets no named secret.
	Reaches []Reach `json:"reaches,omitempty"`
	Doubt   *Doubt  `json:"doubt,omitempty"`
}

// Need is a jar that the script requires, with the place in the script that requires it.
type Need struct {
	jar.Need
	Span diag.Span `json:"span"`
}

// StatementKind says when and how a statement is run.
type StatementKind string

// The kinds of statement.
const (
	// Define changes only the job's own session, so each step from its own on repeats it.
	Define StatementKind = "define"
	// Change changes something outside, once.
	Change StatementKind = "change"
	// Insert joins the job of its step, as does Query, whose rows go to a debug session.
	Insert StatementKind = "insert"
	Query  StatementKind = "query"
)

// Statement is one statement for Flink.
type Statement struct {
	Kind StatementKind `json:"kind"`
	Text string        `json:"text"`
	Step int           `json:"step"`
	// Catalog, Database and Settings are those in force for it.
	Catalog  string            `json:"catalog"`
	Database string            `json:"database"`
	Settings map[string]string `json:"settings,omitempty"`
	// Output names the result of a Query.
	Output string `json:"output,omitempty"`
	// Span is its cause in the user's script, and Origins says which parts of Text are the user's own.
	Span    diag.Span    `json:"span"`
	Origins diag.Origins `json:"origins,omitempty"`
	// Slots are in the order of the text.
	Slots []Slot `json:"slots,omitempty"`
}
