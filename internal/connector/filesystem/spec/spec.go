// Package filesystemspec declares the connector filesystem.
package filesystemspec

import (
	"path"
	"slices"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/data/calendar"
	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

var (
	scanOnly = spec.Only(spec.Scan)
	sinkOnly = spec.Only(spec.Sink)
)

// The options that the embedded engine reads.
var (
	Path             = spec.Text("path", "A file, or a folder that is read with its subfolders.", spec.Required, spec.LocalPath)
	Format           = spec.FormatChoice("format", "The format of the files.", spec.Required)
	DefaultPartition = spec.Text("partition.default-name", "The folder name that stands for a NULL or empty partition value.",
		spec.Default("__DEFAULT_PARTITION__"))

	MonitorInterval = spec.Duration("source.monitor-interval", "How often to look for new files. Unset, the files are read once.", scanOnly)
	PathPattern     = spec.Text("source.path.regex-pattern", "Read only the files whose whole path matches.", scanOnly)

	RollSize = spec.Size("sink.rolling-policy.file-size", "Start a new file at this size.", spec.Default("128mb"), sinkOnly)
	RollAge  = spec.Duration("sink.rolling-policy.rollover-interval", "Start a new file at this age.", spec.Default("30min"), sinkOnly)
	RollIdle = spec.Duration("sink.rolling-policy.inactivity-interval", "Finish a file that has had no row for this long.",
		spec.Default("30min"), sinkOnly)

	Compression = spec.Enum("sluice.sink.compression", "How the files are compressed; their names get the usual extension.",
		[]string{"none", "gzip", "bzip2", "deflate"}, spec.Default("none"), sinkOnly)

	CommitPolicy = spec.Text("sink.partition-commit.policy.kind",
		"How a finished partition is announced; the embedded engine has success-file.",
		spec.Offering("success-file", "metastore", "custom"), sinkOnly)
	SuccessName = spec.Text("sink.partition-commit.success-file.name", "The name of the success file.",
		spec.Default("_SUCCESS"), sinkOnly)
	CommitTrigger = spec.Enum("sink.partition-commit.trigger", "The clock that decides when a partition is finished.",
		[]string{"process-time", "partition-time"}, spec.Default("process-time"), sinkOnly)
	CommitDelay = spec.Duration("sink.partition-commit.delay", "How long after its time a partition is finished.",
		spec.Default("0s"), sinkOnly)
	CommitZone = spec.Text("sink.partition-commit.watermark-time-zone",
		"The zone in which a watermark is compared with a partition's time.",
		spec.Default("UTC"), sinkOnly)

	timeExtractor = spec.Text("partition.time-extractor.kind", "How a partition's time is found; custom works only on Flink.",
		spec.Offering("default", "custom"), spec.Default("default"), sinkOnly)
	TimePattern = spec.Text("partition.time-extractor.timestamp-pattern", "A partition's time, such as '$day $hour:00:00'.", sinkOnly)
	TimeFormat  = spec.Text("partition.time-extractor.timestamp-formatter", "The pattern that parses that text.", sinkOnly)
)

var options = spec.Declare(
	Path, Format, DefaultPartition, MonitorInterval, PathPattern,
	spec.Enum("source.report-statistics", "Whether the optimizer may read file statistics.",
		[]string{"ALL", "NONE"}, spec.Default("ALL"), scanOnly, spec.NoEffect),

	RollSize, RollAge, RollIdle,
	spec.Duration("sink.rolling-policy.check-interval", "How often the ages of files are checked.",
		spec.Default("1min"), sinkOnly, spec.NoEffect),

	spec.Boolean("auto-compaction", "Merge small files after each checkpoint.", spec.Default("false"), sinkOnly, spec.NoEffect),
	spec.Size("compaction.file-size", "The size that compaction aims at.", sinkOnly, spec.NoEffect),
	spec.Integer("compaction.parallelism", "Parallelism of compaction in batch mode.", sinkOnly, spec.NoEffect),

	CommitTrigger, CommitDelay, CommitZone,
	CommitPolicy, SuccessName,
	spec.Text("sink.partition-commit.policy.class", "The class of a custom policy.", sinkOnly, spec.FlinkOnly),
	spec.List("sink.partition-commit.policy.class.parameters", "The arguments of that class.", sinkOnly, spec.FlinkOnly),

	timeExtractor,
	spec.Text("partition.time-extractor.class", "The class of a custom extractor.", sinkOnly, spec.NoEffect),
	TimePattern, TimeFormat,

	spec.Boolean("sink.shuffle-by-partition.enable", "Send each partition's rows to one writer.",
		spec.Default("false"), sinkOnly, spec.NoEffect),
	spec.SinkParallelism, Compression,
)

// The metadata keys.
const (
	PathKey = "file.path"
	NameKey = "file.name"
	SizeKey = "file.size"
	TimeKey = "file.modification-time"
)

// Connector is the declaration.
var Connector = &spec.Connector{
	Name:    "filesystem",
	Doc:     "Files in a folder, optionally in partition folders such as day=2024-03-01.",
	Aliases: []string{"file", "hdfs", "s3", "csv"},
	Roles:   spec.Scan | spec.Sink,
	Options: options,
	Metadata: []spec.Metadata{
		{Key: PathKey, Type: types.String.WithNotNull(true), Doc: "The file's path."},
		{Key: NameKey, Type: types.String.WithNotNull(true), Doc: "The file's name."},
		{Key: SizeKey, Type: types.BigInt.WithNotNull(true), Doc: "The file's size in bytes."},
		{Key: TimeKey, Type: types.TimestampLTZ(3).WithNotNull(true), Doc: "When the file last changed."},
	},
	Rules:      rules,
	Legacy:     &spec.Legacy{Keys: map[string]string{"path": Path.Key}},
	DebugInput: spec.DebugLive,
	Location:   location,
	Shipped:    true,

	IgnoresUnknownFormatKeys: true,
}

func location(options spec.Options) string {
	folder := strings.TrimPrefix(Path.Get(options), "file://")
	if strings.Contains(folder, "://") {
		return mask.Value(Path.Key, strings.TrimRight(folder, "/"))
	}
	return path.Clean(strings.TrimPrefix(folder, "file:"))
}

func rules(c *spec.Check) {
	isPartitionKey := func(f types.Field) bool { return slices.Contains(c.PartitionKeys, f.Name) }
	stored := slices.DeleteFunc(slices.Clone(c.Columns), isPartitionKey)
	c.Match.Changelog = c.CheckFormat(Format, stored)
	c.Match.Overwrite = true
	c.Match.Partitioning = true
	c.SetBounded(!MonitorInterval.IsSet(c.Options), "remove '"+MonitorInterval.Key+"'")

	if Path.Get(c.Options) == "" {
		c.BadValue(Path.Key, "a file or a folder")
	}
	if scheme, _, found := strings.Cut(Path.Get(c.Options), "://"); found && scheme != "file" {
		c.NeedsFlink("%s:// paths work only on Flink", scheme)
	}
	if Format.Get(c.Options) == "avro" {
		c.NeedsFlink("Avro files are read and written only on Flink")
	}

	if c.Role == spec.Scan {
		sourceRules(c)
	} else {
		sinkRules(c)
	}
}

func sourceRules(c *spec.Check) {
	c.CheckPattern(PathPattern.Key)
	if interval, set := MonitorInterval.Lookup(c.Options); set && interval == 0 {
		c.BadValue(MonitorInterval.Key, "longer than zero")
	}
}

func sinkRules(c *spec.Check) {
	c.AtLeast(spec.SinkParallelism, 1)
	for policy := range strings.SplitSeq(strings.ToLower(CommitPolicy.Get(c.Options)), ",") {
		switch {
		case policy == "metastore" && len(c.PartitionKeys) > 0 && !c.Batch:
			c.Fail(diag.InvalidOptionValue, spec.AtValue, CommitPolicy.Key, "'%s' = 'metastore' needs a Hive table", CommitPolicy.Key).
				WithHint("use 'success-file'")
		case policy == "custom":
			c.NeedsFlink("a custom partition commit policy works only on Flink")
		case policy == "success-file" && len(c.PartitionKeys) == 0 && !c.Batch:
			c.Warn(diag.IgnoredOption, spec.AtValue, CommitPolicy.Key, "on a stream, only a table with partitions gets a success file")
		case policy != "" && !slices.Contains(CommitPolicy.Values, policy):
			c.Warn(diag.IgnoredOption, spec.AtValue, CommitPolicy.Key, "there is no policy '%s'; Flink fails on it", policy).
				Suggest(policy, CommitPolicy.Values)
		}
	}
	if CommitTrigger.Get(c.Options) != "partition-time" {
		return
	}

	if timeExtractor.Get(c.Options) != "default" {
		c.NeedsFlink("a custom extractor of a partition's time works only on Flink")
	}
	if _, err := calendar.Compile(TimeFormat.Get(c.Options)); err != nil {
		c.NeedsFlink("the pattern in '%s' works only on Flink", TimeFormat.Key)
	}
	if _, err := calendar.Zone(CommitZone.Get(c.Options)); err != nil {
		c.BadValue(CommitZone.Key, "a time zone, such as 'Asia/Shanghai'")
	}
}
