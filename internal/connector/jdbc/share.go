package jdbc

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"strings"

	jdbcspec "sluice/internal/connector/jdbc/spec"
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
func (s *source) divide(ctx context.Context, t *table, readers int) (all division, err error) {
	conditions := []string{always}
	switch {
	case t.Part != nil:
	case jdbcspec.PartitionColumn.IsSet(t.Options):
		conditions = partitions(t)
	case jdbcspec.SplitColumn.Get(t.Options) != "" && readers > 1:
		conditions, err = s.split(ctx, t, readers)
		if err != nil {
			return all, err
		}
	}
	for i, condition := range conditions {
		all.Shares = append(all.Shares, &share{Number: i, Where: []string{condition}})
	}
	if jdbcspec.Increment.Get(t.Options) != "" {
		err = s.bound(ctx, t, &all)
	}
	return all, err
}

// partitions gives the conditions of Flink's partitioned scan.
func partitions(t *table) (conditions []string) {
	const most = 1 << 16
	column := t.Quote(t.stored.Column(jdbcspec.PartitionColumn.Get(t.Options)).Name)
	low := big.NewInt(jdbcspec.PartitionLow.Get(t.Options))
	high := big.NewInt(jdbcspec.PartitionHigh.Get(t.Options))
	bounds := evenBounds(low, high, min(jdbcspec.PartitionCount.Get(t.Options), most))
	for i, next := range bounds[1:] {
		// A value between two whole numbers belongs to the range of the lower one.
		conditions = append(conditions, fmt.Sprintf("%[1]s >= %[2]v AND %[1]s < %[3]v AND %[1]s <= %[4]v", column, bounds[i], next, high))
	}
	return conditions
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
func (s *source) split(ctx context.Context, t *table, count int) (conditions []string, err error) {
	by, err := t.orderColumn(jdbcspec.SplitColumn.Get(t.Options), jdbcspec.SplitColumn.Key)
	if err != nil {
		return nil, err
	}
	if !by.IsNumeric() {
		return nil, fmt.Errorf("rows can be split only by a number, and column %q is of type %s", by.Name, by.Type)
	}
	if jdbcspec.SplitBy.Get(t.Options) == "mod" || s.poll > 0 {
		for i := range count {
			conditions = append(conditions, fmt.Sprintf("COALESCE(ABS(MOD(FLOOR(%s), %d)), 0) = %d", by.Number, count, i))
		}
		return conditions, nil
	}

	const ends = "CAST(COALESCE(MIN(%[1]s), 0) AS DECIMAL(65)) AS low, CAST(COALESCE(MAX(%[1]s), 0) AS DECIMAL(65)) AS high"
	found, err := t.Rows(ctx, "SELECT "+fmt.Sprintf(ends, by.quoted)+" FROM "+t.relation())
	if err != nil {
		return nil, err
	}
	low, hasLow := new(big.Int).SetString(found[0]["low"], 10)
	high, hasHigh := new(big.Int).SetString(found[0]["high"], 10)
	if !hasLow || !hasHigh {
		return nil, fmt.Errorf("rows cannot be split by column %q, which goes from %s to %s", by.Name, found[0]["low"], found[0]["high"])
	}

	bounds := evenBounds(low, high, int64(count))
	conditions = []string{fmt.Sprintf("(%[1]s < %v OR %[1]s IS NULL)", by.quoted, bounds[1])}
	for i := 1; i < count-1; i++ {
		conditions = append(conditions, fmt.Sprintf("%s >= %v AND %s < %v", by.quoted, bounds[i], by.quoted, bounds[i+1]))
	}
	return append(conditions, fmt.Sprintf("%s >= %v", by.quoted, bounds[count-1])), nil
}

// bound keeps the shares of an incremental read above its start and, unless it polls, within the present
// maximum. All then end at one place, even though each is read at a time of its own.
func (s *source) bound(ctx context.Context, t *table, all *division) error {
	by := s.order.columns[0]
	reached := jdbcspec.Reached.Get(t.Options)
	all.Start = cmp.Or(reached, jdbcspec.Start.Get(t.Options))
	all.End = all.Start
	starts := strings.Split(all.Start, ",")
	if reached != "" && !by.IsNumeric() && !by.IsDated() { // A text may have commas of its own.
		starts = []string{reached}
	}
	if t.Part != nil {
		starts = starts[:1]
	}
	if len(starts) > 1 && len(starts) != len(all.Shares) {
		return fmt.Errorf("there are %d start locations, and %d readers to share the table", len(starts), len(all.Shares))
	}
	above, within := ">", "<="
	if jdbcspec.BelowMax.Get(t.Options) {
		above, within = ">=", "<"
	}

	var lowerBounds []string
	for i, part := range all.Shares {
		condition := always
		part.Reached = strings.TrimSpace(starts[i%len(starts)])
		if part.Reached != "" {
			start, err := by.location(part.Reached)
			if err != nil {
				return err
			}
			condition = by.Compare(above, start)
		}
		part.Where = append(part.Where, condition)
		lowerBounds = append(lowerBounds, condition)
	}
	if s.poll > 0 {
		return nil
	}

	from := t.narrowed("("+strings.Join(lowerBounds, " OR ")+")", by.quoted+" IS NOT NULL")
	found, err := t.Rows(ctx, "SELECT "+by.Position+" FROM "+from+" ORDER BY "+by.Reverse+" LIMIT 1")
	if err != nil {
		return err
	}
	upperBound := never
	for _, row := range found {
		for _, most := range row {
			all.End = most
			upperBound = by.Compare(within, by.Literal([]byte(most)))
		}
	}
	for _, part := range all.Shares {
		part.Where = append(part.Where, "("+upperBound+" OR "+by.quoted+" IS NULL)")
	}
	return nil
}
