package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// kind is a type as the generator knows it: by the letter that stands for it in templates.
type kind byte

const (
	integer   kind = 'i'
	long      kind = 'l'
	fixed     kind = 'd'
	double    kind = 'f'
	text      kind = 's'
	boolean   kind = 'b'
	timestamp kind = 't'
	date      kind = 'D'
	array     kind = 'a'
	// other is a column that only the final query shows.
	other kind = '?'
)

var literals = map[kind][]string{
	integer:   {"0", "1", "2", "3", "-1", "7", "100", "CAST(NULL AS INT)"},
	long:      {"CAST(5 AS BIGINT)", "3000000000", "-4000000000"},
	fixed:     {"1.5", "0.25", "-2.125", "100.00", "0.001"},
	double:    {"1e0", "2.5e0", "-5e-1", "1e3"},
	text:      {"'a'", "'b'", "'ab'", "' '", "'é'", "'a,b'", "'12'", "CAST(NULL AS STRING)"},
	boolean:   {"TRUE", "FALSE"},
	timestamp: {"TIMESTAMP '2024-02-29 12:30:45.678'", "TIMESTAMP '2023-12-31 23:59:59.000'"},
	date:      {"DATE '2024-02-29'", "DATE '2023-01-01'"},
	array:     {"ARRAY[1, 2, 3]", "ARRAY[2, NULL]"},
}

// templates lists calls by family. Each starts with the kind of its result; {x} is any expression of the
// kind x, {*} one of the result's own kind, and <a|b> a choice.
var templates = map[string][]string{
	"arithmetic": {
		"i ({i} <+|-|*> {i})",
		"i ({i} </|%> <2|3|-2>)",
		"i (- {i})",
		"l ({l} <+|-|*> {i})",
		"l ({l} / 7)",
		"l CAST(MOD({l}, 5) AS BIGINT)",
		"d ({d} <+|-|*> {d})",
		"d ({d} <+|*> {i})",
		"d ({d} / <3|0.7|8>)",
		"f ({f} <+|-|*> {f})",
		"f ({f} <+|*> {d})",
		"f ({f} / 4)",
		"f ({i} * {f})",
	},
	"mathematics": {
		"i <ABS|SIGN>({i})",
		"d <ABS|FLOOR|CEIL|SIGN>({d})",
		"d <ROUND|TRUNCATE>({d}, <0|1|-1|3>)",
		"f <ABS|FLOOR|CEIL|SIGN>({f})",
		"f ROUND({f}, <0|1>)",
		"i <ROUND|TRUNCATE>({i}, -1)",
		"? <SQRT|LN|LOG10|EXP|SIN|COS|ATAN|TANH|DEGREES|RADIANS>({f})",
		"? POWER({i}, <2|3|0.5>)",
		"s <HEX|BIN>({i})",
		"? <GREATEST|LEAST>({d}, {i})",
	},
	"comparison": {
		"b ({i} <=|!=|≤|≥|‹|›> {i})",
		"b ({d} <=|≥|‹> {i})",
		"b ({f} <≤|›> {d})",
		"b ({s} <=|!=|‹|≥> {s})",
		"b ({t} <‹|≥> {t})",
		"b ({D} <=|‹> {D})",
		"b ({l} › {i})",
		"b ({i} <NOT |>BETWEEN {i} AND {i})",
		"b ({i} <NOT |>IN (1, 2, <3|NULL>))",
		"b ({s} <NOT |>IN ('a', 'b', 'ab'))",
		"b ({s} IS <NOT |>NULL)",
		"b ({i} IS <NOT |>DISTINCT FROM {i})",
	},
	"logic": {
		"b ({b} <AND|OR> {b})",
		"b (NOT {b})",
		"b ({b} IS <NOT |><TRUE|FALSE>)",
	},
	"conditional": {
		"i CASE WHEN {b} THEN {*} ELSE {*} END",
		"s CASE WHEN {b} THEN {*} WHEN {b} THEN {*} END",
		"d CASE {i} WHEN 1 THEN {*} WHEN 2 THEN {i} ELSE {*} END",
		"i <COALESCE|NULLIF|IFNULL|GREATEST|LEAST>({*}, {*})",
		"s <COALESCE|NULLIF|GREATEST>({*}, {*})",
		"d COALESCE({*}, {*})",
		"t <COALESCE|LEAST>({*}, {*})",
		"i IF({b}, {*}, {*})",
		"f IF({b}, {*}, {*})",
	},
	"string": {
		"s <UPPER|LOWER|TRIM|LTRIM|RTRIM|REVERSE|INITCAP>({s})",
		"s CONCAT({s}, {s})",
		"s CONCAT_WS('-', {s}, {s})",
		"s SUBSTRING({s} FROM <1|2|0|-2> FOR <1|3|0>)",
		"s <LEFT|RIGHT>({s}, <0|1|4>)",
		"s <LPAD|RPAD>({s}, <2|6>, <'*'|'xy'>)",
		"s REPLACE({s}, <'a'|'b,'>, {s})",
		"s REPEAT({s}, <0|2>)",
		"s SPLIT_INDEX({s}, ',', <0|1>)",
		"s OVERLAY({s} PLACING 'zz' FROM <1|2> FOR 1)",
		"s TRIM(<BOTH|LEADING|TRAILING> 'a' FROM {s})",
		"s TRANSLATE({s}, 'ab', 'x')",
		"i <CHAR_LENGTH|ASCII>({s})",
		"i POSITION({s} IN {s})",
		"i <INSTR|LOCATE>({s}, {s})",
		"b ({s} <NOT |>LIKE <'a%'|'%b'|'_b%'|'%,%'>)",
		"b <STARTSWITH|ENDSWITH>({s}, {s})",
		"b <IS_DIGIT|IS_ALPHA>({s})",
		"? SPLIT({s}, ',')",
		"s ELT(<1|2>, {s}, {s})",
	},
	"regular expression": {
		"b REGEXP({s}, <'^a'|'[0-9]+'|'b$'>)",
		"s REGEXP_REPLACE({s}, <'[ab]'|'\\s+'>, <'_'|'xy'>)",
		"s REGEXP_EXTRACT({s}, '(\\w)(\\w*)', <0|1|2>)",
		"i <REGEXP_COUNT|REGEXP_INSTR>({s}, <'a'|'[0-9]'>)",
		"s REGEXP_SUBSTR({s}, '[a-z]+')",
		"b ({s} SIMILAR TO <'a%'|'[0-9]+'>)",
	},
	"encoding": {
		"s <MD5|SHA1|SHA256|TO_BASE64|HEX|URL_ENCODE>({s})",
		"s FROM_BASE64(TO_BASE64({s}))",
		"? ENCODE({s}, 'UTF-8')",
		"i HASH_CODE({s})",
	},
	"time": {
		"l EXTRACT(<YEAR|MONTH|DAY|HOUR|MINUTE|SECOND|DOW|DOY|WEEK|QUARTER> FROM {t})",
		"l <YEAR|MONTH|DAYOFWEEK|DAYOFMONTH|WEEK>({D})",
		"t ({t} <+|-> INTERVAL <'90' MINUTE|'1' DAY|'13' MONTH|'1.5' SECOND>)",
		"D ({D} <+|-> INTERVAL <'10' DAY|'1' MONTH|'1' YEAR>)",
		"t TIMESTAMPADD(<HOUR|DAY|MONTH|SECOND>, <1|-3|30>, {t})",
		"i TIMESTAMPDIFF(<SECOND|MINUTE|HOUR|DAY|MONTH>, {t}, {t})",
		"t <FLOOR|CEIL>({t} TO <MINUTE|HOUR|SECOND>)",
		"t FLOOR({t} TO <DAY|MONTH|YEAR|WEEK>)",
		"s DATE_FORMAT({t}, <'yyyy-MM-dd'|'HH:mm:ss.SSS'|'EEE MMM d'|'yy/D'>)",
		"s FROM_UNIXTIME({i})",
		"t TO_TIMESTAMP(DATE_FORMAT({t}, 'yyyy-MM-dd HH:mm:ss'))",
		"l UNIX_TIMESTAMP(DATE_FORMAT({t}, 'yyyy-MM-dd HH:mm:ss'))",
		"? TO_TIMESTAMP_LTZ({i}, <0|3>)",
		"s CONVERT_TZ(DATE_FORMAT({t}, 'yyyy-MM-dd HH:mm:ss'), 'UTC', 'Asia/Shanghai')",
	},
	"cast": {
		"s CAST({i} AS STRING)",
		"s CAST({d} AS STRING)",
		"s CAST({f} AS STRING)",
		"s CAST({t} AS STRING)",
		"s CAST({b} AS STRING)",
		"s CAST({a} AS STRING)",
		"s CAST({s} AS VARCHAR(2))",
		"? CAST({s} AS CHAR(3))",
		"i TRY_CAST({s} AS INT)",
		"d TRY_CAST({s} AS DECIMAL(6, 2))",
		"f TRY_CAST({s} AS DOUBLE)",
		"b TRY_CAST({s} AS BOOLEAN)",
		"i CAST({d} AS INT)",
		"i CAST({f} AS INT)",
		"i CAST({l} AS INT)",
		"l CAST({i} AS BIGINT)",
		"d CAST({i} AS DECIMAL(12, 1))",
		"d CAST({d} AS DECIMAL(20, 1))",
		"f CAST({d} AS DOUBLE)",
		"? CAST({i} AS <TINYINT|SMALLINT|FLOAT|BOOLEAN>)",
		"D CAST({t} AS DATE)",
		"t CAST({D} AS TIMESTAMP(3))",
		"? CAST({t} AS <TIME|TIMESTAMP(0)|TIMESTAMP_LTZ(3)>)",
	},
	"collection": {
		"a ARRAY[{i}, {i}]",
		"i {a}[<1|2|5>]",
		"i <CARDINALITY|ARRAY_MAX|ARRAY_MIN>({a})",
		"b ARRAY_CONTAINS({a}, <1|2>)",
		"i ARRAY_POSITION({a}, 2)",
		"a <ARRAY_DISTINCT|ARRAY_REVERSE|ARRAY_SORT>({a})",
		"a <ARRAY_CONCAT|ARRAY_UNION|ARRAY_EXCEPT|ARRAY_INTERSECT>({a}, {a})",
		"a ARRAY_SLICE({a}, <1|2|-2>, <2|-1>)",
		"a <ARRAY_APPEND|ARRAY_REMOVE>({a}, 2)",
		"i MAP['x', {i}, 'y', {i}]['<x|y|z>']",
		"? ROW({i}, {s})",
	},
	"JSON": {
		"s JSON_STRING({a})",
		"s JSON_ARRAY({i}, {s} <NULL|ABSENT> ON NULL)",
		"s JSON_OBJECT('p' VALUE {s}, 'q' VALUE {d})",
		"s JSON_VALUE(JSON_OBJECT('p' VALUE {s}), '$.<p|q>')",
		"b JSON_EXISTS(JSON_ARRAY({i}), '$[<0|1>]')",
		"s JSON_QUERY(JSON_OBJECT('p' VALUE {a}), '$.p')",
		"b ({s} IS JSON)",
		"s JSON_QUOTE({s})",
	},
}

// expression is SQL, with the expressions within it, which a disagreement may be narrowed to.
type expression struct {
	sql   string
	parts []string
}

var (
	choice      = regexp.MustCompile(`<[^<>]*>`)
	placeholder = regexp.MustCompile(`\{.\}`)
	// Templates spell comparisons so that they are no choices.
	comparisons = strings.NewReplacer("‹", "<", "›", ">", "≤", "<=", "≥", ">=", "!=", "<>")
)

// choose settles the choices of a template.
func (g *generator) choose(template string) string {
	return choice.ReplaceAllStringFunc(template, func(options string) string {
		return pick(g, strings.Split(options[1:len(options)-1], "|"))
	})
}

// expression makes one of a kind over some columns, at most so many calls deep.
func (g *generator) expression(want kind, columns []column, depth int) (e expression) {
	if depth == 0 || want != other && g.chance(20) {
		if own := ofKind(columns, want); len(own) > 0 && g.chance(85) {
			return expression{sql: pick(g, own).name}
		}
		return expression{sql: pick(g, literals[want])}
	}
	var family, template string
	for template == "" || kind(template[0]) != want {
		family = pick(g, families)
		template = pick(g, templates[family])
	}
	g.uses[family] = true
	e.sql = placeholder.ReplaceAllStringFunc(comparisons.Replace(g.choose(template[2:])), func(slot string) string {
		part := g.expression(kind(strings.Replace(slot, "*", string(want), 1)[1]), columns, depth-1)
		e.parts = append(append(e.parts, part.parts...), part.sql)
		return part.sql
	})
	return e
}

var families = slices.Sorted(maps.Keys(templates))
