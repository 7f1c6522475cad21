package main

import (
	"fmt"
	"strings"
)

// table is one to be copied. Its first column is the primary key.
type table struct {
	name    string
	columns []column
	indexes string
}

// column has its value in the row n, where r is a number that looks random.
type column struct{ definition, value string }

var tables = []table{narrow, wide}

// narrow is laid out as sysbench's table is.
var narrow = table{name: "narrow", indexes: ", KEY (k)", columns: []column{
	{"id INT PRIMARY KEY", "n"},
	{"k INT NOT NULL", "r % 1000000"},
	{"c CHAR(120) NOT NULL", "LEFT(SHA2(n, 512), 119)"},
	{"pad CHAR(60) NOT NULL", "LEFT(SHA2(n, 256), 59)"},
}}

// wide has MySQL's common types. Its FLOAT has six digits, since mysqldump keeps no more.
var wide = table{name: "wide", columns: []column{
	{"id BIGINT PRIMARY KEY", "n"},
	{"paid TINYINT(1)", "r % 2"},
	{"priority TINYINT UNSIGNED", "r % 256"},
	{"quantity SMALLINT", "r % 500"},
	{"shop MEDIUMINT", "r % 80000"},
	{"product INT UNSIGNED", "r"},
	{"customer BIGINT", "r * 1009"},
	{"trace BIGINT UNSIGNED", "18446744073709551615 - r"},
	{"weight FLOAT", "r % 8000 / 8"},
	{"latitude DOUBLE", "r / 47721859e0"},
	{"total DECIMAL(20, 4)", "r / 10000"},
	{"rate DECIMAL(50, 10)", "r / 7"},
	{"gift BIT(1)", "r % 2"},
	{"flags BIT(20)", "r % 1000000"},
	{"postcode CHAR(10)", "r % 100000"},
	{"address VARCHAR(60)", "CONCAT(r % 999, ELT(1 + r % 3, ' St John''s Road', ' Königstraße', ' 南京路'))"},
	{"note TEXT", "IF(r % 3, LEFT(SHA2(n, 256), r % 64), NULL)"},
	{"token BINARY(16)", "UNHEX(MD5(n))"},
	{"signature BLOB", "IF(r % 5, UNHEX(SHA1(n)), NULL)"},
	{"due DATE", "DATE '2024-01-01' + INTERVAL r % 1000 DAY"},
	{"slot TIME(6)", "SEC_TO_TIME(r % 86400000 / 1000)"},
	{"placed DATETIME(6)", "TIMESTAMP '2024-01-01 00:00:00' + INTERVAL n * 1000003 MICROSECOND"},
	{"changed TIMESTAMP(3) NULL", "IF(r % 7, FROM_UNIXTIME(1700000000 + n / 8), NULL)"},
	{"season YEAR", "2000 + r % 25"},
	{"state ENUM('open', 'sent', 'returned')", "1 + r % 3"},
	{"options SET('express', 'insured')", "r % 4"},
	{"details JSON", `CONCAT('{"channel": "web", "visits": ', r % 100, '}')`},
}}

// create makes the table in the current database, and fills it.
func (t table) create(rows int) string {
	var definitions, values []string
	for _, c := range t.columns {
		definitions = append(definitions, c.definition)
		values = append(values, c.value)
	}
	return fmt.Sprintf(`CREATE TABLE %[1]s (%[2]s%[3]s); SET cte_max_recursion_depth = %[4]d;
		INSERT INTO %[1]s WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %[4]d)
		SELECT %[5]s FROM (SELECT n, CRC32(n) AS r FROM numbers) AS seeds`,
		t.name, strings.Join(definitions, ", "), t.indexes, rows, strings.Join(values, ", "))
}
