package executor

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"time"

	"sluice/internal/plan"
)

// Run is one job for an engine. A batch script of several steps is several
// runs, each with its own ID, submitted one after the other has finished.
type Run struct {
	// ID comes from NewID, and is stored before the run is submitted.
	ID   string
	Name string
	// Step picks the dataflow, or the INSERTs among Statements, to run.
	Step int
	// Dataflows is the whole script as the embedded engine receives it.
	Dataflows []*plan.Dataflow
	// Statements is the whole script as Flink receives it.
	Statements []plan.FlinkStatement
	// Jars are the functions and connectors that Flink needs for the script.
	Jars     []Jar
	Settings Settings
	// Restore is nil for a start with empty state.
	Restore *Restore
	// Secrets are the values that no error may show.
	Secrets []string
}

// Jar is a Java archive, read only when it has to be sent.
type Jar struct {
	Name   string
	SHA256 string
	Read   func(ctx context.Context) ([]byte, error)
}

// Settings tune a run. What is left at zero is the engine's own choice, and a
// SET statement in the script wins over a setting.
type Settings struct {
	Parallelism        int
	CheckpointInterval time.Duration
	// CheckpointDir receives one folder of checkpoints for each run ID.
	CheckpointDir string
	// StateBackend is "hashmap", "rocksdb" or "forst".
	StateBackend string
	StateTTL     time.Duration
	Restart      Restart
	// Config holds Flink's configuration keys, and wins over the fields above.
	Config map[string]string
}

// Restart is how an engine restarts a run that fails, under the same ID.
type Restart struct {
	// Strategy is "none", "fixed-delay", "failure-rate" or "exponential-delay".
	Strategy string
	Attempts int
	Delay    time.Duration
}

// Restore names the state that a run starts from.
type Restore struct {
	// Path is a savepoint or a retained checkpoint.
	Path string
	// AllowUnmatched drops state that no operator of the run claims.
	AllowUnmatched bool
}

// NewID returns an id for a run or a savepoint trigger, in the form that Flink
// demands: 32 hexadecimal digits.
func NewID() string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // It never fails.
	return hex.EncodeToString(id[:])
}
