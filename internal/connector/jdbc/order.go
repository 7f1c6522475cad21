package jdbc

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/connector/spec"
)

// orderColumn is one of those in whose order a scan reads, so that it can go on after a row.
type orderColumn struct {
	*Column
	Order
	quoted string
}

// orderColumn finds the column that an option names.
func (t *table) orderColumn(name, option string) (orderColumn, error) {
	c := t.stored.Column(name)
	if c == nil {
		return orderColumn{}, fmt.Errorf("there is no column %q, which '%s' names", name, option)
	}
	return orderColumn{Column: c, Order: t.Order(c), quoted: t.Quote(c.Name)}, nil
}

const null = "NULL"

// literal writes a row's position, where nil is NULL.
func (c orderColumn) literal(position []byte) string {
	if position == nil {
		return null
	}
	return c.Literal(position)
}

var (
	epoch = regexp.MustCompile(`^(\d{10})((?:\d{3}){0,3})$`)
	date  = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?([ T]\d\d?:\d\d(:\d\d(\.\d+)?)?([-+]\d\d(:\d\d)?)?)?$`)
)

// location writes a place in an incremental read. As in FlinkX, a time may be given since the epoch.
func (c orderColumn) location(text string) (string, error) {
	switch m := epoch.FindStringSubmatch(text); {
	case c.IsDated() && m != nil:
		micros, _ := strconv.ParseInt(m[1]+(m[2] + "000000")[:6], 10, 64) // Sixteen digits fit.
		return c.Epoch(micros), nil
	case c.IsDated() && text == "0":
		return c.Epoch(0), nil
	case c.IsDated() && !date.MatchString(text), c.IsNumeric() && !IsNumber([]byte(text)):
		return "", fmt.Errorf("the start %q is no value of column %q, which is of type %s", text, c.Name, c.Type)
	}
	return c.Literal([]byte(text)), nil
}

// ordering is the order of a scan.
type ordering struct {
	columns []orderColumn
	// unique says that no two rows are equal in it.
	unique bool
}

// ordering reads by the column that the options ask for and then by the primary key, or else by the split column.
func (t *table) ordering() (ordering, error) {
	key := t.stored.visibleKey()
	o := ordering{unique: key != nil}
	for _, option := range []spec.Typed[string]{jdbcspec.Increment, jdbcspec.OrderColumn, jdbcspec.SplitColumn, jdbcspec.PartitionColumn} {
		name := option.Get(t.Options)
		if name == "" {
			continue
		}
		c, err := t.orderColumn(name, option.Key)
		if err != nil {
			return o, err
		}
		splits := option.Key == jdbcspec.SplitColumn.Key || option.Key == jdbcspec.PartitionColumn.Key
		if o.columns == nil && (!splits || key == nil) {
			o.columns = []orderColumn{c}
		}
	}

	for _, name := range key {
		c, _ := t.orderColumn(name, "") // A visible key has its columns.
		if o.columns == nil || c.Column != o.columns[0].Column {
			o.columns = append(o.columns, c)
		}
	}
	return o, nil
}

func (o ordering) each(part func(orderColumn) string) (parts []string) {
	for _, c := range o.columns {
		parts = append(parts, part(c))
	}
	return parts
}

func (o ordering) names() []string {
	return o.each(func(c orderColumn) string { return c.quoted })
}

func (o ordering) hasNames(names []string) bool {
	return slices.EqualFunc(o.names(), names, strings.EqualFold)
}

// after is the condition on the rows that follow the one with these literals. NULL comes first.
func (o ordering) after(literals []string) string {
	var choices []string
	sameBefore := ""
	for i, c := range o.columns {
		later := c.quoted + " IS NOT NULL"
		same := c.quoted + " IS NULL"
		if literals[i] != null {
			later = c.Compare(">", literals[i])
			same = c.Compare("=", literals[i])
		}
		choices = append(choices, sameBefore+later)
		sameBefore += same + " AND "
	}
	return "(" + strings.Join(choices, " OR ") + ")"
}
