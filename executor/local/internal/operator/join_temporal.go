package operator

import (
	"cmp"
	"slices"
	"sort"

	"sluice/internal/data/vec"
	"sluice/internal/state"
)

// version is what a key's row was from a time on; nil for none.
type version struct {
	since int64
	row   []byte
}

// temporalJoin holds each left row until the watermark shows which version of the right row it meets.
type temporalJoin struct {
	*joiner
	probes   buffer
	index    state.Index
	versions [][]version
	bytes    int64
	// replaced are the times from which a key's older versions are no longer needed.
	replaced state.Timers
}

func (j *temporalJoin) Size() int64 {
	return j.probes.Size() + j.index.Size() + state.SizeOf(j.versions) + j.bytes + j.replaced.Size()
}

// countUpTo counts the versions that began at or before t.
func countUpTo(versions []version, t int64) int {
	return sort.Search(len(versions), func(i int) bool { return versions[i].since > t })
}

func (j *temporalJoin) Process(side int, b *vec.Batch) error {
	for i, kind := range b.Kinds {
		key, matchable := j.key(side, b, i)
		switch row := j.rows[side].of(b, i); {
		case !matchable:
			j.emitUnmatched(kind, side, row)
		case side == left:
			j.probes.put(key, b.Cols[j.op.AsOf.LeftTime].Timestamps()[i].Millis, byte(kind), row)
		default:
			v := version{since: b.Cols[j.op.AsOf.RightTime].Timestamps()[i].Millis}
			if kind.Adds() {
				v.row = append([]byte{}, row...)
			}
			s, _ := j.index.Insert(key)
			j.versions = state.Grow(j.versions, s)
			j.versions[s] = slices.Insert(j.versions[s], countUpTo(j.versions[s], v.since), v)
			j.bytes += int64(len(v.row)) + sliceOverhead
			j.replaced.Set(key, v.since)
		}
	}
	return nil
}

func (j *temporalJoin) Advance(watermark int64) error {
	err := j.probes.drain(watermark, func(key []byte, t int64, packed []byte) (err error) {
		var candidates [][]byte
		if s := j.index.Find(key); s != state.None {
			if n := countUpTo(j.versions[s], t); n > 0 && j.versions[s][n-1].row != nil {
				candidates = [][]byte{j.versions[s][n-1].row}
			}
		}
		for kind, row := range unpack(packed) {
			err = cmp.Or(err, j.joinOnce(vec.RowKind(kind), row, candidates))
		}
		return err
	})
	for key, _, ok := j.replaced.Pop(watermark); ok; key, _, ok = j.replaced.Pop(watermark) {
		s := j.index.Find(key)
		obsolete := countUpTo(j.versions[s], watermark) - 1
		for _, v := range j.versions[s][:obsolete] {
			j.bytes -= int64(len(v.row)) + sliceOverhead
		}
		j.versions[s] = slices.Delete(j.versions[s], 0, obsolete)
	}
	return err
}
