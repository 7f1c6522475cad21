package jdbc

import (
	"context"
	"database/sql/driver"
	"slices"

	"sluice/internal/connector"
	jdbcspec "sluice/internal/connector/jdbc/spec"
)

// Dialect is a kind of database.
type Dialect struct {
	Spec *jdbcspec.Dialect
	// NewServer prepares connections to an address. It opens none.
	NewServer func(jdbcspec.Address, connector.Access, Use) (Server, error)
	// Pairs decides which declared types can read and write each class of column.
	Pairs map[Class]Pair
	// ParseDDL reads the named tables, or all, from a dump. It is nil if only a live database can be imported.
	ParseDDL func(connector.ImportRequest) ([]*StoredTable, error)
}

// Arrays is a Server that has columns of arrays.
type Arrays interface {
	// ArraySyntax is Syntax for such a column, when it is declared as an array of a family.
	ArraySyntax(c *Column, element Family) Syntax
}

// Use is what a session is for.
type Use int

const (
	// ReadOnly has the database itself refuse any change.
	ReadOnly Use = iota
	Writing
	// Copying also takes values that the database would not accept anew, though it has them, such as a date of zero.
	Copying
)

// Server is one database as a dialect speaks to it. Only Connect, Driver and Judge may be called before it has connected.
type Server interface {
	// Connector opens sessions, in each of which all is set that the other methods rely on.
	driver.Connector
	// Judge says what an error of the driver means.
	Judge(err error) Failure

	// Quote gives the SQL for the name of a column.
	Quote(name string) string
	// QuoteTable gives the SQL for a 'table-name', and for the name by which a query can refer to that table.
	QuoteTable(name string) (table, alias string)

	// Tables lists the database's tables as 'table-name' spells them.
	Tables(ctx context.Context, db *Database) ([]string, error)
	DescribeTable(ctx context.Context, db *Database, name string) (*StoredTable, error)
	// DescribeQuery describes a SELECT that gives no rows.
	DescribeQuery(ctx context.Context, db *Database, query string) (*StoredTable, error)
	// Estimate guesses the rows of a query, or gives zero. It serves only to show progress.
	Estimate(ctx context.Context, db *Database, query string) int64

	// Syntax says how the values of a column are read and written as a family of types that Pairs allows.
	Syntax(c *Column, declared Family) Syntax
	// Order says how a scan is ordered by a column.
	Order(c *Column) Order
	// Insert says how rows are written.
	Insert(Insertion) (Loading, error)

	// CreateTwin creates a table like the original of another database, if it is missing. It fails if writing to
	// the twin could change another table.
	CreateTwin(ctx context.Context, db *Database, twin string, from *Database, original string) error
}

// Failure is the meaning of an error.
type Failure struct {
	Kind FailureKind
	// Outage is set if the cause may be over at the next attempt, as a lost connection or a deadlock is.
	Outage connector.OutageKind
	// Message is the database's own. It is empty unless the database has answered.
	Message string
	// Dirt says what is wrong with a row, if that is the cause.
	Dirt connector.DirtKind
}

// OutageOf looks a database's code for an error up among those of each kind of outage.
func OutageOf[Code comparable](codes map[connector.OutageKind][]Code, code Code) connector.OutageKind {
	for kind, ofKind := range codes {
		if slices.Contains(ofKind, code) {
			return kind
		}
	}
	return ""
}

// FailureKind is a cause that is treated in a way of its own.
type FailureKind int

const (
	WrongLogin FailureKind = iota + 1
	NoSuchTable
)

// Syntax is the SQL for one column. Values travel as text, in these forms:
//
//	Boolean     1 or 0
//	numbers     decimal digits, perhaps with an exponent; NaN, Infinity, -Infinity
//	Bytes       the bytes themselves
//	Date, Time  2024-02-29 and 23:59:58.125
//	Timestamp   2024-02-29 23:59:58.125
//	Instant     the same, in UTC
//	Array       from the database, a JSON array of strings and nulls; to it, the elements' literals with commas between
type Syntax struct {
	// Select is the expression that gives the text.
	Select string
	// Decode, which may be nil, brings a text into its form. It gives nil for NULL.
	Decode func(text []byte) []byte
	// Literal appends the SQL for a value, or says why the column cannot hold it.
	Literal func(dst, text []byte) ([]byte, error)
	// Equal gives the condition that the column has a value. If it is nil, the column is compared with the Literal.
	Equal func(text []byte) string
	// Element is that of an array's elements.
	Element *Syntax
}

// Order is the SQL for a column in whose order a scan reads, so that it can go on after a row.
type Order struct {
	// By is the item of ORDER BY, which puts NULL first, and Reverse the one for the opposite order.
	By, Reverse string
	// Position is the item of SELECT that gives a row's place as text.
	Position string
	// Literal gives the SQL for such a text. It is stored in checkpoints, so it must mean the same in any session.
	Literal func(text []byte) string
	// Epoch gives the Literal of an instant in microseconds since 1970, for a column of dates or times.
	Epoch func(micros int64) string
	// Compare gives the condition that the column is =, <, <=, > or >= a Literal.
	Compare func(operator, literal string) string
	// Number is the column as an exact number, for a column of numbers.
	Number string
	// Loose says that two different texts may be equal in the order.
	Loose bool
}

// Insertion is what a sink asks of its statements.
type Insertion struct {
	// Table is as QuoteTable gives it.
	Table  string
	Stored *StoredTable
	// Columns are written, from values of these Families.
	Columns  []*Column
	Families []Family
	// Key has the columns that the script declares as the primary key, if it does.
	Key []*Column
	// Mode is a value of jdbcspec.WriteMode, or SkipStored.
	Mode string
}

// SkipStored inserts the rows whose unique key is not stored yet.
const SkipStored = "skip"

// Loading is the SQL that writes rows.
type Loading struct {
	// Head and Tail enclose the rows' tuples, which have commas between them.
	Head, Tail string
	// Begin, if it is not empty, is run at the start of each transaction.
	Begin string
	// NeedsSavepoint says that a statement which fails ends its transaction, unless it has a savepoint.
	NeedsSavepoint bool
	// MaxBytes is the length of the longest statement that the database takes, and Limit names its setting for that.
	MaxBytes int
	Limit    string
}
