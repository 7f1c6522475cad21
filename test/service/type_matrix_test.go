//go:build services

package service

import (
	"flag"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"sluice/test/support/oracle"
)

var matrixStep = flag.Int("matrix-step", 6, "TestFlinkReadsEachPairOfTypesAlike asks Flink about one pair in so many")

// edge is a value that tells an exact copy from a near one.
type edge struct {
	// kind is a type, literal the value in that type's SQL, and text the value written out in full.
	kind, literal, text string
}

var mysqlEdges = []edge{
	{"BIT(1)", "1", "1"},
	{"BIT(8)", "49", "49"},
	{"TINYINT(1)", "2", "2"},
	{"TINYINT UNSIGNED", "255", "255"},
	{"SMALLINT", "-32768", "-32768"},
	{"INT", "16777217", "16777217"},
	{"INT UNSIGNED", "4294967295", "4294967295"},
	{"BIGINT", "9007199254740993", "9007199254740993"},
	{"BIGINT UNSIGNED", "18446744073709551615", "18446744073709551615"},
	{"FLOAT", "1234567.875", "1234567.875"},
	{"DOUBLE", "4503599627370495.5", "4503599627370495.5"},
	{"DECIMAL(30, 4)", "12345678901234567890123456.5", "12345678901234567890123456.5"},
	{"VARCHAR(40)", "'abc'", "abc"},
	{"VARCHAR(40)", "'9007199254740993'", "9007199254740993"},
	{"VARCHAR(40)", "'12abc'", "12abc"},
	{"ENUM('7', 'b')", "'7'", "7"},
	{"VARBINARY(40)", "'abc'", "abc"},
	{"DATE", "'1000-01-01'", "1000-01-01"},
	{"TIME(3)", "'23:59:58'", "23:59:58"},
	{"TIME(3)", "'100:00:00'", "100:00:00"},
	{"DATETIME(6)", "'1969-12-31 23:59:59.000001'", "1969-12-31 23:59:59.000001"},
}

var postgreSQLEdges = []edge{
	{"boolean", "true", "1"},
	{"smallint", "-32768", "-32768"},
	{"integer", "16777217", "16777217"},
	{"bigint", "9007199254740993", "9007199254740993"},
	{"real", "1234567.875", "1234567.875"},
	{"float8", "4503599627370495.5", "4503599627370495.5"},
	{"numeric(30, 4)", "12345678901234567890123456.5", "12345678901234567890123456.5"},
	{"text", "'9007199254740993'", "9007199254740993"},
	{"varchar(40)", "'12abc'", "12abc"},
	{"bytea", "'abc'", "abc"},
	{"date", "'1000-01-01'", "1000-01-01"},
	{"time", "'23:59:58'", "23:59:58"},
	{"timestamp", "'1969-12-31 23:59:59.000001'", "1969-12-31 23:59:59.000001"},
}

var flinkEdges = []edge{
	{"BOOLEAN", "TRUE", "1"},
	{"TINYINT", "-128", "-128"},
	{"SMALLINT", "32767", "32767"},
	{"INT", "16777217", "16777217"},
	{"BIGINT", "9007199254740993", "9007199254740993"},
	{"FLOAT", "1234567.875", "1234567.875"},
	{"DOUBLE", "'4503599627370495.5'", "4503599627370495.5"},
	{"DECIMAL(38, 4)", "12345678901234567890123456.5", "12345678901234567890123456.5"},
	{"STRING", "'12abc'", "12abc"},
	{"BYTES", "'abc'", "abc"},
	{"DATE", "DATE '1000-01-01'", "1000-01-01"},
	{"TIME", "TIME '23:59:58'", "23:59:58"},
	{"TIMESTAMP(6)", "TIMESTAMP '1969-12-31 23:59:59.000001'", "1969-12-31 23:59:59.000001"},
}

var emptyTail = regexp.MustCompile(`( 00:00:00)?(\.0+)?$`)

// sameValue compares a value with its copy, which is spelt as a type spells it.
func sameValue(want, got, kind string) bool {
	got = strings.NewReplacer("TRUE", "1", "true", "1").Replace(got)
	exact, isNumber := new(big.Rat).SetString(want)
	copied, isCopiedNumber := new(big.Rat).SetString(got)
	if !isNumber || !isCopiedNumber {
		return emptyTail.ReplaceAllString(want, "") == emptyTail.ReplaceAllString(got, "")
	}
	if kind == "FLOAT" || kind == "real" { // Java writes a float with the fewest digits that give it back.
		copied.SetFloat64(must(strconv.ParseFloat(got, 32)))
	}
	return exact.Cmp(copied) == 0
}

// isRounded reports whether a copy is as near as a type with fewer digits can be, and the run has said so.
func isRounded(want, got, said string) bool {
	a, errA := strconv.ParseFloat(want, 64)
	b, errB := strconv.ParseFloat(got, 64)
	return errA == nil && errB == nil && math.Abs(a-b) <= math.Abs(a)*1e-7 && strings.Contains(said, "1 value was rounded")
}

// matrixShop has a table cN for each edge, which holds its value, and an empty one eN.
func matrixShop(t *testing.T, open func(*testing.T, string) shop, edges []edge) shop {
	var statements string
	for i, e := range edges {
		statements += fmt.Sprintf("CREATE TABLE c%d (v %s); INSERT INTO c%[1]d VALUES (%[3]s); CREATE TABLE e%[1]d (v %[2]s);",
			i, e.kind, e.literal)
	}
	return open(t, statements)
}

func asText(kind string) string {
	if kind == "BYTES" {
		return "DECODE(v, 'ISO-8859-1')"
	}
	return "CAST(v AS STRING)"
}

// readAs gives a column's value under a declared type, unless that is refused.
func readAs(t *testing.T, db shop, table, kind string) (value, said string, ok bool) {
	said, ok = tryRun(t,
		db.table(table, "v "+kind)+"CREATE TABLE p WITH ('connector' = 'print') AS SELECT "+asText(kind)+" AS v FROM "+table)
	if !ok {
		contains(t, said, `"v"`)
		equal(t, rowsIn(said), nil)
		return "", said, false
	}
	return rowsIn(said)[0], said, true
}

func eachPairIsExactOrRefused(t *testing.T, db shop, edges []edge, stored func(kind string) string) {
	var read, written int
	for i, column := range edges {
		for _, declared := range flinkEdges {
			got, said, ok := readAs(t, db, fmt.Sprint("c", i), declared.kind)
			isBits := strings.HasPrefix(column.kind, "BIT") && declared.kind == "BYTES"          // These are the bits themselves.
			isFlag := column.kind == "TINYINT(1)" && declared.kind == "BOOLEAN" && got == "TRUE" // As in MySQL itself, and on Flink.
			if ok && !isBits && !isFlag && !sameValue(column.text, got, declared.kind) && !isRounded(column.text, got, said) {
				t.Errorf("%s %s is read as %s %s: %s", column.kind, column.text, declared.kind, got, said)
			}
			if ok {
				read++
			}

			table := fmt.Sprint("e", i)
			said, ok = tryRun(t, db.table(table, "v "+declared.kind)+
				fmt.Sprintf("INSERT INTO %s VALUES (CAST(%s AS %s))", table, declared.literal, declared.kind))
			rows := db.rows("SELECT " + stored(column.kind) + " FROM " + table)
			switch {
			case !ok:
				equal(t, rows, nil)
			case !sameValue(declared.text, rows[0], column.kind) && !sameValue(declared.text, rows[0], declared.kind) &&
				!isRounded(declared.text, rows[0], said):
				t.Errorf("%s %s is written as %s %s: %s", declared.kind, declared.text, column.kind, rows[0], said)
			default:
				written++
			}
			must(db.Exec("DELETE FROM " + table))
		}
	}
	t.Logf("of %d pairs, %d are read and %d are written", len(edges)*len(flinkEdges), read, written)
	if read < 2*len(edges) || written < 2*len(edges) {
		t.Errorf("only %d pairs are read, and %d are written", read, written)
	}
}

func TestMySQLPairsOfTypesAreExactOrRefused(t *testing.T) {
	eachPairIsExactOrRefused(t, matrixShop(t, newShop, mysqlEdges), mysqlEdges, func(kind string) string {
		switch {
		case strings.HasPrefix(kind, "BIT"):
			return "v + 0"
		case kind == "FLOAT":
			return "v + 0e0"
		}
		return "v"
	})
}

func TestPostgreSQLPairsOfTypesAreExactOrRefused(t *testing.T) {
	eachPairIsExactOrRefused(t, matrixShop(t, newPostgreSQLShop, postgreSQLEdges), postgreSQLEdges, func(kind string) string {
		if kind == "bytea" {
			return "encode(v, 'escape')"
		}
		return "v::text"
	})
}

// Flink's connector casts the driver's objects, so it fails on most pairs. Where both have an answer, it must be the same.
func TestFlinkReadsEachPairOfTypesAlike(t *testing.T) {
	flink := must(oracle.Start("128m"))
	defer flink.Close()
	var asked, answered int
	for db, edges := range map[shop][]edge{
		matrixShop(t, newShop, mysqlEdges):                mysqlEdges,
		matrixShop(t, newPostgreSQLShop, postgreSQLEdges): postgreSQLEdges,
	} {
		for i, column := range edges {
			for k, declared := range flinkEdges {
				table := fmt.Sprint("c", i)
				if (i*len(flinkEdges)+k)%*matrixStep != 0 {
					continue
				}
				own, _, ok := readAs(t, db, table, declared.kind)
				if !ok {
					continue
				}
				asked++
				ddl := strings.TrimSuffix(db.table(table, "v "+declared.kind), ";\n")
				answer := must(flink.Ask([]string{ddl, "SELECT " + asText(declared.kind) + " FROM " + table}, 10))
				if answer.Error != nil {
					continue
				}
				answered++
				if theirs := *answer.Rows[0][1]; theirs != own && sameValue(column.text, theirs, declared.kind) {
					t.Errorf("%s %s as %s is %s on Flink, and %s here", column.kind, column.text, declared.kind, theirs, own)
				} else if theirs != own {
					t.Logf("Flink reads %s %s as %s %s", column.kind, column.text, declared.kind, theirs)
				}
			}
		}
	}
	t.Logf("Flink answers %d of the %d pairs that Sluice reads", answered, asked)
	if answered == 0 {
		t.Error("Flink has answered nothing")
	}
}
