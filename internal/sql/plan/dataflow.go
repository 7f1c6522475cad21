package plan

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
)

// formatVersion is stored with a dataflow. A change that older dataflows do not fit raises it.
const formatVersion = 1

// Dataflow is one job's graph.
type Dataflow struct {
	// Nodes come after their inputs.
	Nodes    []*Node
	Settings Settings
}

// Settings are the parts of a script's configuration that the engine obeys.
type Settings struct {
	// Batch asks for final rows only.
	Batch bool `json:"batch,omitempty"`
	// TimeZone is the session's, as Java names it.
	TimeZone string `json:"timeZone"`
	// WatermarkInterval is pipeline.auto-watermark-interval, in milliseconds.
	WatermarkInterval int64 `json:"watermarkInterval"`
	// Parallelism is 0 when the script does not set it.
	Parallelism int `json:"parallelism,omitempty"`
	// MiniBatch lets GROUP BY emit one update for all of a batch's rows in a group.
	MiniBatch bool `json:"miniBatch,omitempty"`
	// CheckpointInterval is in milliseconds, and 0 for none. Retained is how many are kept, or 0 for the default.
	CheckpointInterval int64 `json:"checkpointInterval,omitempty"`
	Retained           int   `json:"retained,omitempty"`
	// Restart is nil when the script chooses no strategy.
	Restart *Restart `json:"restart,omitempty"`
	// OutageTimeout is in milliseconds, and nil when the script does not set it.
	OutageTimeout *int64 `json:"outageTimeout,omitempty"`
}

// Restart is any of Flink's restart strategies. Times are milliseconds.
type Restart struct {
	// Attempts is the most restarts within Window, or in all if that is 0.
	Attempts int   `json:"attempts"`
	Window   int64 `json:"window,omitempty"`
	// Delay is multiplied by Factor for each earlier restart within Window, up to MaxDelay.
	Delay    int64   `json:"delay,omitempty"`
	MaxDelay int64   `json:"maxDelay,omitempty"`
	Factor   float64 `json:"factor,omitempty"`
}

// Endless reports whether the dataflow reads a table that has no end.
func (d *Dataflow) Endless() bool {
	return slices.ContainsFunc(d.Nodes, func(n *Node) bool {
		scan, scans := n.Op.(*Scan)
		return scans && !scan.Table.Bounded && scan.Limit == nil
	})
}

// OpName is the name under which an operator is stored.
func OpName(op Op) string { return reflect.TypeOf(op).Elem().Name() }

// Operators lists every operator that a dataflow may hold. One that is missing here cannot be stored.
func Operators() []Op {
	return []Op{
		&Scan{}, &Values{}, &Watermark{}, &Sink{}, &Constraints{}, &Normalize{}, &DropUpdateBefore{},
		&Materialize{}, &Calc{}, &Expand{}, &Correlate{}, &Union{}, &Aggregate{}, &WindowTable{},
		&WindowAggregate{}, &Over{}, &Sort{}, &Rank{}, &Deduplicate{}, &Join{}, &LookupJoin{}, &Match{},
	}
}

var opsByName = func() map[string]reflect.Type {
	byName := map[string]reflect.Type{}
	for _, op := range Operators() {
		byName[OpName(op)] = reflect.TypeOf(op).Elem()
	}
	return byName
}()

type storedDataflow struct {
	Version  int          `json:"version"`
	Settings Settings     `json:"settings"`
	Nodes    []storedNode `json:"nodes"`
}

type storedNode struct {
	Node
	Operator   string          `json:"operator"`
	Parameters json.RawMessage `json:"parameters"`
	From       []int           `json:"inputs,omitempty"`
}

func (d *Dataflow) MarshalJSON() ([]byte, error) {
	stored := storedDataflow{Version: formatVersion, Settings: d.Settings}
	index := make(map[*Node]int, len(d.Nodes))
	for i, n := range d.Nodes {
		if opsByName[OpName(n.Op)] == nil {
			return nil, fmt.Errorf("plan node %d: the operator %s is not listed in plan.Operators", i, OpName(n.Op))
		}
		index[n] = i
		parameters, err := json.Marshal(n.Op)
		if err != nil {
			return nil, err
		}
		node := storedNode{Node: *n, Operator: OpName(n.Op), Parameters: parameters}
		for _, input := range n.Inputs {
			node.From = append(node.From, index[input])
		}
		stored.Nodes = append(stored.Nodes, node)
	}
	return json.Marshal(stored)
}

func (d *Dataflow) UnmarshalJSON(data []byte) error {
	var stored storedDataflow
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	if stored.Version != formatVersion {
		return fmt.Errorf("the plan has format %d, and this version of Sluice reads format %d", stored.Version, formatVersion)
	}
	*d = Dataflow{Settings: stored.Settings}
	for i, s := range stored.Nodes {
		opType, ok := opsByName[s.Operator]
		if !ok {
			return fmt.Errorf("plan node %d: unknown operator %q", i, s.Operator)
		}
		n := s.Node
		n.Op = reflect.New(opType).Interface().(Op)
		if err := json.Unmarshal(s.Parameters, n.Op); err != nil {
			return fmt.Errorf("plan node %d: %w", i, err)
		}
		for _, from := range s.From {
			if from < 0 || from >= i {
				return fmt.Errorf("plan node %d: input %d does not precede it", i, from)
			}
			n.Inputs = append(n.Inputs, d.Nodes[from])
		}
		d.Nodes = append(d.Nodes, &n)
	}
	return nil
}
