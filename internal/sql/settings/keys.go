package settings

// The keys that Sluice acts on. An enum reads as it is spelt here.
var (
	RuntimeMode = honour("execution.runtime-mode", enum("streaming", "batch", "automatic"), "streaming",
		"Whether queries run over unbounded streams or over bounded input.")
	// TimeZone reads as a name of the tz database, or as "GMT+hh:mm".
	TimeZone = honour("table.local-time-zone", zone, "default",
		"The zone in which TIMESTAMP_LTZ values are shown, cast and cut into windows. The embedded engine's default is UTC.")
	StateTTL = honour("table.exec.state.ttl", duration, "0 ms",
		"How long state that is not updated is kept. Zero keeps it for ever.")
	IdleTimeout = honour("table.exec.source.idle-timeout", duration, "0 ms",
		"How long a source may be silent before it stops holding back the watermark. Zero waits for ever.")
	WatermarkInterval = honour("pipeline.auto-watermark-interval", duration, "200 ms",
		"How often sources emit a watermark.")
	Parallelism = honour("parallelism.default", integer, "1",
		"How many copies of each operator run.")
	TableParallelism = honour("table.exec.resource.default-parallelism", integer, "-1",
		"Overrides parallelism.default, unless it is -1.")
	JobName = honour("pipeline.name", text, "",
		"The name of the job.")
	CheckpointInterval = honour("execution.checkpointing.interval", duration, "",
		"How often a checkpoint is taken. Unset, none is.")
	CheckpointFolder    = honour("execution.checkpointing.dir", text, "", "Where Flink writes checkpoints.")
	SavepointFolder     = honour("execution.checkpointing.savepoint-dir", text, "", "Where Flink writes savepoints.")
	RetainedCheckpoints = honour("execution.checkpointing.num-retained", integer, "1",
		"How many checkpoints are kept. Unset, the embedded engine keeps three.")
	CheckpointRetention = honour("execution.checkpointing.externalized-checkpoint-retention",
		enum("DELETE_ON_CANCELLATION", "RETAIN_ON_CANCELLATION", "NO_EXTERNALIZED_CHECKPOINTS"), "NO_EXTERNALIZED_CHECKPOINTS",
		"Whether Flink's checkpoints outlive their job.")
	RecoveryPath  = honour("execution.state-recovery.path", text, "", "The savepoint that a job's first run starts from.")
	SkipUnclaimed = honour("execution.state-recovery.ignore-unclaimed-state", boolean, "false",
		"Skips state of that savepoint that no operator claims.")
	StateBackend    = honour("state.backend.type", text, "hashmap", "Where Flink keeps state: hashmap, rocksdb or forst.")
	RestartStrategy = honour("restart-strategy.type", text, "",
		"How a failed job restarts: none, fixed-delay, failure-rate or exponential-delay.")
	RestartAttempts = honour("restart-strategy.fixed-delay.attempts", integer, "1", "How often the fixed-delay strategy restarts.")
	RestartDelay    = honour("restart-strategy.fixed-delay.delay", duration, "1 s", "How long the fixed-delay strategy waits.")
	RestartRate     = honour("restart-strategy.failure-rate.max-failures-per-interval", integer, "1",
		"How often the failure-rate strategy restarts within its interval.")
	RestartRateInterval = honour("restart-strategy.failure-rate.failure-rate-interval", duration, "1 min",
		"The interval of the failure-rate strategy.")
	RestartRateDelay = honour("restart-strategy.failure-rate.delay", duration, "1 s", "How long the failure-rate strategy waits.")
	BackoffAttempts  = honour("restart-strategy.exponential-delay.attempts-before-reset-backoff", integer, "2147483647",
		"How often the exponential-delay strategy restarts before its delay is reset.")
	BackoffReset = honour("restart-strategy.exponential-delay.reset-backoff-threshold", duration, "1 h",
		"How long a failure counts for the exponential-delay strategy.")
	BackoffFirst = honour("restart-strategy.exponential-delay.initial-backoff", duration, "1 s",
		"The first delay of the exponential-delay strategy.")
	BackoffMost = honour("restart-strategy.exponential-delay.max-backoff", duration, "1 min",
		"The longest delay of the exponential-delay strategy.")
	BackoffFactor = honour("restart-strategy.exponential-delay.backoff-multiplier", number, "1.5",
		"What each delay of the exponential-delay strategy is multiplied by.")
	OutageTimeout = honour("sluice.outage.timeout", duration, "",
		"How long the embedded engine waits for a system that is down. Unset, a bounded job waits 15 minutes, and an endless one for ever.")
	MiniBatch = honour("table.exec.mini-batch.enabled", boolean, "false",
		"Buffers input so that state is touched less often. It needs a latency and a size. "+
			"On the embedded engine, GROUP BY then emits one update for a group's rows in each batch, and waits for nothing.")
	MiniBatchLatency = honour("table.exec.mini-batch.allow-latency", duration, "0 ms",
		"The longest that a mini-batch buffers.")
	MiniBatchSize = honour("table.exec.mini-batch.size", integer, "-1",
		"The most rows that a mini-batch buffers.")
	NotNullEnforcer = honour("table.exec.sink.not-null-enforcer", enum("ERROR", "DROP"), "ERROR",
		"What happens to a row that has NULL in a sink's NOT NULL column.")
	LengthEnforcer = honour("table.exec.sink.type-length-enforcer", enum("IGNORE", "TRIM_PAD", "ERROR"), "IGNORE",
		"What happens to a string that does not fit the length of a sink's column.")
	UpsertMaterialize = honour("table.exec.sink.upsert-materialize", enum("NONE", "AUTO", "FORCE"), "AUTO",
		"Whether changes are put in order by the sink's key before they are written.")
	CDCEventsDuplicate = honour("table.exec.source.cdc-events-duplicate", boolean, "false",
		"Removes repeated change events, by the source's primary key.")
	LegacyCast = honour("table.exec.legacy-cast-behaviour", enum("ENABLED", "DISABLED"), "DISABLED",
		"Makes CAST behave as it did before Flink 1.15.")
	OptionHints = honour("table.dynamic-table-options.enabled", boolean, "true",
		"Allows OPTIONS hints.")
	Dialect = honour("table.sql-dialect", enum("default", "hive"), "default",
		"The SQL dialect. Statements in the Hive dialect are left unverified.")
	ColumnExpansion = honour("table.column-expansion-strategy", text, "",
		"Which virtual metadata columns * leaves out: EXCLUDE_ALIASED_VIRTUAL_METADATA_COLUMNS, "+
			"EXCLUDE_DEFAULT_VIRTUAL_METADATA_COLUMNS, or both with ';' between.")
)

// Batch reports whether queries are planned in batch mode.
func (v Values) Batch() bool { return RuntimeMode.Get(v) == "batch" }

// Keys that only Flink acts on. It has many more; these are the ones that scripts commonly set.
func init() {
	declare("execution.checkpointing.mode", enum("EXACTLY_ONCE", "AT_LEAST_ONCE"), "EXACTLY_ONCE", "Whether barriers are aligned.")
	declare("execution.checkpointing.timeout", duration, "10 min", "How long a checkpoint may take.")
	declare("execution.checkpointing.min-pause", duration, "0 ms", "The least time between two checkpoints.")
	declare("execution.checkpointing.incremental", boolean, "false", "Writes only what changed since the last checkpoint.")
	declare("execution.checkpointing.max-concurrent-checkpoints", integer, "1", "How many checkpoints may be under way at once.")
	declare("execution.checkpointing.tolerable-failed-checkpoints", integer, "0",
		"How many checkpoints in a row may fail before the job does.")
	declare("execution.checkpointing.unaligned.enabled", boolean, "false", "Lets barriers overtake buffered rows.")
	declare("pipeline.max-parallelism", integer, "-1", "The number of key groups, which limits rescaling. -1 lets Flink choose.")
	declare("pipeline.object-reuse", boolean, "false", "Lets chained operators share row objects.")
	declare("pipeline.operator-chaining.enabled", boolean, "true", "Runs neighbouring operators in one thread.")
	declare("table.dml-sync", boolean, "false", "Makes Flink's own client wait for each INSERT.")
	declare("table.exec.async-lookup.buffer-capacity", integer, "100", "How many asynchronous lookups may be pending.")
	declare("table.exec.async-lookup.output-mode", enum("ORDERED", "ALLOW_UNORDERED"), "ORDERED",
		"Whether asynchronous lookups keep the order of rows.")
	declare("table.exec.async-lookup.timeout", duration, "3 min", "How long an asynchronous lookup may take.")
	declare("table.exec.rank.topn-cache-size", integer, "10000", "How many rows a top-N caches.")
	declare("table.exec.sink.keyed-shuffle", enum("NONE", "AUTO", "FORCE"), "AUTO", "Whether rows are routed to a sink by its key.")
	declare("table.exec.uid.generation", enum("PLAN_ONLY", "ALWAYS", "DISABLED"), "PLAN_ONLY",
		"When operators get explicit ids. ALWAYS can defeat a restore.")
	declare("table.exec.resource.sort.memory", size, "128 mb", "The weight of a batch sort's managed memory.")
	declare("table.optimizer.agg-phase-strategy", enum("AUTO", "ONE_PHASE", "TWO_PHASE"), "AUTO",
		"Whether rows are aggregated before they are exchanged.")
	declare("table.optimizer.distinct-agg.split.enabled", boolean, "false", "Spreads a skewed DISTINCT aggregate over two levels.")
	declare("table.optimizer.distinct-agg.split.bucket-num", integer, "1024", "The buckets of a split DISTINCT aggregate.")
	declare("table.optimizer.join-reorder-enabled", boolean, "false", "Lets the optimiser reorder joins.")
	declare("table.optimizer.multi-join.enabled", boolean, "false", "Merges joins on a common key into one operator.")
	declare("table.optimizer.non-deterministic-update.strategy", enum("TRY_RESOLVE", "IGNORE"), "IGNORE",
		"Whether updates that cannot be retracted reliably are checked for.")
	declare("table.optimizer.reuse-source-enabled", boolean, "true", "Reads a table once for all its uses.")
	declare("table.optimizer.reuse-sub-plan-enabled", boolean, "true", "Computes a repeated subquery once.")
	declare("table.rtas-ctas.atomicity-enabled", boolean, "false", "Creates the table of CREATE TABLE AS only if its job succeeds.")
}
