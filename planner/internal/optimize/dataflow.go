package optimize

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"sluice/internal/mask"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/types"
)

// Dataflow joins the trees of a job's queries into one graph, in which a table is read once and equal
// work is done once.
func Dataflow(sinks []*plan.Node, values settings.Values) *plan.Dataflow {
	nodes := plan.Sorted(sinks...)
	s := sharing{scans: map[string]*plan.Node{}, names: map[string]string{}, byID: map[string]*plan.Node{}}
	for _, n := range nodes {
		if scan, ok := n.Op.(*plan.Scan); ok {
			s.widen(n, scan)
		}
	}
	shared := make(map[*plan.Node]*plan.Node, len(nodes))
	for _, n := range nodes {
		if scan, ok := n.Op.(*plan.Scan); ok {
			shared[n] = s.read(n, scan)
			continue
		}
		c := *n
		c.Inputs = mapped(n.Inputs, func(input *plan.Node) *plan.Node { return shared[input] })
		shared[n] = s.intern(&c)
	}
	return &plan.Dataflow{Nodes: s.nodes, Settings: engineSettings(values)}
}

type sharing struct {
	// scans holds, by table, a scan of all the columns that any query reads.
	scans map[string]*plan.Node
	// names are the keys of scans without their secrets, since a guess at one could be tested against an id.
	names  map[string]string
	byID   map[string]*plan.Node
	nodes  []*plan.Node
	chains int
}

// scanKey is the same for scans that can be one.
func scanKey(scan *plan.Scan) string {
	t := scan.Table
	return fmt.Sprintf("%q %q %s %v %s", t.Path(), t.Options, types.Row(t.Columns...).String(), t.PartitionKeys, frameBound(scan.Limit))
}

func (s *sharing) nameOf(scan plan.Scan) string {
	key := scanKey(&scan)
	table := *scan.Table
	if name, known := s.names[key]; known {
		return name
	}
	table.Options = mask.Options(table.Options)
	scan.Table = &table
	name := scanKey(&scan)
	for slices.Contains(slices.Collect(maps.Values(s.names)), name) {
		name += "'"
	}
	s.names[key] = name
	return name
}

func (s *sharing) widen(n *plan.Node, scan *plan.Scan) {
	key := scanKey(scan)
	if s.scans[key] == nil {
		c := *n
		s.scans[key] = &c
		return
	}
	wide := s.scans[key]
	old := wide.Op.(*plan.Scan)
	op := &plan.Scan{Table: scan.Table, Fields: selecting(old.Fields, scan.Fields), Metadata: slices.Clone(old.Metadata), Limit: scan.Limit}
	columns := append(picked(scan.Table.Columns, op.Fields), wide.Columns[len(old.Fields):]...)
	for i, m := range scan.Metadata {
		if !slices.Contains(op.Metadata, m) {
			op.Metadata = append(op.Metadata, m)
			columns = append(columns, n.Columns[len(scan.Fields)+i])
		}
	}
	wide.Op, wide.Columns = op, columns
	wide.UpsertKeys = upsertKeys(wide)
}

func (s *sharing) read(n *plan.Node, scan *plan.Scan) *plan.Node {
	wide := s.intern(s.scans[scanKey(scan)])
	all := wide.Op.(*plan.Scan)
	if slices.Equal(all.Fields, scan.Fields) && slices.Equal(all.Metadata, scan.Metadata) {
		return wide
	}
	columns := append(selection(all.Fields).all(scan.Fields), mapped(scan.Metadata, func(m string) int {
		return len(all.Fields) + slices.Index(all.Metadata, m)
	})...)
	c := *n
	c.Op = &plan.Calc{Projections: wide.Pick(columns)}
	c.Inputs = []*plan.Node{wide}
	c.Exchanges = exchanges(&c)
	return s.intern(&c)
}

// intern names n by what it computes, and gives the first node of that name.
func (s *sharing) intern(n *plan.Node) *plan.Node {
	digest := sha256.New()
	_, _ = fmt.Fprint(digest, describe(n, func(column int) string { return "$" + strconv.Itoa(column) }), n.StateTTL)
	for _, c := range n.Columns {
		_, _ = io.WriteString(digest, c.Type.String()+",")
	}
	for _, input := range n.Inputs {
		_, _ = io.WriteString(digest, input.ID)
	}
	switch op := n.Op.(type) {
	case *plan.Scan:
		_, _ = io.WriteString(digest, s.nameOf(*op))
	case *plan.LookupJoin:
		_, _ = io.WriteString(digest, s.nameOf(op.Scan))
	}
	if slices.ContainsFunc(plan.Expressions(n.Op), func(e *expr.Expr) bool {
		return expr.Volatility(e) == fn.PerRow && !e.IsCall("PROCTIME")
	}) {
		_, _ = fmt.Fprint(digest, len(s.nodes))
	}
	n.ID = hex.EncodeToString(digest.Sum(nil)[:8])
	if first := s.byID[n.ID]; first != nil {
		return first
	}
	// An operator with one input shares its goroutine, unless rows change instance on the way.
	if len(n.Inputs) == 1 && n.Exchanges[0].Distribution == plan.Forward {
		n.Chain = n.Input().Chain
	} else {
		s.chains++
		n.Chain = s.chains
	}
	s.byID[n.ID], s.nodes = n, append(s.nodes, n)
	return n
}
