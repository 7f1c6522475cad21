package flinkx

import (
	"slices"
	"strings"
)

// harmlessKeys change no row, wherever they stand: they tune FlinkX, describe the job, or repeat what the database tells.
var harmlessKeys = strings.Fields(`
	comment customConverterType description dtCenterSourceId extralConfig fetchSize fullColumnType key logLevel log
	maxRowNumForCheckpoint metricPluginConf metricPluginConfig parallelism queryTimeOut requestAccumulatorInterval restart
	restoreColumnIndex restoreColumnName rowGroupSize sourceId sourceIds tableName type uniqueKey updateKey`)

// reportUnread warns of each key that the translation has not looked at, so that none is ignored in silence.
func (t *translator) reportUnread(v *value) {
	for i, item := range v.items {
		switch {
		case v.kind == list && v.key == "content" && i > 0: // That has been said.
		case v.kind == list || item.read:
			t.reportUnread(item)
		case item.isEmpty() || slices.Contains(harmlessKeys, item.key):
		default:
			t.ignored(item, "Sluice does not use this")
		}
	}
}

// isEmpty reports whether a value asks for nothing, as those do that job templates leave.
func (v *value) isEmpty() bool {
	if v.kind == scalar {
		return v.text == "" || v.text == "false"
	}
	return !slices.ContainsFunc(v.items, func(item *value) bool { return !item.isEmpty() })
}
