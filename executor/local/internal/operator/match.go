package operator

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"sluice/internal/data/vec"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/state"
)

// MaxPartialMatches bounds the matches that one partition may have under way.
const MaxPartialMatches = 100000

// event is an input row, reduced to the arguments of each read.
type event struct {
	number, time int64
	args         [][]byte
}

// partialMatch is a match in the making: its last row, and through earlier, those before it.
type partialMatch struct {
	earlier *partialMatch
	event   *event
	first   *event
	// step is the pattern's variable that took the row, and count how many rows it has taken.
	step, count, length int
}

// with gives a partial match that is a row longer than a, which may be nil.
func (a *partialMatch) with(e *event, step, count int) *partialMatch {
	longer := &partialMatch{earlier: a, event: e, first: e, step: step, count: count, length: 1}
	if a != nil {
		longer.first = a.first
		longer.length = a.length + 1
	}
	return longer
}

// partitionMatches are a partition's partial matches, and the complete ones that wait for earlier ones to end.
type partitionMatches struct {
	partial, complete []*partialMatch
	bytes             int64
}

// match is MATCH_RECOGNIZE, with the rules of Flink's pattern library.
type match struct {
	clock
	*matchReads
	op         *plan.Match
	pending    buffer
	key, row   rowEncoder
	due        *vec.Batch
	index      state.Index
	partitions []partitionMatches
	timeouts   state.Timers
	events     int64
	bytes      int64
	conditions []*matchProgram
	measures   *matchProgram
}

func newMatch(c *Context, op *plan.Match) (Operator, error) {
	reads, err := newMatchReads(c, op)
	if err != nil {
		return nil, err
	}
	m := &match{
		matchReads: reads,
		op:         op,
		pending:    newBuffer(),
		key:        rowEncoder{columns: op.Partition},
		row:        wholeRow(c.Node.Input()),
		due:        vec.NewBatch(c.Node.Input().Types()),
	}
	m.clock = inputClock(c, op.Order[0].Column, m.fireDue)
	for _, step := range op.Pattern {
		condition, err := compileMatch(c, cmp.Or(step.Condition, expr.Bool(true)))
		if err != nil {
			return nil, err
		}
		m.conditions = append(m.conditions, condition)
	}
	m.measures, err = compileMatch(c, op.Measures...)
	return m, err
}

func (m *match) Size() int64 {
	return m.pending.Size() + m.index.Size() + state.SizeOf(m.partitions) + m.timeouts.Size() + m.bytes
}

func (m *match) Process(_ int, b *vec.Batch) error {
	for i := range b.Kinds {
		switch key, t := m.key.of(b, i), m.timeOf(b, i); {
		case m.processing && len(m.op.Order) == 1:
			m.due.Reset()
			m.due.AppendFrom(b, i)
			if err := m.feed(key, t); err != nil {
				return err
			}
		case t <= m.progress():
			m.LateRows++
		default:
			m.pending.put(key, t, byte(vec.Insert), m.row.of(b, i))
		}
	}
	return nil
}

func (m *match) fireDue(now int64) error {
	err := m.pending.drain(now, func(key []byte, t int64, packed []byte) error {
		decodePacked(m.due, packed)
		return m.feed(key, t)
	})
	m.due.Reset()
	for key, t, ok := m.timeouts.Pop(now); ok && err == nil; key, t, ok = m.timeouts.Pop(now) {
		if now != EndOfTime {
			t = now
		}
		err = m.feed(key, t)
	}
	return err
}

// feed moves a partition on to time t, and gives it the due rows.
func (m *match) feed(key []byte, t int64) error {
	s, _ := m.index.Insert(key)
	m.partitions = state.Grow(m.partitions, s)
	p := &m.partitions[s]
	m.time = t
	if m.op.Within > 0 {
		p.partial = slices.DeleteFunc(p.partial, func(a *partialMatch) bool { return t-a.first.time >= m.op.Within })
	}
	events, err := m.eventsOf(m.due, m.op.Order[1:])
	if err == nil {
		err = m.release(key, p)
	}
	for i := 0; i < len(events) && err == nil; i++ {
		m.events++
		events[i].number = m.events
		events[i].time = t
		err = m.offer(p, events[i])
		if err == nil {
			err = m.release(key, p)
		}
	}
	if len(events) > 0 && m.op.Within > 0 && len(p.partial) > 0 {
		m.timeouts.Set(key, t+m.op.Within)
	}
	m.bytes -= p.bytes
	p.bytes = m.estimateSize(p)
	if p.bytes == 0 {
		m.index.Remove(s)
	}
	m.bytes += p.bytes
	return err
}

// estimateSize estimates a partition's memory, as if its matches shared no rows.
func (m *match) estimateSize(p *partitionMatches) (bytes int64) {
	for _, a := range slices.Concat(p.partial, p.complete) {
		bytes += int64(a.length) * sliceOverhead
	}
	return bytes
}

// offer gives a row to every match under way, and lets it start a new one.
func (m *match) offer(p *partitionMatches, e *event) error {
	var next []*partialMatch
	for _, a := range append(p.partial, nil) { // The nil stands for a new match.
		var step, count int
		if a != nil {
			step = a.step
			count = a.count
		}
		for ; step < len(m.op.Pattern); step, count = step+1, 0 {
			s := &m.op.Pattern[step]
			taken := false
			// In Flink only a range is greedy, and it then guards the next variable even when it is full.
			greedy := !s.Reluctant && s.Min != s.Max && s.Max != 1
			if room := s.Max < 0 || count < s.Max; room || greedy {
				longer := a.with(e, step, count+1)
				verdict, err := m.evaluate(m.conditions[step], longer)
				if err != nil {
					return err
				}
				taken = verdict[0].Bools()[0] && !verdict[0].IsNull(0)
				if taken && room {
					next = m.record(p, next, longer)
				}
			}
			// A greedy variable never leaves a row that it can take to the next one.
			if count < s.Min || taken && greedy {
				break
			}
		}
	}
	p.partial = next
	if len(next) > MaxPartialMatches {
		const advice = "add WITHIN, or narrow DEFINE"
		return fmt.Errorf("one partition has more than the limit of %d matches under way; %s", MaxPartialMatches, advice)
	}
	return nil
}

// record notes a match as complete if the rest of the pattern is optional, and as partial if it can go on.
func (m *match) record(p *partitionMatches, partial []*partialMatch, a *partialMatch) []*partialMatch {
	s := &m.op.Pattern[a.step]
	rest := m.op.Pattern[a.step+1:]
	if a.count >= s.Min && !slices.ContainsFunc(rest, func(later plan.PatternStep) bool { return later.Min > 0 }) {
		at := sort.Search(len(p.complete), func(i int) bool { return p.complete[i].first.number > a.first.number })
		p.complete = slices.Insert(p.complete, at, a)
	}
	if len(rest) > 0 || a.count != s.Max {
		partial = append(partial, a)
	}
	return partial
}

// release emits the complete matches that no earlier one can still overrule, and skips past each.
func (m *match) release(key []byte, p *partitionMatches) error {
	for len(p.complete) > 0 && (len(p.partial) == 0 || p.partial[0].first.number >= p.complete[0].first.number) {
		a := p.complete[0]
		measures, err := m.evaluate(m.measures, a)
		if err != nil {
			return err
		}
		resume, err := m.resumption(a)
		if err != nil {
			return err
		}
		width := len(m.op.Partition)
		vec.DecodeRow(key, m.Out.Cols[:width])
		for k, v := range measures {
			m.Out.Cols[width+k].AppendFrom(v, 0)
		}
		m.Out.EndRow(vec.Insert)
		skipped := func(other *partialMatch) bool { return other.first.number < resume }
		p.partial = slices.DeleteFunc(p.partial, skipped)
		p.complete = slices.DeleteFunc(p.complete, skipped)
	}
	return nil
}

// resumption is the number of the first row at which a match may start after a.
func (m *match) resumption(a *partialMatch) (int64, error) {
	switch m.op.Skip {
	case plan.SkipToNextRow:
		return a.first.number + 1, nil
	case plan.SkipPastLastRow:
		return a.event.number + 1, nil
	}
	rows := m.rowsOf(a, m.op.SkipTo, math.MaxInt)
	if len(rows) == 0 {
		return 0, fmt.Errorf("AFTER MATCH SKIP cannot go to %s, which has no row in a match", m.op.SkipTo)
	}
	target := rows[0]
	if m.op.Skip == plan.SkipToFirst {
		target = rows[len(rows)-1]
	}
	if target == a.first {
		return 0, fmt.Errorf("AFTER MATCH SKIP cannot go to %s, which is the first row of a match", m.op.SkipTo)
	}
	return target.number, nil
}
