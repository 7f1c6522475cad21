package jar

import (
	"fmt"
)

// Need is something that a script needs on Flink's class path.
type Need struct {
	Kind NeedKind `json:"kind"`
	// Name is the factory's, or a word in the name of the driver's or the dialect's class.
	Name string `json:"name"`
}

// NeedKind says what is needed.
type NeedKind string

// The kinds of need.
const (
	Connector NeedKind = "connector"
	Format    NeedKind = "format"
	Catalog   NeedKind = "catalog"
	Driver    NeedKind = "JDBC driver"
	Dialect   NeedKind = "JDBC dialect"
)

func (n Need) String() string { return fmt.Sprintf("the %s '%s'", n.Kind, n.Name) }
