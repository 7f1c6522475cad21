package flinkx

import (
	"strconv"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/settings"
)

// dirtyRowsKey is ChunJun's error limit, at which a job fails.
const dirtyRowsKey = "chunjun.dirty-data.max-rows"

// maxChannels is Flink's own bound on parallelism.
const maxChannels = 1 << 15

func (t *translator) readSettings() {
	speed := t.object(t.setting.get("speed"))
	channels := func(v *value, inherited int64) int64 {
		if n := t.integer(v, 0, -1); n > maxChannels {
			t.bad(v, "this must be at most %d", maxChannels)
		} else if n > 0 {
			return n
		}
		return inherited
	}
	all := channels(speed.get("channel"), 1)
	t.readers = channels(speed.get("readerChannel"), all)
	t.writers = channels(speed.get("writerChannel"), all)

	limit := t.object(t.setting.get("errorLimit"))
	record := limit.get("record")
	percentage := limit.get("percentage")
	most := t.integer(record, 0, anyInteger)
	share, err := strconv.ParseFloat(strings.TrimSpace(percentage.text), 64)
	if percentage.given() && (err != nil || !(share >= 0 && share <= 100)) {
		t.bad(percentage, "this must be a number from 0 to 100")
	}
	if reached, err := strconv.ParseInt(t.Settings[dirtyRowsKey], 10, 64); err == nil && !record.given() &&
		!percentage.given() && reached != 0 {
		record = &value{kind: scalar, text: "set", span: t.content.span}
		most = reached - 1
	}
	if record.given() && most == 0 || percentage.given() && share == 0 {
		return // The first error fails the job, as in any script.
	}
	if record.given() {
		t.limits = append(t.limits, option{spec.MaxErrors.Key, itoa(max(most, -1)), record})
	}
	if percentage.given() {
		t.limits = append(t.limits, option{spec.MaxErrorPercent.Key, strconv.FormatFloat(share, 'f', -1, 64), percentage})
	}
}

func (t *translator) applySpeed(in *input, out *output) {
	speed := t.setting.get("speed")
	if at := speed.get("bytes"); t.integer(at, 0, anyInteger) > 0 {
		in.set(spec.ByteRate.Key, itoa(t.integer(at, 0, anyInteger)), at)
	}
	switch at := speed.get("rebalance"); {
	case out.optionMap()[spec.ConnectorName.Key] == "blackhole":
	case t.writers != t.readers:
		out.set("sink.parallelism", itoa(t.writers), speed.get("writerChannel", "readerChannel"))
	case !t.boolean(at, false) || t.writers == 1:
	case t.Flink:
		t.ignored(at, "on Flink, rows are rebalanced only between different numbers of channels")
	default:
		out.set(spec.Rebalance.Key, "true", at)
	}
}

// restores reports whether the job asks for checkpoints.
func (t *translator) restores() bool {
	restore := t.object(t.setting.get("restore"))
	isRestore := t.boolean(restore.get("isRestore"), false)
	isStream := t.boolean(restore.get("isStream"), false)
	return isRestore || isStream
}

// scriptSettings are those that the script sets.
func (t *translator) scriptSettings(in *input, out *output) (list []option) {
	if t.readers > 1 {
		list = append(list, option{settings.Parallelism.Name, itoa(t.readers), t.setting.get("speed")})
	}
	restores := t.restores()
	if out.overwrite {
		list = append(list, option{settings.RuntimeMode.Name, "batch", out.at})
	} else if (restores || in.endless) && t.Settings[settings.CheckpointInterval.Name] == "" {
		list = append(list, option{settings.CheckpointInterval.Name, "10 s", t.setting.get("restore")})
	}
	return list
}
