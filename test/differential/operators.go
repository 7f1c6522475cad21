package main

import (
	"fmt"
	"slices"
	"strings"
)

// operator makes a query over a relation, and describes its result. It gives no SQL if it does not apply.
type operator struct {
	name string
	make func(g *generator, r relation) (relation, string)
}

var statelessOperators = []operator{
	{name: "filter", make: filter},
	{name: "projection", make: project},
	{name: "UNNEST", make: unnest},
	{name: "UNION ALL", make: unionAll},
}

var statefulOperators = []operator{
	{name: "group aggregate", make: groupAggregate},
	{name: "group aggregate", make: groupAggregate},
	{name: "DISTINCT", make: distinct},
	{name: "grouping sets", make: groupingSets},
	{name: "TUMBLE", make: windowAggregate("TUMBLE")},
	{name: "HOP", make: windowAggregate("HOP")},
	{name: "CUMULATE", make: windowAggregate("CUMULATE")},
	{name: "SESSION", make: windowAggregate("SESSION")},
	{name: "group window", make: groupWindow},
	{name: "window top-N", make: windowRank},
	{name: "window join", make: windowJoin},
	{name: "OVER", make: over},
	{name: "OVER", make: over},
	{name: "top-N", make: topN},
	{name: "deduplication", make: deduplicate},
	{name: "sort and limit", make: sortAndLimit},
	{name: "regular join", make: regularJoin},
	{name: "semi or anti join", make: semiJoin},
	{name: "interval join", make: intervalJoin},
	{name: "temporal join", make: temporalJoin},
	{name: "set operation", make: setOperation},
	{name: "MATCH_RECOGNIZE", make: match},
	{name: "scalar subquery", make: scalarSubquery},
	{name: "top-N of counts", make: leaders},
}

func (g *generator) apply(r relation, operators []operator) relation {
	for {
		op := pick(g, operators)
		if result, sql := op.make(g, r); sql != "" {
			g.uses[op.name] = true
			return g.add(result, sql)
		}
	}
}

// onlyIf gives the text if the condition holds, and otherwise nothing.
func onlyIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// all lists every column of r, with its time.
func (r relation) all() string { return names(r.columns) + onlyIf(r.timed, ", ts") }

// with adds columns, under names that no other view has.
func (g *generator) with(r relation, kinds ...kind) (relation, []string) {
	var added []string
	for _, k := range kinds {
		added = append(added, fmt.Sprintf("c%d_%d", len(g.views), len(r.columns)))
		r.columns = append(slices.Clip(r.columns), column{added[len(added)-1], k})
	}
	return r, added
}

// second gives the other input of an operator that has two.
func (g *generator) second(timed bool) relation {
	g.oneInput = false
	if !timed && !g.batch && g.chance(25) {
		return g.table(changes)
	}
	return g.table("b")
}

func filter(g *generator, r relation) (relation, string) {
	return r, fmt.Sprintf("SELECT %s FROM %s WHERE %s OR n > 1", r.all(), r.name, g.expression(boolean, r.columns, 2).sql)
}

func project(g *generator, r relation) (relation, string) {
	k := pick(g, []kind{integer, long, text, boolean})
	out, added := g.with(r, k)
	return out, fmt.Sprintf("SELECT %s, %s AS %s FROM %s", r.all(), g.expression(k, r.columns, 2).sql, added[0], r.name)
}

func unnest(g *generator, r relation) (relation, string) {
	if len(ofKind(r.columns, array)) == 0 { // Of a constant, Flink makes a regular join.
		return r, ""
	}
	out, added := g.with(r, integer)
	return out, fmt.Sprintf("SELECT %s, %s FROM %s CROSS JOIN UNNEST(%s) AS u (%[2]s)",
		r.all(), added[0], r.name, pick(g, ofKind(r.columns, array)).name)
}

func unionAll(g *generator, r relation) (relation, string) {
	if r.name != "v0" {
		return r, ""
	}
	other := g.second(r.timed)
	r.ordered = false
	r.updating = r.updating || other.updating
	return r, fmt.Sprintf("SELECT %s FROM %s UNION ALL SELECT %[1]s FROM %[3]s", r.all(), r.name, other.name)
}

// aggregate makes a call. Those that depend on the order of rows come only if inOrder is set.
func (g *generator) aggregate(r relation, inOrder, plain bool) (string, kind) {
	number := pick(g, ofKind(r.columns, integer, long, fixed, double))
	value := pick(g, ofKind(r.columns, integer, long, fixed, text, timestamp))
	unique := onlyIf(!plain && g.chance(25), "DISTINCT ")
	calls := []column{
		{"COUNT(*)", long},
		{"COUNT(" + unique + value.name + ")", long},
		{"SUM(" + unique + number.name + ")", number.kind},
		{"AVG(" + number.name + ")", number.kind},
		{"MIN(" + value.name + ")", value.kind},
		{"MAX(" + value.name + ")", value.kind},
		{g.choose("<VAR_POP|VAR_SAMP|STDDEV_POP|STDDEV_SAMP>(NULLIF(n, -1))"), integer},
	}
	if calls[3].kind == double { // A mean is inexact, so a sum of means would depend on their order.
		calls[3].kind = other
	}
	if !plain {
		calls = append(calls, column{"COLLECT(n)", other}, column{"ARRAY_SORT(ARRAY_AGG(n))", array})
	}
	if inOrder {
		simple := pick(g, ofKind(r.columns, integer, long, text))
		calls = append(calls,
			column{"FIRST_VALUE(" + simple.name + ")", simple.kind},
			column{"LAST_VALUE(" + simple.name + ")", simple.kind},
			column{"LISTAGG(k)", text},
		)
	}
	call := pick(g, calls)
	if !plain && !strings.HasPrefix(call.name, "ARRAY_SORT") && g.chance(20) {
		call.name += " FILTER (WHERE " + g.expression(boolean, r.columns, 1).sql + ")"
	}
	return call.name, call.kind
}

// grouped gives the select list of an aggregate by k, by n, by both or by neither, and its keys.
func (g *generator) grouped(r relation, inOrder bool) (out relation, list string, keys []string) {
	keys = pick(g, [][]string{{"k"}, {"k"}, {"k"}, {"n"}, {"k", "n"}, nil})
	out.columns = tableColumns[:2]
	list = "MAX(k) AS k, "
	if slices.Contains(keys, "k") {
		list = "k, "
	}
	list += "n"
	if !slices.Contains(keys, "n") {
		list = strings.TrimSuffix(list, "n") + g.choose("<CAST(COUNT(*) AS INT)|SUM(n)|MIN(n)> AS n")
	}
	for range 1 + g.IntN(3) {
		call, k := g.aggregate(r, inOrder, false)
		var added []string
		out, added = g.with(out, k)
		list += ", " + call + " AS " + added[0]
	}
	return out, list, keys
}

func groupAggregate(g *generator, r relation) (relation, string) {
	out, list, keys := g.grouped(r, r.ordered && !g.batch)
	out.updating = !g.batch
	out.ordered = r.ordered
	sql := "SELECT " + list + " FROM " + r.name
	if keys != nil {
		sql += " GROUP BY " + strings.Join(keys, ", ")
	}
	return out, sql + onlyIf(g.chance(20), " HAVING COUNT(*) <> 2")
}

func distinct(g *generator, r relation) (relation, string) {
	return relation{
		columns:  tableColumns[:2],
		updating: !g.batch,
		ordered:  r.ordered,
	}, "SELECT DISTINCT k, n FROM " + r.name
}

func groupingSets(g *generator, r relation) (relation, string) {
	call, k := g.aggregate(r, false, false)
	// No operator may read the result, because Flink takes k and n for a key of these rows.
	out, added := g.with(relation{columns: tableColumns[:2], updating: !g.batch, final: true}, k, long)
	sets := g.choose("<ROLLUP (k, n)|CUBE (k, n)|GROUPING SETS ((k), (n))>")
	return out, fmt.Sprintf("SELECT k, n, %s AS %s, GROUPING(k, n) AS %s FROM %s GROUP BY %s",
		call, added[0], added[1], r.name, sets)
}

func (g *generator) window(function, table string) string {
	offset := onlyIf(g.batch, "<|, INTERVAL '1' SECOND>") // On a stream, Flink loses rows of windows with an offset.
	lengths := g.choose(map[string]string{
		"TUMBLE":   "INTERVAL '<4|10>' SECOND" + offset,
		"HOP":      "INTERVAL '<2|5>' SECOND, INTERVAL '10' SECOND",
		"CUMULATE": "INTERVAL '<3|6>' SECOND, INTERVAL '12' SECOND",
		"SESSION":  "INTERVAL '<2|4>' SECOND",
	}[function])
	return fmt.Sprintf("TABLE(%s(TABLE %s, DESCRIPTOR(ts), %s))", function, table, lengths)
}

func windowAggregate(function string) func(*generator, relation) (relation, string) {
	return func(g *generator, r relation) (relation, string) {
		if !r.timed || r.updating || g.batch && function == "SESSION" {
			return r, ""
		}
		out, list, keys := g.grouped(r, r.ordered && function == "TUMBLE" && !g.batch)
		out, added := g.with(out, timestamp, timestamp)
		out.timed = !g.batch
		out.ordered = r.ordered && keys == nil
		table := r.name
		if function == "SESSION" && keys != nil {
			table += " PARTITION BY (" + strings.Join(keys, ", ") + ")"
		}
		keys = append(keys, "window_start, window_end, window_time")
		return out, fmt.Sprintf("SELECT %s, window_start AS %s, window_end AS %s, window_time AS ts FROM %s GROUP BY %s",
			list, added[0], added[1], g.window(function, table), strings.Join(keys, ", "))
	}
}

func groupWindow(g *generator, r relation) (relation, string) {
	if !r.timed || r.updating {
		return r, ""
	}
	out, list, keys := g.grouped(r, false)
	out, added := g.with(out, timestamp, timestamp)
	out.timed = !g.batch
	template := pick(g, []string{
		"TUMBLE (ts, INTERVAL '5' SECOND)",
		"HOP (ts, INTERVAL '3' SECOND, INTERVAL '<6|7>' SECOND)",
		"SESSION (ts, INTERVAL '3' SECOND)",
	})
	function, arguments, _ := strings.Cut(g.choose(template), " ")
	if g.batch && function == "SESSION" {
		return r, ""
	}
	return out, fmt.Sprintf("SELECT %s, %s_START%s AS %s, %[2]s_END%[3]s AS %[5]s, %[2]s_ROWTIME%[3]s AS ts FROM %[6]s GROUP BY %[7]s",
		list, function, arguments, added[0], added[1], r.name, strings.Join(append(keys, function+arguments), ", "))
}

// sortable gives the columns that can order r's rows, and an order by them. It is total unless ties fall by arrival.
func (g *generator) sortable(r relation) (relation, string) {
	r.columns = ofKind(r.columns, integer, long, fixed, text, timestamp, boolean)
	keys := slices.Clone(r.columns)
	g.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	if r.ordered && !r.updating && !g.batch && g.chance(50) {
		keys = keys[:1]
	}
	for i := range keys {
		keys[i].name += g.choose("<| DESC><||| NULLS FIRST| NULLS LAST>")
	}
	r.timed = false
	return r, names(keys)
}

func topN(g *generator, r relation) (relation, string) {
	out, order := g.sortable(r)
	list := names(out.columns)
	ranks := []string{"<= 2", "<= 3", "< 5"}
	if !r.updating { // Flink loses the retraction of a row above the first rank.
		ranks = append(ranks, "BETWEEN 2 AND 3")
	}
	// Of any other top-1 of inserts, Flink drops the retractions.
	if g.batch || r.updating || !strings.Contains(order, ",") && strings.Contains(order, "DESC") {
		ranks = append(ranks, "<= 1", "= 1")
	}
	out.updating = !g.batch
	if g.chance(50) {
		var added []string
		out, added = g.with(out, long)
		list += ", place AS " + added[0]
	}
	window := g.choose("<PARTITION BY k|PARTITION BY k|>") + " ORDER BY " + order
	return out, fmt.Sprintf("SELECT %s FROM %s WHERE place %s", list, ranked(r.name, window), pick(g, ranks))
}

// leaders ranks by values that only rise, which Flink updates in place.
func leaders(g *generator, r relation) (relation, string) {
	if r.updating || g.batch {
		return r, ""
	}
	out, added := g.with(relation{columns: tableColumns[:2], updating: true, ordered: r.ordered}, long)
	g.stateful++
	value := g.choose("<c|c * 10 + place>")
	window := g.choose("<PARTITION BY k|>") + " ORDER BY c DESC" + onlyIf(!r.ordered, ", k, n")
	counts := fmt.Sprintf("(SELECT k, n, COUNT(*) AS c FROM %s GROUP BY k, n)", r.name)
	return out, fmt.Sprintf("SELECT k, n, %s AS %s FROM %s WHERE place <= %d", value, added[0], ranked(counts, window), 1+g.IntN(3))
}

// ranked is a subquery that adds the column place, which numbers a table's rows over a window.
func ranked(table, window string) string {
	return fmt.Sprintf("(SELECT *, ROW_NUMBER() OVER (%s) AS place FROM %s)", window, table)
}

func sortAndLimit(g *generator, r relation) (relation, string) {
	out, order := g.sortable(r)
	out.updating = !g.batch
	limit := g.choose("<1|3|6>" + onlyIf(!r.updating, "<|| OFFSET 1>"))
	return out, fmt.Sprintf("SELECT %s FROM %s ORDER BY %s LIMIT %s", names(out.columns), r.name, order, limit)
}

func windowRank(g *generator, r relation) (relation, string) {
	if !r.timed || r.updating {
		return r, ""
	}
	r.ordered = false
	out, order := g.sortable(r)
	list := names(out.columns)
	out, added := g.with(out, timestamp, long)
	window := "PARTITION BY window_start, window_end" + g.choose("<|, k>") + " ORDER BY " + order
	table := g.window(g.choose("<TUMBLE|HOP|CUMULATE>"), r.name)
	return out, fmt.Sprintf("SELECT %s, window_end AS %s, place AS %s FROM %s WHERE place <= %d",
		list, added[0], added[1], ranked(table, window), 1+g.IntN(2))
}

func deduplicate(g *generator, r relation) (relation, string) {
	if !r.timed || r.updating || !r.ordered || g.batch {
		return r, ""
	}
	out := r
	direction := g.choose("<ASC|DESC>")
	out.updating = direction == "DESC"
	out.ordered = direction == "DESC"
	window := "PARTITION BY " + g.choose("<k|n|k, n>") + " ORDER BY ts " + direction
	return out, fmt.Sprintf("SELECT %s FROM %s WHERE place = 1", r.all(), ranked(r.name, window))
}

func over(g *generator, r relation) (relation, string) {
	if !g.batch && (!r.timed || r.updating) {
		return r, ""
	}
	out := r
	partition := g.choose("<PARTITION BY k|PARTITION BY k|>")
	order := "ts"
	frame := g.choose("RANGE BETWEEN <UNBOUNDED|INTERVAL '4' SECOND|INTERVAL '10' SECOND> PRECEDING AND CURRENT ROW")
	byRows := r.ordered && g.chance(50)
	if g.batch {
		out, order = g.sortable(r)
		frame = g.choose("ROWS BETWEEN <UNBOUNDED|2> PRECEDING AND <CURRENT ROW|1 FOLLOWING|UNBOUNDED FOLLOWING>")
		byRows = true
	} else if byRows {
		frame = g.choose("ROWS BETWEEN <UNBOUNDED|1|3> PRECEDING AND CURRENT ROW")
	}
	list := out.all()
	out.ordered = r.ordered && partition == ""
	for range 1 + g.IntN(2) {
		call, k := g.aggregate(r, byRows && !g.batch && g.chance(30), true)
		window := fmt.Sprintf(" OVER (%s ORDER BY %s %s)", partition, order, frame)
		if g.batch && g.chance(50) {
			call = g.choose("<RANK()|DENSE_RANK()|ROW_NUMBER()|CAST(LAG(n)|CAST(LEAD(n, 2)|CAST(NTILE(3)>")
			k = long
			window = fmt.Sprintf(" OVER (%s ORDER BY %s)", partition, order)
			window += onlyIf(strings.HasPrefix(call, "CAST"), " AS BIGINT)")
		}
		var added []string
		out, added = g.with(out, k)
		list += ", " + call + window + " AS " + added[0]
	}
	return out, "SELECT " + list + " FROM " + r.name
}

// joined gives the select list of a join of l with another table as r.
func (g *generator) joined(l relation) (relation, string) {
	out, added := g.with(relation{columns: l.columns}, integer, fixed)
	return out, fmt.Sprintf("l.%s, r.id AS %s, r.price AS %s", strings.ReplaceAll(names(l.columns), ", ", ", l."), added[0], added[1])
}

func (g *generator) condition() string {
	return pick(g, []string{
		"l.k = r.k",
		"l.k = r.k",
		"l.n = r.n",
		"l.k = r.k AND l.n = r.n",
		"l.k = r.k AND l.n < r.n",
		"l.n = r.n AND r.flag",
	})
}

func regularJoin(g *generator, r relation) (relation, string) {
	out, list := g.joined(r)
	other := g.second(false)
	join := g.choose("<INNER|LEFT|RIGHT|FULL>")
	out.updating = !g.batch && (r.updating || other.updating || join != "INNER")
	return out, fmt.Sprintf("SELECT %s FROM %s l %s JOIN %s r ON %s", list, r.name, join, other.name, g.condition())
}

func semiJoin(g *generator, r relation) (relation, string) {
	other := g.second(false).name
	test := pick(g, []string{
		"EXISTS (SELECT 1 FROM %s r WHERE " + g.condition() + " AND r.id < 8)",
		"n IN (SELECT n FROM %s WHERE id < 3 AND n IS NOT NULL)",
		"n IN (SELECT n FROM %s r WHERE r.k = l.k)",
	})
	out := relation{columns: r.columns, updating: !g.batch}
	return out, fmt.Sprintf("SELECT %s FROM %s l WHERE %s"+test, names(r.columns), r.name, g.choose("<|NOT >"), other)
}

func scalarSubquery(g *generator, r relation) (relation, string) {
	out, added := g.with(relation{columns: r.columns, updating: !g.batch}, integer)
	subquery := fmt.Sprintf("SELECT %s FROM %s r%s", g.choose("<MAX|SUM>(r.n)"), g.second(false).name, g.choose("<| WHERE r.k = l.k>"))
	return out, fmt.Sprintf("SELECT %s, (%s) AS %s FROM %s l", names(r.columns), subquery, added[0], r.name)
}

func intervalJoin(g *generator, r relation) (relation, string) {
	if !r.timed || r.updating {
		return r, ""
	}
	out, list := g.joined(r)
	join := g.choose("<INNER|INNER|LEFT|RIGHT|FULL>")
	out.timed = join == "INNER"
	if out.timed {
		list += ", l.ts"
	}
	return out, fmt.Sprintf("SELECT %s FROM %s l %s JOIN %s r ON %s AND l.ts BETWEEN r.ts %s",
		list, r.name, join, g.second(true).name, g.condition(),
		g.choose("<-|-|+> INTERVAL '<1|3>' SECOND AND r.ts + INTERVAL '<4|9>' SECOND"))
}

func windowJoin(g *generator, r relation) (relation, string) {
	if !r.timed || r.updating {
		return r, ""
	}
	out, list := g.joined(r)
	window := g.window(g.choose("<TUMBLE|HOP>"), "%s")
	side := "(SELECT * FROM " + window + ")"
	const sameWindow = "l.window_start = r.window_start AND l.window_end = r.window_end"
	return out, fmt.Sprintf("SELECT %s FROM "+side+" l %s JOIN "+side+" r ON %s AND "+sameWindow,
		list, r.name, g.choose("<INNER|LEFT|RIGHT|FULL>"), g.second(true).name, g.condition())
}

func temporalJoin(g *generator, r relation) (relation, string) {
	if !r.timed || r.updating || g.batch {
		return r, ""
	}
	latest := "SELECT k, id, price, ts FROM " + ranked("b", "PARTITION BY k ORDER BY ts DESC") + " WHERE place = 1"
	versions := g.add(g.second(true), latest)
	g.views[len(g.views)-1].columns = []column{{"k", text}, {"id", integer}}
	out, list := g.joined(r)
	out.timed = true
	return out, fmt.Sprintf("SELECT %s, l.ts FROM %s l %s JOIN %s FOR SYSTEM_TIME AS OF l.ts AS r ON l.k = r.k",
		list, r.name, g.choose("<INNER|LEFT>"), versions.name)
}

func setOperation(g *generator, r relation) (relation, string) {
	out := relation{columns: tableColumns[:2], updating: !g.batch}
	operation := g.choose("<UNION|INTERSECT|INTERSECT ALL|EXCEPT|EXCEPT ALL>")
	return out, fmt.Sprintf("SELECT k, n FROM %s %s SELECT k, n FROM %s", r.name, operation, g.second(false).name)
}

func match(g *generator, r relation) (relation, string) {
	if !r.timed || r.updating || !r.ordered || g.batch {
		return r, ""
	}
	out, added := g.with(relation{columns: tableColumns[:2], timed: true}, long, integer, integer)
	aggregate := g.choose("<SUM(B.n)|VAR_POP(B.n)|FIRST(B.n)|LAST(B.n, 1)|MAX(B.n)|AVG(B.n)>")
	measures := fmt.Sprintf("A.n AS n, COUNT(B.n) AS %s, %s AS %s, C.n AS %s, MATCH_ROWTIME() AS ts",
		added[0], aggregate, added[1], added[2])
	rules := comparisons.Replace(g.choose("AFTER MATCH SKIP <PAST LAST ROW|TO NEXT ROW|TO LAST C> " +
		"PATTERN (A B<|+|*|?|+?|*?|{1,2}> C) <|WITHIN INTERVAL '12' SECOND> " +
		"DEFINE B AS <B.n ≥ A.n|B.n ‹ 3|SUM(B.n) ‹ 6|B.n IS NOT NULL>, C AS <C.n ≤ A.n|C.n › 1|C.n IS NOT NULL>"))
	return out, fmt.Sprintf("SELECT * FROM %s MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES %s %s)", r.name, measures, rules)
}
