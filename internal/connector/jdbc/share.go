package jdbc

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/syntax/ast"
)

// share is a part of a scan that one query reads. It is stored in checkpoints.
type share struct {
	Number int `json:"number"`
	// Where has the conditions that set it apart.
	Where []string `json:"where,omitempty"`
	// After has the last row that was given, as a literal for each of the columns in Order.
	Order []string `json:"order,omitempty"`
	After []string `json:"after,omitempty"`
	// Reached is how far a share that is polled has come.
	Reached string `json:"reached,omitempty"`
	// Stuck says why the rows that were given cannot be told from the others.
	Stuck string `json:"stuck,omitempty"`
}

// division is a scan as the shares that are yet to be read. It is stored in checkpoints.
type division struct {
	Shares []*share `json:"shares"`
	// Start and End are the locations of an incremental read.
	Start string `json:"start,omitempty"`
	End   string `json:"end,omitempty"`
}

// divide shares a table among so many readers.
func (s *source) divide(ctx context.Context, d *database, table *spec.Description, readers int) (all division, err error) {
	options := s.scan.Table.Options
	conditions := []string{"TRUE"}
	if column, split := spec.JDBCSplitColumn.Lookup(options); split {
		low := big.NewInt(spec.JDBCSplitLow.Get(options))
		high := big.NewInt(spec.JDBCSplitHigh.Get(options))
		bounds := evenBounds(low, high, min(spec.JDBCSplitCount.Get(options), 1<<16))
		conditions = nil
		for i, next := range bounds[1:] {
			conditions = append(conditions, fmt.Sprintf("%s BETWEEN %v AND %v", ast.Backtick(column), bounds[i], new(big.Int).Sub(next, big.NewInt(1))))
		}
	} else if name := spec.JDBCSplitKey.Get(options); name != "" && readers > 1 {
		conditions, err = s.split(ctx, d, orderColumn{name, storedType(table, name)}, readers)
		if err != nil {
			return all, err
		}
	}
	for i, condition := range conditions {
		all.Shares = append(all.Shares, &share{Number: i, Where: []string{condition}})
	}
	if spec.JDBCIncrement.Get(options) != "" {
		err = s.bound(ctx, d, &all)
	}
	return all, err
}

// evenBounds gives the starts of so many ranges from low to high, and the number after high.
func evenBounds(low, high *big.Int, count int64) (bounds []*big.Int) {
	width := new(big.Int).Sub(high, low)
	width.Add(width, big.NewInt(1))
	for n := range count + 1 {
		b := new(big.Int).Mul(width, big.NewInt(n))
		bounds = append(bounds, b.Add(b.Div(b, big.NewInt(count)), low))
	}
	return bounds
}

// split gives conditions of which every row meets exactly one, whatever is inserted later. NULL goes to the first.
func (s *source) split(ctx context.Context, d *database, by orderColumn, count int) (conditions []string, err error) {
	if !by.numeric() {
		return nil, fmt.Errorf("rows can be split only by a number, and column %q is of type %s", by.name, by.kind)
	}
	column := ast.Backtick(by.name)
	if spec.JDBCSplitBy.Get(s.scan.Table.Options) == "mod" || s.poll > 0 {
		for i := range count {
			conditions = append(conditions, fmt.Sprintf("COALESCE(ABS(MOD(FLOOR(%s), %d)), 0) = %d", column, count, i))
		}
		return conditions, nil
	}
	ends, err := d.rows(ctx, fmt.Sprintf("SELECT CAST(COALESCE(MIN(%[1]s), 0) AS DECIMAL(65)), CAST(COALESCE(MAX(%[1]s), 0) AS DECIMAL(65)) FROM %s", column, relation(s.scan.Table)))
	if err != nil {
		return nil, err
	}
	low, _ := new(big.Int).SetString(string(ends[0][0]), 10)
	high, _ := new(big.Int).SetString(string(ends[0][1]), 10)
	bounds := evenBounds(low, high, int64(count))
	conditions = []string{fmt.Sprintf("(%[1]s < %v OR %[1]s IS NULL)", column, bounds[1])}
	for i := 1; i < count-1; i++ {
		conditions = append(conditions, fmt.Sprintf("%s >= %v AND %s < %v", column, bounds[i], column, bounds[i+1]))
	}
	return append(conditions, fmt.Sprintf("%s >= %v", column, bounds[count-1])), nil
}

// bound keeps the shares of an incremental read above its start and, unless it polls, within the present
// maximum. All then end at one place, even though each is read at a time of its own.
func (s *source) bound(ctx context.Context, d *database, all *division) error {
	options := s.scan.Table.Options
	by := s.order.columns[0]
	all.Start = cmp.Or(spec.JDBCReached.Get(options), spec.JDBCStart.Get(options))
	starts := []string{all.Start}
	if spec.JDBCReached.Get(options) == "" || !by.collated() {
		starts = strings.Split(all.Start, ",")
	}
	if len(starts) > 1 && len(starts) != len(all.Shares) {
		return fmt.Errorf("there are %d start locations, and %d readers to share the table", len(starts), len(all.Shares))
	}
	above, within := " > ", " <= "
	if spec.JDBCBelowMax.Get(options) {
		above, within = " >= ", " < "
	}
	var lower []string
	for i, part := range all.Shares {
		condition := "TRUE"
		part.Reached = strings.TrimSpace(starts[i%len(starts)])
		if part.Reached != "" {
			start, err := by.location(part.Reached)
			if err != nil {
				return err
			}
			condition = by.value() + above + start
		}
		part.Where = append(part.Where, condition)
		lower = append(lower, condition)
	}
	all.End = all.Start
	if s.poll > 0 {
		return nil
	}
	found, err := d.rows(ctx, "SELECT MAX("+by.value()+") FROM "+narrowed(s.scan.Table, "("+strings.Join(lower, " OR ")+")"))
	if err != nil {
		return err
	}
	most := found[0][0]
	for _, part := range all.Shares {
		part.Where = append(part.Where, "("+by.value()+within+by.literal(most)+" OR "+by.value()+" IS NULL)")
	}
	if most != nil {
		all.End = string(most)
	}
	return nil
}

// estimate gives MySQL's guess at the rows of a query, or zero. It serves only to show progress.
func (d *database) estimate(ctx context.Context, query string) int64 {
	const rows = 9
	plan, err := d.rows(ctx, "EXPLAIN FORMAT=TRADITIONAL "+query)
	if err != nil || len(plan) != 1 || len(plan[0]) <= rows {
		return 0
	}
	count, _ := strconv.ParseInt(string(plan[0][rows]), 10, 64)
	return count
}
