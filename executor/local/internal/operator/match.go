package operator

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"sluice/internal/data/vec"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/state"
)

// MaxPartialMatches bounds the matches that one partition may have under way.
const MaxPartialMatches = 100000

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
	bytes      int64
	conditions []*matchProgram
	measures   *matchProgram
	// candidate is the match whose condition is being tested, if that would be a new one.
	candidate partialMatch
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
		expired := sort.Search(len(p.log.events), func(i int) bool { return t-p.log.events[i].time < m.op.Within })
		p.dropPartial(p.log.start + expired)
	}
	events, err := m.eventsOf(m.due, m.op.Order[1:])
	if err == nil {
		err = m.release(key, p)
	}
	for i := 0; i < len(events) && err == nil; i++ {
		events[i].time = t
		err = m.offer(p, events[i])
		if err == nil {
			err = m.release(key, p)
		}
	}
	if len(events) > 0 && m.op.Within > 0 && len(p.partial) > 0 {
		m.timeouts.Set(key, t+m.op.Within)
	}
	p.dropUnusedRows()
	m.bytes -= p.bytes
	p.bytes = p.estimateSize(len(m.op.Pattern))
	if p.bytes == 0 {
		m.index.Remove(s)
	}
	m.bytes += p.bytes
	return err
}

// offer gives a row to every match under way, and lets it start a new one.
func (m *match) offer(p *partitionMatches, e *event) error {
	p.log.add(e)
	before := p.partial
	p.partial = nil
	for _, c := range append(before, cohort{nil}) { // The nil stands for a new match.
		if err := m.extend(p, c); err != nil {
			return err
		}
	}
	if p.countPartial() > MaxPartialMatches {
		const advice = "add WITHIN, or narrow DEFINE"
		return fmt.Errorf("one partition has more than the limit of %d matches under way; %s", MaxPartialMatches, advice)
	}
	return nil
}

// extend records each way in which the matches of a cohort can take the latest row.
func (m *match) extend(p *partitionMatches, c cohort) error {
	position := p.log.end() - 1
	var step, count int
	if c[0] != nil {
		step = c[0].step
		count = position - c[0].since
	}
	for ; step < len(m.op.Pattern); step, count = step+1, 0 {
		s := &m.op.Pattern[step]
		// In Flink only a range is greedy, and it then guards the next variable even when it is full.
		greedy := !s.Reluctant && s.Min != s.Max && s.Max != 1
		room := s.Max < 0 || count < s.Max
		if !room && !greedy {
			continue
		}
		taken, err := m.accepts(p, c[0], step)
		switch {
		case err != nil:
			return err
		case taken && room && count > 0:
			m.record(p, c)
		case taken && room:
			m.record(p, c.then(step, position))
		}
		// A greedy variable never leaves a row that it can take to the next one.
		if count < s.Min || taken && greedy {
			break
		}
	}
	return nil
}

// accepts reports whether a variable's condition holds for the latest row, as part of a match that may be nil.
func (m *match) accepts(p *partitionMatches, a *partialMatch, step int) (bool, error) {
	if a == nil || a.step != step {
		m.candidate = a.then(step, p.log.end()-1)
		a = &m.candidate
	}
	verdict, err := m.evaluate(m.conditions[step], &p.log, matchedRows{a, p.log.end()})
	if err != nil {
		return false, err
	}
	return verdict[0].Bools()[0] && !verdict[0].IsNull(0), nil
}

// record notes matches as complete if the rest of the pattern is optional, and as partial if they can go on.
func (m *match) record(p *partitionMatches, c cohort) {
	rows := matchedRows{c[0], p.log.end()}
	s := &m.op.Pattern[rows.step]
	rest := m.op.Pattern[rows.step+1:]
	if rows.count() >= s.Min && !slices.ContainsFunc(rest, func(later plan.PatternStep) bool { return later.Min > 0 }) {
		for _, a := range c {
			p.addComplete(matchedRows{a, rows.end})
		}
	}
	if len(rest) > 0 || rows.count() != s.Max {
		m.addPartial(p, c)
	}
}

// addPartial lists a cohort last, or makes it part of the last one. Only neighbours are joined, which keeps the priorities.
func (m *match) addPartial(p *partitionMatches, c cohort) {
	if last := len(p.partial) - 1; last >= 0 {
		before := p.partial[last]
		a := matchedRows{before[len(before)-1], p.log.end()}
		b := matchedRows{c[0], p.log.end()}
		if a.first <= b.first && m.indistinguishable(a, b) {
			p.partial[last] = append(before, c...)
			return
		}
	}
	p.partial = append(p.partial, c)
}

// indistinguishable reports whether two partial matches will take the same rows in the same way, whatever those are.
func (m *match) indistinguishable(a, b matchedRows) bool {
	if a.step != b.step {
		return false
	}
	s := &m.op.Pattern[a.step]
	countMatters := s.Max >= 0 || min(a.count(), b.count()) < s.Min
	if countMatters && a.count() != b.count() {
		return false
	}
	for _, condition := range m.conditions[a.step:] {
		for _, k := range condition.uses {
			if m.reads[k].rowsNeeded(a) != m.reads[k].rowsNeeded(b) {
				return false
			}
		}
	}
	return true
}

// release emits the complete matches that no earlier one can still overrule, and skips past each.
func (m *match) release(key []byte, p *partitionMatches) error {
	for len(p.complete) > 0 && p.earliestPartial() >= p.complete[0].first {
		rows := p.complete[0]
		measures, err := m.evaluate(m.measures, &p.log, rows)
		if err != nil {
			return err
		}
		resume, err := m.resumption(rows)
		if err != nil {
			return err
		}
		width := len(m.op.Partition)
		vec.DecodeRow(key, m.Out.Cols[:width])
		for k, v := range measures {
			m.Out.Cols[width+k].AppendFrom(v, 0)
		}
		m.Out.EndRow(vec.Insert)
		p.skipTo(resume)
	}
	return nil
}

// resumption is the position of the first row at which a match may start after this one.
func (m *match) resumption(rows matchedRows) (int, error) {
	switch m.op.Skip {
	case plan.SkipToNextRow:
		return rows.first + 1, nil
	case plan.SkipPastLastRow:
		return rows.end, nil
	}
	taken := rows.of(stepOf(m.op.Pattern, m.op.SkipTo))
	if taken.from == taken.to {
		return 0, fmt.Errorf("AFTER MATCH SKIP cannot go to %s, which has no row in a match", m.op.SkipTo)
	}
	target := taken.to - 1
	if m.op.Skip == plan.SkipToFirst {
		target = taken.from
	}
	if target == rows.first {
		return 0, fmt.Errorf("AFTER MATCH SKIP cannot go to %s, which is the first row of a match", m.op.SkipTo)
	}
	return target, nil
}
