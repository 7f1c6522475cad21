package jdbcspec

import (
	"strings"

	"sluice/internal/connector/spec"
)

// Dialect is what validation knows of a kind of database that the embedded engine speaks to.
type Dialect struct {
	// Name is its word in a URL, and Title its name in a message.
	Name, Title string
	// Port is that of a URL which gives none.
	Port string
	// Parameters are those of the Java driver's URL.
	Parameters Parameters
	// Rules checks the types of a table's columns, and reports where Flink would differ.
	Rules func(*spec.Check)
	// ExactEquality says that the database takes two texts for equal only if they are the same.
	ExactEquality bool
	// TwinName gives the 'table-name' of a table's twin, if it can have one.
	TwinName func(table string) (string, bool)
	Sync     Sync
}

// Sync says how a FlinkX job file speaks of a database.
type Sync struct {
	// Plugins are the names of its reader and writer, without their suffixes.
	Plugins []string
	// Locate gives the 'url' and the 'table-name' for a job's table. The URL has no parameters, and schema may be empty.
	Locate func(url, schema, table string) (string, string)
	// FlinkParameters are added to the URL of a job for Flink.
	FlinkParameters []string
	// MySQLSyntax says that TiDB's parser can check the job's pieces of SQL. Otherwise the database judges them.
	MySQLSyntax bool
}

// dialects is filled while the program starts, and only read afterwards.
var dialects []*Dialect

// Dialects lists those of the embedded engine.
func Dialects() []*Dialect { return dialects }

// DialectOf gives the dialect of a JDBC URL, or nil if the embedded engine lacks it.
func DialectOf(url string) *Dialect {
	for _, d := range dialects {
		if d.Name == subprotocol(url) {
			return d
		}
	}
	return nil
}

func subprotocol(url string) string {
	rest, isJDBC := strings.CutPrefix(url, "jdbc:")
	if !isJDBC {
		return ""
	}
	name, _, _ := strings.Cut(rest, ":")
	return name
}

func titles(separator string) string {
	var all []string
	for _, d := range dialects {
		all = append(all, d.Title)
	}
	return strings.Join(all, separator)
}
