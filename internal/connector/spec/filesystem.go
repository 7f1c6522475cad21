package spec

import (
	"slices"
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

// Options of filesystem.
var (
	FilePath             = text("path", "A file, or a folder that is read with its subfolders.", required)
	FileFormat           = formatChoice("format", "The format of the files.", required)
	FileDefaultPartition = text("partition.default-name", "The folder name that stands for a NULL or empty partition value.", byDefault("__DEFAULT_PARTITION__"))
	FileMonitorInterval  = duration("source.monitor-interval", "How often to look for new files. Unset, the files are read once.", only(Scan))
	FilePathPattern      = text("source.path.regex-pattern", "Read only the files whose whole path matches.", only(Scan))
	FileRollSize         = size("sink.rolling-policy.file-size", "Start a new file at this size.", byDefault("128mb"), only(Sink))
	FileRollAge          = duration("sink.rolling-policy.rollover-interval", "Start a new file at this age.", byDefault("30min"), only(Sink))
	FileRollIdle         = duration("sink.rolling-policy.inactivity-interval", "Finish a file that has had no row for this long.", byDefault("30min"), only(Sink))
	FileCommitPolicy     = text("sink.partition-commit.policy.kind", "How a finished partition is announced; the embedded engine has success-file.", offering("success-file", "metastore", "custom"), only(Sink))
	FileSuccessName      = text("sink.partition-commit.success-file.name", "The name of the success file.", byDefault("_SUCCESS"), only(Sink))
)

// Metadata of filesystem.
const (
	FilePathKey = "file.path"
	FileNameKey = "file.name"
	FileSizeKey = "file.size"
	FileTimeKey = "file.modification-time"
)

var filesystem = Connector{
	Name: "filesystem", Doc: "Files in a folder, optionally in partition folders such as day=2024-03-01.",
	Roles: Scan | Sink, Embedded: true, laxFormatKeys: true,
	Options: declare(
		FilePath, FileFormat, FileDefaultPartition, FileMonitorInterval, FilePathPattern,
		enum("source.report-statistics", "Whether the optimizer may read file statistics.", []string{"ALL", "NONE"}, byDefault("ALL"), only(Scan), noEffect),
		FileRollSize, FileRollAge, FileRollIdle,
		duration("sink.rolling-policy.check-interval", "How often the ages of files are checked.", byDefault("1min"), only(Sink), noEffect),
		boolean("auto-compaction", "Merge small files after each checkpoint.", byDefault("false"), only(Sink), noEffect),
		size("compaction.file-size", "The size that compaction aims at.", only(Sink), noEffect),
		integer("compaction.parallelism", "Parallelism of compaction in batch mode.", only(Sink), noEffect),
		enum("sink.partition-commit.trigger", "The clock that decides when a partition is finished.", []string{"process-time", "partition-time"}, byDefault("process-time"), only(Sink), flinkOnly),
		duration("sink.partition-commit.delay", "How long after its time a partition is finished.", byDefault("0s"), only(Sink), flinkOnly),
		text("sink.partition-commit.watermark-time-zone", "The zone in which a watermark is compared with a partition's time.", byDefault("UTC"), only(Sink), noEffect),
		FileCommitPolicy, FileSuccessName,
		text("sink.partition-commit.policy.class", "The class of a custom policy.", only(Sink), flinkOnly),
		list("sink.partition-commit.policy.class.parameters", "The arguments of that class.", only(Sink), flinkOnly),
		text("partition.time-extractor.kind", "How a partition's time is found.", offering("default", "custom"), byDefault("default"), only(Sink), noEffect),
		text("partition.time-extractor.class", "The class of a custom extractor.", only(Sink), noEffect),
		text("partition.time-extractor.timestamp-pattern", "A partition's time, such as '$day $hour:00:00'.", only(Sink), noEffect),
		text("partition.time-extractor.timestamp-formatter", "The pattern that parses that text.", only(Sink), noEffect),
		boolean("sink.shuffle-by-partition.enable", "Send each partition's rows to one writer.", byDefault("false"), only(Sink), noEffect),
		sinkParallelism,
	),
	Metadata: []Metadata{
		{Key: FilePathKey, Type: types.String.WithNotNull(true), Doc: "The file's path."},
		{Key: FileNameKey, Type: types.String.WithNotNull(true), Doc: "The file's name."},
		{Key: FileSizeKey, Type: types.BigInt.WithNotNull(true), Doc: "The file's size in bytes."},
		{Key: FileTimeKey, Type: instant.WithNotNull(true), Doc: "When the file last changed."},
	},
	rules: filesystemRules,
}

func filesystemRules(c *check) {
	stored := slices.DeleteFunc(slices.Clone(c.Columns), func(f types.Field) bool { return slices.Contains(c.PartitionKeys, f.Name) })
	c.match.Changelog = c.formatOf(FileFormat, stored)
	c.match.Overwrite = true
	c.match.Partitioning = true
	c.setBounded(!FileMonitorInterval.isSet(c.Options), "remove '"+FileMonitorInterval.Key+"'")

	path := FilePath.Get(c.Options)
	if path == "" {
		c.badValue(FilePath.Key, "a file or a folder")
	}
	if scheme, _, found := strings.Cut(path, "://"); found && scheme != "file" {
		c.needsFlink("%s:// paths work only on Flink", scheme)
	}
	if FileFormat.Get(c.Options) == avroFormat.Name {
		c.needsFlink("Avro files are read and written only on Flink")
	}
	if c.role == Scan {
		c.checkPattern(FilePathPattern.Key)
		if interval, set := FileMonitorInterval.Lookup(c.Options); set && interval == 0 {
			c.badValue(FileMonitorInterval.Key, "longer than zero")
		}
		return
	}
	c.atLeast(sinkParallelism, 1)
	for policy := range strings.SplitSeq(FileCommitPolicy.Get(c.Options), ",") {
		policy = strings.ToLower(policy)
		switch {
		case policy == "metastore" && len(c.PartitionKeys) > 0 && !c.Batch:
			c.fail(diag.InvalidOptionValue, AtValue, FileCommitPolicy.Key, "'%s' = 'metastore' needs a Hive table", FileCommitPolicy.Key).
				hint("use 'success-file'")
		case policy == "custom":
			c.needsFlink("a custom partition commit policy works only on Flink")
		}
	}
}
