package planner

import (
	"fmt"
	"strings"

	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
	"sluice/planner/internal/optimize"
)

// Explanation is a dataflow for people and for drawing.
type Explanation struct {
	Mode      string     `json:"mode" enum:"streaming,batch"`
	Operators []Operator `json:"operators"`
	Text      string     `json:"text"`
}

// Operator is one node of a dataflow. Those with the same chain run in one goroutine.
type Operator struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Chain       int      `json:"chain"`
	Columns     []string `json:"columns"`
	// Changelog lists the kinds of change that it emits, as in "I,UB,UA,D".
	Changelog  string     `json:"changelog"`
	UpsertKeys [][]string `json:"upsertKeys,omitempty"`
	Inputs     []Edge     `json:"inputs"`
}

// Edge says where an operator's rows come from, and how they are spread over its instances.
type Edge struct {
	From         string   `json:"from"`
	Distribution string   `json:"distribution"`
	Keys         []string `json:"keys,omitempty"`
}

func namesOf(n *plan.Node, columns []int) []string {
	names := make([]string, len(columns))
	for k, i := range columns {
		names[k] = n.Columns[i].Name
	}
	return names
}

// Explain describes a dataflow, from its sources to its sinks. It shows no options, and so no secrets.
func Explain(d *plan.Dataflow) Explanation {
	e := Explanation{Mode: "streaming", Operators: []Operator{}}
	if d.Settings.Batch {
		e.Mode = "batch"
	}
	numbers := map[string]int{}
	var b strings.Builder
	for i, n := range d.Nodes {
		op := describeOperator(n)
		e.Operators = append(e.Operators, op)
		numbers[n.ID] = i + 1

		fmt.Fprintf(&b, "#%d %s\n   chain %d, changelog %s", i+1, op.Description, op.Chain, op.Changelog)
		for _, edge := range op.Inputs {
			fmt.Fprintf(&b, ", from #%d", numbers[edge.From])
			switch plan.Distribution(edge.Distribution) {
			case plan.Forward:
			case plan.Single:
				b.WriteString(" by single")
			default:
				fmt.Fprintf(&b, " by %s%v", edge.Distribution, edge.Keys)
			}
		}
		b.WriteByte('\n')
	}
	e.Text = b.String()
	return e
}

func describeOperator(n *plan.Node) Operator {
	op := Operator{
		ID:          n.ID,
		Name:        plan.OpName(n.Op),
		Description: optimize.Describe(n),
		Chain:       n.Chain,
		Columns:     n.Names(),
		Changelog:   n.Changelog.String(),
		Inputs:      []Edge{},
	}
	for _, key := range n.UpsertKeys {
		op.UpsertKeys = append(op.UpsertKeys, namesOf(n, key))
	}
	for i, input := range n.Inputs {
		exchange := n.Exchanges[i]
		edge := Edge{From: input.ID, Distribution: string(exchange.Distribution), Keys: namesOf(input, exchange.Keys)}
		op.Inputs = append(op.Inputs, edge)
	}
	return op
}

func (s *session) explain(n *ast.Explain) {
	var queries []*queryPlan
	if q, ok := n.Stmt.(ast.Query); ok {
		queries = []*queryPlan{s.planQuery(q)}
	} else {
		queries = s.writes(n.Stmt)
	}
	var sinks []*plan.Node
	for _, q := range queries {
		if q.physical != nil {
			sinks = append(sinks, q.physical)
		}
	}
	s.staticText(n.Span, "explain", "result", Explain(optimize.Dataflow(sinks, s.settings)).Text)
}
