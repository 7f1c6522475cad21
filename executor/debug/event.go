// Package debug carries the results of debug runs to their clients. A session
// numbers its events, makes the run wait for a slow client, keeps a bounded
// replay for one that reconnects, and ends at its limits. It does not know
// which engine produces the rows.
package debug

import (
	"bytes"
	"strings"
	"time"

	"sluice/executor"
	"sluice/internal/data/vec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
)

// Event is one message of a session. The last is done or error.
type Event struct {
	Type        string            `json:"type" enum:"input,schema,rows,warning,metrics,silence,paused,resumed,done,error"`
	Seq         int64             `json:"seq,omitempty" doc:"Counts the session's events from 1."`
	Output      string            `json:"output,omitempty"`
	Columns     []Column          `json:"columns,omitzero"`
	Key         []int             `json:"key,omitempty" doc:"For a sink that takes upserts: the columns, counted from 0, by which a row replaces another."`
	Range       *diag.Range       `json:"range,omitempty" doc:"The SQL of the step that is to blame for a silence."`
	Rows        []Row             `json:"rows,omitzero"`
	Operators   []executor.Vertex `json:"operators,omitzero"`
	Reason      Reason            `json:"reason,omitempty"`
	Message     string            `json:"message,omitempty"`
	Diagnostics []diag.Located    `json:"diagnostics,omitzero"`
}

// Column is a column of a result, with its type as Flink spells it.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Columns describes fields.
func Columns(fields []types.Field) []Column {
	columns := make([]Column, len(fields))
	for i, f := range fields {
		columns[i] = Column{f.Name, f.Type.WithoutComments().String()}
	}
	return columns
}

// Row is one change to a result.
type Row struct {
	Kind   string    `json:"kind" enum:"+I,-U,+U,-D"`
	Fields []*string `json:"fields" doc:"Each is null, or the text that Flink's SQL client shows."`
}

// Reason says why a session is done. As an error, it ends the run for that reason.
type Reason string

// The reasons.
const (
	Finished   Reason = "finished"
	RowLimit   Reason = "row_limit"
	TimeLimit  Reason = "time_limit"
	Stopped    Reason = "stopped"
	ClientLeft Reason = "client_left"
	Shutdown   Reason = "shutdown"
)

// Values lists the reasons.
func (Reason) Values() []Reason {
	return []Reason{Finished, RowLimit, TimeLimit, Stopped, ClientLeft, Shutdown}
}

func (r Reason) Error() string { return string(r) }

// rowsEvent encodes rows [from, to) of b, or fewer if they are large. It leaves the object open for its
// number, and returns where it stopped.
func rowsEvent(output string, b *vec.Batch, columns []types.Field, zone *time.Location, from, to int) (event []byte, end int) {
	const largeEvent = 256 << 10
	event = append(fn.AppendJSONString([]byte(`{"type":"rows","output":`), output), `,"rows":[`...)
	var text []byte
	for end = from; end < to && len(event) < largeEvent; end++ {
		event = append(append(append(event, `{"kind":"`...), b.Kinds[end].String()...), `","fields":[`...)
		for k, v := range b.Cols {
			if v.IsNull(end) {
				event = append(event, "null,"...)
				continue
			}
			text = fn.AppendText(text[:0], v, columns[k].Type, end, zone)
			event = append(fn.AppendJSONString(event, strings.ToValidUTF8(string(text), "\uFFFD")), ',')
		}
		event = append(bytes.TrimSuffix(event, []byte(",")), "]},"...)
	}
	return append(bytes.TrimSuffix(event, []byte(",")), ']'), end
}
