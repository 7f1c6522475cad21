package filesystem

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	filesystemspec "sluice/internal/connector/filesystem/spec"
	"sluice/internal/data/calendar"
	"sluice/internal/data/vec"
)

// Advance makes the writer a connector.WatermarkFollower.
func (w *writer) Advance(watermark int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.watermarks[w.task] = watermark
}

func (s *sink) marksSuccess() bool {
	wanted := strings.Contains(strings.ToLower(filesystemspec.CommitPolicy.Get(s.Options)), "success-file")
	return wanted && (len(s.PartitionKeys) > 0 || s.env.Batch)
}

// awaitSuccess notes that a partition has new rows, and when it is due for its success file.
func (s *sink) awaitSuccess(folder string) (err error) {
	if _, known := s.unmarked[folder]; known || !s.marksSuccess() {
		return nil
	}
	since := time.Now().UnixMilli()
	if s.followsWatermark() {
		since, err = s.partitionTime(folder)
	}
	s.unmarked[folder] = since + filesystemspec.CommitDelay.Get(s.Options).Milliseconds()
	return err
}

func (s *sink) followsWatermark() bool {
	return !s.env.Batch && filesystemspec.CommitTrigger.Get(s.Options) == "partition-time"
}

// partitionTime gives the time that a partition's values spell, on the scale of watermarks.
func (s *sink) partitionTime(folder string) (int64, error) {
	keys := slices.Clone(s.PartitionKeys)
	text := cmp.Or(filesystemspec.TimePattern.Get(s.Options), "$"+s.Columns[keys[0]].Name)
	slices.SortFunc(keys, func(a, b int) int { return len(s.Columns[b].Name) - len(s.Columns[a].Name) }) // $day is not $d.
	for _, k := range keys {
		value, _ := s.partitionValue(folder+"file", s.Columns[k].Name)
		text = strings.ReplaceAll(text, "$"+s.Columns[k].Name, value)
	}

	var wall vec.Timestamp
	var ok bool
	if layout, set := filesystemspec.TimeFormat.Lookup(s.Options); set {
		pattern, err := calendar.Compile(layout)
		if err != nil {
			return 0, err
		}
		var parsed calendar.Parsed
		parsed, ok = pattern.Parse(text)
		wall = parsed.Wall
	} else {
		wall, ok = calendar.ParseTimestamp(text)
	}
	if !ok {
		return 0, fmt.Errorf("the partition %s has the time %q, which cannot be read; see '%s' and '%s'",
			folder, text, filesystemspec.TimePattern.Key, filesystemspec.TimeFormat.Key)
	}
	zone, err := calendar.Zone(filesystemspec.CommitZone.Get(s.Options))
	if err != nil {
		return 0, err
	}
	return calendar.FromLocal(wall, zone).Millis, nil
}

// dueForSuccess lists the partitions whose time has passed, which at the end of the input is all of them.
func (s *sink) dueForSuccess(last bool) (folders []string) {
	now := time.Now().UnixMilli() + 1
	if s.followsWatermark() && len(s.watermarks) > 0 {
		now = slices.Min(s.watermarks)
	}
	for folder, due := range s.unmarked {
		if last || !s.env.Batch && now > due {
			folders = append(folders, folder)
		}
	}
	return folders
}

// markSuccess may be repeated.
func (s *sink) markSuccess(folders []string) error {
	for _, folder := range folders {
		marker, err := s.resolve(filepath.Join(folder, filesystemspec.SuccessName.Get(s.Options)))
		if err == nil {
			err = os.WriteFile(marker, nil, fileMode)
		}
		if err != nil {
			return err
		}
		delete(s.unmarked, folder)
	}
	return nil
}
