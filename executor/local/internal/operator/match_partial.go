package operator

import (
	"math"
	"slices"
	"sort"
)

// event is an input row, reduced to the arguments of each read.
type event struct {
	time int64
	args [][]byte
}

func (e *event) size() int64 {
	size := sliceOverhead
	for _, args := range e.args {
		size += len(args) + sliceOverhead
	}
	return int64(size)
}

// eventLog holds a partition's rows, from the first of its earliest match on. A row is known by its position.
type eventLog struct {
	events []*event
	// start is the position of the first event.
	start int
	bytes int64
}

func (l *eventLog) at(position int) *event { return l.events[position-l.start] }

// end is the position that the next row will have.
func (l *eventLog) end() int { return l.start + len(l.events) }

func (l *eventLog) add(e *event) {
	l.events = append(l.events, e)
	l.bytes += e.size()
}

func (l *eventLog) dropBefore(position int) {
	count := min(position, l.end()) - l.start
	for _, e := range l.events[:count] {
		l.bytes -= e.size()
	}
	l.events = dropFirst(l.events, count)
	l.start += count
}

// dropFirst shortens a list at its front, in time that does not depend on what remains.
func dropFirst[T any](list []T, count int) []T {
	if count == len(list) {
		return nil
	}
	clear(list[:count])
	return list[count:]
}

// rowRange is the positions from one up to another, which it excludes.
type rowRange struct{ from, to int }

// partialMatch is a match in the making. A match has no gaps, so it is known by where each variable's rows begin, and it
// does not change while its current variable takes more rows.
type partialMatch struct {
	// step is the pattern's current variable, and since the position of its first row.
	step, since int
	// first is the position of the match's first row.
	first int
	// earlier is the match as it was under the variable before, or nil.
	earlier *partialMatch
}

// then gives the match that follows a, which may be nil, when another variable takes the row at a position.
func (a *partialMatch) then(step, position int) partialMatch {
	next := partialMatch{step: step, since: position, first: position, earlier: a}
	if a != nil {
		next.first = a.first
	}
	return next
}

// matchedRows is a match with the position that follows its last row.
type matchedRows struct {
	*partialMatch
	end int
}

// count is how many rows the current variable has.
func (r matchedRows) count() int { return r.end - r.since }

// anyStep stands for all of a pattern's variables.
const anyStep = math.MaxInt

// of gives the rows that a variable has taken.
func (r matchedRows) of(step int) rowRange {
	if step == anyStep {
		return rowRange{r.first, r.end}
	}
	end := r.end
	for a := r.partialMatch; a != nil; a = a.earlier {
		if a.step == step {
			return rowRange{a.since, end}
		}
		end = a.since
	}
	return rowRange{}
}

// cohort is partial matches that no condition can tell apart, so that a row is tested once for them all.
// It is never empty, and is in the order of their first rows.
type cohort []*partialMatch

// then moves each match on to another variable.
func (c cohort) then(step, position int) cohort {
	moved := make(cohort, len(c))
	for i, a := range c {
		moved[i] = new(a.then(step, position))
	}
	return moved
}

// partitionMatches are a partition's partial matches, and the complete ones that wait for earlier ones to end.
// Of two matches with the same first row, the one that is listed first has priority.
type partitionMatches struct {
	log eventLog
	// partial all reach to the end of the log.
	partial []cohort
	// complete are in the order of their first rows.
	complete []matchedRows
	bytes    int64
}

func (p *partitionMatches) countPartial() (count int) {
	for _, c := range p.partial {
		count += len(c)
	}
	return count
}

// earliestPartial gives the first position of any partial match, or the greatest int.
func (p *partitionMatches) earliestPartial() int {
	earliest := math.MaxInt
	for _, c := range p.partial {
		earliest = min(earliest, c[0].first)
	}
	return earliest
}

func (p *partitionMatches) addComplete(rows matchedRows) {
	at := sort.Search(len(p.complete), func(i int) bool { return p.complete[i].first > rows.first })
	p.complete = slices.Insert(p.complete, at, rows)
}

// dropPartial forgets the partial matches that begin before a position.
func (p *partitionMatches) dropPartial(position int) {
	for i, c := range p.partial {
		p.partial[i] = dropFirst(c, sort.Search(len(c), func(k int) bool { return c[k].first >= position }))
	}
	p.partial = slices.DeleteFunc(p.partial, func(c cohort) bool { return len(c) == 0 })
}

// skipTo forgets all matches that begin before a position.
func (p *partitionMatches) skipTo(position int) {
	p.dropPartial(position)
	p.complete = dropFirst(p.complete, sort.Search(len(p.complete), func(i int) bool { return p.complete[i].first >= position }))
}

// dropUnusedRows forgets the rows that are in no match.
func (p *partitionMatches) dropUnusedRows() {
	earliest := p.earliestPartial()
	if len(p.complete) > 0 {
		earliest = min(earliest, p.complete[0].first)
	}
	p.log.dropBefore(earliest)
}

// estimateSize estimates the memory, as if the matches shared nothing but their rows.
func (p *partitionMatches) estimateSize(variables int) int64 {
	return p.log.bytes + int64((p.countPartial()+len(p.complete))*variables*sliceOverhead)
}
