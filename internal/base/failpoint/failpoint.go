// Package failpoint names the places at which a test may interrupt the program, to show that a crash there loses nothing.
//
// Only Go code can attach an action to a point, and only tests do. No flag, variable or setting reaches this package, so
// in a released binary a point does nothing.
package failpoint

import "sync"

// Point is a named place in the program.
type Point string

// The steps of a checkpoint, in their order.
const (
	// CheckpointPrepared is reached when the operators have saved their state, and the sinks have prepared their commits.
	CheckpointPrepared Point = "checkpoint-prepared"
	// CheckpointWritten is reached when the file is whole and on disk, but still a draft.
	CheckpointWritten Point = "checkpoint-written"
	// CheckpointStored is reached when a restore would find the checkpoint, and no sink has committed yet.
	CheckpointStored Point = "checkpoint-stored"
	// SinkPartCommitted is reached each time that a sink has published one part of its commit, such as a file or a transaction.
	SinkPartCommitted Point = "sink-part-committed"
	// CheckpointCommitted is reached when every sink has committed, which is not yet recorded.
	CheckpointCommitted Point = "checkpoint-committed"
	// CheckpointMarked is reached when the commit is recorded, and older checkpoints are not yet removed.
	CheckpointMarked Point = "checkpoint-marked"
)

var actions sync.Map // Point -> func().

// Reach runs the point's action, if it has one.
func (p Point) Reach() {
	if action, attached := actions.Load(p); attached {
		action.(func())()
	}
}

// Attach has every goroutine that reaches the point call action, for the rest of the process's life.
func (p Point) Attach(action func()) { actions.Store(p, action) }
