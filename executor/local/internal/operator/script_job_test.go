package operator_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sluice/executor/local/internal/operator"
	_ "sluice/internal/connector/all"
	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
	"sluice/internal/state"
	"sluice/planner"
)

// tableOptions make a table of each kind. They only tell the planner which changes to expect; nothing is opened.
var tableOptions = map[string]string{
	"source":    "'connector' = 'filesystem', 'path' = 'unused', 'format' = 'json'",
	"changelog": "'connector' = 'filesystem', 'path' = 'unused', 'format' = 'debezium-json'",
	"upserts": "'connector' = 'upsert-kafka', 'topic' = 'unused', 'properties.bootstrap.servers' = 'unused:9092', " +
		"'key.format' = 'json', 'value.format' = 'json'",
	"lookup": "'connector' = 'jdbc', 'url' = 'jdbc:mysql://unused/unused', 'table-name' = 'unused'",
}

type changesByOperator map[string]types.Changelog

// job runs the operators of a dataflow in the test's goroutine, so that a step's output is complete when the step returns.
// It stands in for sources, sinks, watermark assigners and the clock.
type job struct {
	t         testing.TB
	batchSize int
	ddl       string
	// lookupRows are the contents of lookup tables, by name.
	lookupRows map[string][]string
	flow       *plan.Dataflow
	nodes      []*node
	now        int64
	// place and output are those of the current step.
	place    string
	output   []string
	received changesByOperator
}

// node is the one instance of a plan node. Its op is nil if the job stands in for it.
type node struct {
	ctx       operator.Context
	op        operator.Operator
	consumers []link
	// watermarks are by input.
	watermarks []int64
}

type link struct {
	to    *node
	input int
}

func newJob(t testing.TB, batchSize int) *job {
	return &job{t: t, batchSize: batchSize, lookupRows: map[string][]string{}, now: 1000, received: changesByOperator{}}
}

func (j *job) must(err error) {
	if err != nil {
		j.t.Fatalf("%s: %v", j.place, err)
	}
}

// do runs a step, and gives its output: changes and errors, then the number of late rows if there are any.
func (j *job) do(s step) []string {
	j.place = s.place
	j.output = nil
	table, rest, _ := strings.Cut(s.argument, " ")
	if len(s.input) > 0 && !slices.Contains([]string{"start", "push", "lookup"}, s.command) {
		j.t.Fatalf("%s: %s takes no lines, and has %q", s.place, s.command, s.input)
	}
	switch s.command {
	case "start":
		j.start(strings.Join(s.input, "\n"))
	case "push":
		j.push(table, s.input)
	case "watermark":
		for _, scan := range j.scansOf(table) {
			j.advance(scan, j.millis(rest))
		}
	case "clock":
		j.now = j.millis(s.argument)
		for _, n := range j.nodes {
			j.tick(n)
		}
	case "end":
		for _, n := range j.nodes {
			if len(n.watermarks) == 0 {
				j.advance(n, operator.EndOfTime)
			}
		}
	case "checkpoint-and-restart":
		j.restart()
	default:
		j.ddl += fmt.Sprintf("CREATE TABLE %s WITH (%s);\n", s.argument, tableOptions[s.command])
		j.lookupRows[table] = s.input
	}

	var late int64
	for _, n := range j.nodes {
		late += n.ctx.LateRows
		n.ctx.LateRows = 0
	}
	if late > 0 {
		j.output = append(j.output, fmt.Sprint("late ", late))
	}
	return j.output
}

func (j *job) start(sql string) {
	result, err := planner.Plan(planner.Request{SQL: j.ddl + sql, Mode: planner.Debug, Engine: planner.Embedded})
	j.must(err)
	if !result.Valid() {
		j.t.Fatalf("%s: the query is refused: %+v", j.place, result.Diagnostics)
	}
	j.open(result.Dataflows[0])
}

// open makes new operators from the dataflow's stored form, as a job does.
func (j *job) open(flow *plan.Dataflow) {
	stored, err := json.Marshal(flow)
	j.must(err)
	j.flow = &plan.Dataflow{}
	j.must(json.Unmarshal(stored, j.flow))

	j.nodes = nil
	for _, planned := range j.flow.Nodes {
		n := &node{watermarks: slices.Repeat([]int64{operator.BeforeTime}, len(planned.Inputs))}
		n.ctx = operator.Context{
			Context:   j.t.Context(),
			Node:      planned,
			Settings:  j.flow.Settings,
			Zone:      time.UTC,
			Out:       operator.NewOutput(planned.Types(), j.batchSize, func(b *vec.Batch) { j.send(n, b) }),
			Watermark: operator.BeforeTime,
			Now:       j.now,
		}
		switch op := planned.Op.(type) {
		case *plan.Scan, *plan.Watermark, *plan.Sink:
		case *plan.LookupJoin:
			rows := j.parseRows(&op.Scan, j.lookupRows[op.Scan.Table.Name])
			n.op, err = operator.NewLookupJoin(&n.ctx, op, lookupTable{rows: rows, keys: op.Keys})
		default:
			n.op, err = operator.New(&n.ctx)
		}
		j.must(err)
		for input, from := range planned.Inputs {
			producer := j.nodes[slices.Index(j.flow.Nodes, from)]
			producer.consumers = append(producer.consumers, link{to: n, input: input})
		}
		j.nodes = append(j.nodes, n)
	}
}

// restart replaces every operator by a new one that has loaded what the old one saves.
func (j *job) restart() {
	before := j.nodes
	j.open(j.flow)
	for i, old := range before {
		n := j.nodes[i]
		n.watermarks = old.watermarks
		n.ctx.Watermark = old.ctx.Watermark
		if saver, ok := old.op.(operator.Stateful); ok {
			var file []byte
			w := state.NewWriter(state.Saving{Put: func(chunk []byte) state.Chunk {
				file = append(file, chunk...)
				return state.Chunk{Offset: int64(len(file) - len(chunk)), Length: int64(len(chunk))}
			}})
			saver.Save(w)
			read := func(c state.Chunk, _ []byte) ([]byte, error) { return file[c.Offset:][:c.Length], nil }
			all := func([]byte) bool { return true }
			n.op.(operator.Stateful).Load(state.NewReader([][]state.Section{w.Sections()}, read, all, j.now))
		}
	}
}

func (j *job) scansOf(table string) (scans []*node) {
	for _, n := range j.nodes {
		if scan, ok := n.ctx.Node.Op.(*plan.Scan); ok && scan.Table.Name == table {
			scans = append(scans, n)
		}
	}
	if scans == nil {
		j.t.Fatalf("%s: no query reads %q", j.place, table)
	}
	return scans
}

func (j *job) push(table string, lines []string) {
	for _, n := range j.scansOf(table) {
		for batch := range slices.Chunk(lines, j.batchSize) {
			j.send(n, j.parseRows(n.ctx.Node.Op.(*plan.Scan), batch))
		}
	}
}

func (j *job) send(from *node, b *vec.Batch) {
	for _, consumer := range from.consumers {
		n := consumer.to
		switch n.ctx.Node.Op.(type) {
		case *plan.Sink:
			j.output = append(j.output, formatRows(b)...)
		case *plan.Watermark:
			j.send(n, b)
		default:
			for _, kind := range b.Kinds {
				j.received[plan.OpName(n.ctx.Node.Op)] |= 1 << kind
			}
			if rank, ok := n.ctx.Node.Op.(*plan.Rank); ok && rank.Climbing && b.Kinds[b.Len()-1] == vec.UpdateBefore {
				j.t.Fatalf("%s: a batch ends within an update, where another instance's rows could come between its halves", j.place)
			}
			j.tick(n)
			j.afterCall(n, n.op.Process(consumer.input, b))
		}
	}
}

func (j *job) tick(n *node) {
	n.ctx.Now = j.now
	if clocked, ok := n.op.(operator.Clocked); ok {
		j.afterCall(n, clocked.Tick(j.now))
	}
}

// advance gives n a watermark, and passes it on.
func (j *job) advance(n *node, watermark int64) {
	if watermark <= n.ctx.Watermark {
		return
	}
	n.ctx.Watermark = watermark
	if timed, ok := n.op.(operator.EventTimed); ok {
		j.afterCall(n, timed.Advance(watermark))
	}
	if delayed, ok := n.op.(operator.Delayed); ok && watermark != operator.EndOfTime {
		watermark -= delayed.WatermarkDelay()
	}
	for _, consumer := range n.consumers {
		consumer.to.watermarks[consumer.input] = watermark
		j.advance(consumer.to, slices.Min(consumer.to.watermarks))
	}
}

func (j *job) afterCall(n *node, err error) {
	n.ctx.Out.Flush()
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), ";") // Advice follows.
		j.output = append(j.output, "error "+cause)
	}
}

// millis reads a time, which scripts give in seconds.
func (j *job) millis(seconds string) int64 {
	d, err := time.ParseDuration(seconds + "s")
	j.must(err)
	return d.Milliseconds()
}

// parseRows reads lines that have a change kind, then a value for each of the table's physical columns.
func (j *job) parseRows(scan *plan.Scan, lines []string) *vec.Batch {
	whole := vec.NewBatch(types.Of(scan.Table.Columns))
	for _, line := range lines {
		fields := strings.Fields(line)
		kind := slices.Index([]string{"+I", "-U", "+U", "-D"}, fields[0])
		if kind < 0 || len(fields) != 1+len(whole.Cols) || !scan.Table.Changelog.Has(1<<kind) {
			j.t.Fatalf("%s: %q is no change to %s", j.place, line, scan.Table.Name)
		}
		for i, v := range whole.Cols {
			j.parseValue(v, fields[i+1])
		}
		whole.EndRow(vec.RowKind(kind))
	}
	return &vec.Batch{Cols: whole.Pick(nil, scan.Fields), Kinds: whole.Kinds}
}

func (j *job) parseValue(v *vec.Vector, text string) {
	switch {
	case text == "NULL":
		v.AppendNull()
	case v.Layout() == vec.Bytes:
		v.AppendString(text)
	case v.Layout() == vec.Time:
		vec.Append(v, vec.Timestamp{Millis: j.millis(text)})
	default:
		n, err := strconv.ParseInt(text, 10, 64)
		j.must(err)
		vec.Append(v, n)
	}
}

func formatRows(b *vec.Batch) (lines []string) {
	for i, kind := range b.Kinds {
		fields := []string{kind.String()}
		for _, v := range b.Cols {
			fields = append(fields, formatValue(v, i))
		}
		lines = append(lines, strings.Join(fields, " "))
	}
	return lines
}

func formatValue(v *vec.Vector, i int) string {
	switch {
	case v.IsNull(i):
		return "NULL"
	case v.Layout() == vec.Time:
		return fmt.Sprint(float64(v.Timestamps()[i].Millis) / 1000)
	}
	return string(fn.AppendText(nil, v, v.Type(), i, time.UTC))
}

// lookupTable answers a lookup join from the rows that the script lists.
type lookupTable struct {
	rows *vec.Batch
	keys []plan.JoinKey
}

func (l lookupTable) Find(_ context.Context, key []*vec.Vector, row int) (found [][]byte, _ error) {
	own := l.rows.Pick(nil, (&plan.Join{Keys: l.keys}).RightKeys())
	for i := range l.rows.Len() {
		if vec.CompareRows(own, i, key, row) == 0 {
			found = append(found, vec.EncodeRow(nil, l.rows.Cols, i))
		}
	}
	return found, nil
}

func (lookupTable) Close() error { return nil }
