package spec

import "strings"

// ConnectorName is the option that selects a connector.
var ConnectorName = Text("connector", "The connector.", Required)

// Options that every connector takes, unless it has NoCommonOptions.
var (
	// IdleTimeout overrides table.exec.source.idle-timeout for one table.
	IdleTimeout = Duration("scan.watermark.idle-timeout",
		"How long an input may be silent before it stops holding back the watermark.", Only(Scan))
	ByteRate  = Long("sluice.scan.bytes-per-second", "How fast all the readers together may read.", Only(Scan))
	Rebalance = Boolean("sluice.sink.rebalance", "Deal appended rows out to all the writers in turn.", Default("false"), Only(Sink))

	commonOptions = Declare(
		Integer("property-version", "Version of the option names.", NoEffect),
		Enum("scan.watermark.emit.strategy", "When watermarks are emitted.",
			[]string{"on-periodic", "on-event"}, Default("on-periodic"), Only(Scan)),
		IdleTimeout,
		ByteRate,
		Rebalance,
		Text("scan.watermark.alignment.group", "Sources that keep their watermarks together.", Only(Scan), NoEffect),
		Duration("scan.watermark.alignment.max-drift", "How far a source may run ahead of its group.", Only(Scan), NoEffect),
		Duration("scan.watermark.alignment.update-interval", "How often the group compares watermarks.",
			Default("1s"), Only(Scan), NoEffect),
	)
)

// Options that a connector may add to its own.
var (
	ScanParallelism = Integer("scan.parallelism", "Parallelism of the source.", Only(Scan), NoEffect)
	SinkParallelism = Integer("sink.parallelism", "Parallelism of the sink.", Only(Sink), NoEffect)

	MaxErrors = Long("sluice.errors.max-rows",
		"Set aside up to so many rows that cannot be read or written; -1 sets no limit.", Only(Scan|Sink))
	MaxErrorPercent = Float("sluice.errors.max-percent",
		"Set such rows aside, up to this percentage of the rows read.", Only(Scan|Sink))
)

// LimitsErrors reports whether a table sets dirty records aside.
func LimitsErrors(o Options) bool { return MaxErrors.IsSet(o) || MaxErrorPercent.IsSet(o) }

// EmbeddedPrefix starts the options that are Sluice's own, which Flink would refuse.
const EmbeddedPrefix = "sluice."

// EmbeddedOnly lists the keys among a table's options that only the embedded engine has.
func EmbeddedOnly(options Options) (keys []string) {
	for _, key := range sortedKeys(options) {
		if strings.HasPrefix(key, EmbeddedPrefix) {
			keys = append(keys, key)
		}
	}
	return keys
}
