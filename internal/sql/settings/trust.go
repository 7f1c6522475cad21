package settings

import (
	"slices"
	"strings"
)

// The keys whose values are folders for state, and paths to restore, under their present and their old names.
var (
	StateFolders = []string{CheckpointFolder.Name, SavepointFolder.Name, "state.checkpoints.dir", "state.savepoints.dir"}
	RestorePaths = []string{RecoveryPath.Name, "execution.savepoint.path"}
)

// tuning are the prefixes of the keys that only shape a job. Flink has too many that load a class, ship a
// file or start a process for those to be listed instead.
var tuning = []string{
	"table.", "sql-client.", "parallelism.", "restart-strategy", "state.", "execution.checkpointing.", "execution.state-recovery.",
	"execution.savepoint.", "execution.runtime-mode", "execution.batch", "execution.buffer-timeout", "execution.attached",
	"pipeline.name", "pipeline.auto-watermark-interval", "pipeline.max-parallelism", "pipeline.object-reuse", "pipeline.operator-chaining",
	"sluice.", "pipeline.watermark-alignment.", "taskmanager.memory.", "taskmanager.numberOfTaskSlots", "jobmanager.memory.",
}

// MayRunCode reports whether a setting could make a cluster run code that it would not otherwise.
func MayRunCode(key, value string) bool {
	if key == Dialect.Name { // Hive's has TRANSFORM, which runs a command.
		return !strings.EqualFold(value, "default")
	}
	return !slices.ContainsFunc(tuning, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}
