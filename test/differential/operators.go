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

var statelessOperators = []operator{{"filter", filter}, {"projection", project}, {"UNNEST", unnest}, {"UNION ALL", unionAll}}

var statefulOperators = []operator{
	{"group aggregate", groupAggregate}, {"group aggregate", groupAggregate}, {"DISTINCT", distinct}, {"grouping sets", groupingSets},
	{"TUMBLE", windowAggregate("TUMBLE")}, {"HOP", windowAggregate("HOP")}, {"CUMULATE", windowAggregate("CUMULATE")}, {"SESSION", windowAggregate("SESSION")},
	{"group window", groupWindow}, {"window top-N", windowRank}, {"window join", windowJoin}, {"OVER", over}, {"OVER", over}, {"top-N", topN}, {"deduplication", deduplicate},
	{"sort and limit", sortAndLimit}, {"regular join", regularJoin}, {"semi or anti join", semiJoin}, {"interval join", intervalJoin},
	{"temporal join", temporalJoin}, {"set operation", setOperation}, {"MATCH_RECOGNIZE", match}, {"scalar subquery", scalarSubquery}, {"top-N of counts", leaders},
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

// all lists every column of r, with its time.
func (r relation) all() string { return names(r.columns) + map[bool]string{true: ", ts"}[r.timed] }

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
	return out, fmt.Sprintf("SELECT %s, %s FROM %s CROSS JOIN UNNEST(%s) AS u (%[2]s)", r.all(), added[0], r.name, pick(g, ofKind(r.columns, array)).name)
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
	unique := map[bool]string{true: "DISTINCT "}[!plain && g.chance(25)]
	calls := []column{
		{"COUNT(*)", long}, {"COUNT(" + unique + value.name + ")", long}, {"SUM(" + unique + number.name + ")", number.kind}, {"AVG(" + number.name + ")", number.kind},
		{"MIN(" + value.name + ")", value.kind}, {"MAX(" + value.name + ")", value.kind}, {g.choose("<VAR_POP|VAR_SAMP|STDDEV_POP|STDDEV_SAMP>(NULLIF(n, -1))"), integer},
	}
	if calls[3].kind == double { // A mean is inexact, so a sum of means would depend on their order.
		calls[3].kind = other
	}
	if !plain {
		calls = append(calls, column{"COLLECT(n)", other}, column{"ARRAY_SORT(ARRAY_AGG(n))", array})
	}
	if inOrder {
		simple := pick(g, ofKind(r.columns, integer, long, text))
		calls = append(calls, column{"FIRST_VALUE(" + simple.name + ")", simple.kind}, column{"LAST_VALUE(" + simple.name + ")", simple.kind}, column{"LISTAGG(k)", text})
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
	return out, sql + map[bool]string{true: " HAVING COUNT(*) <> 2"}[g.chance(20)]
}

func distinct(g *generator, r relation) (relation, string) {
	return relation{columns: tableColumns[:2], updating: !g.batch, ordered: r.ordered}, "SELECT DISTINCT k, n FROM " + r.name
}

func groupingSets(g *generator, r relation) (relation, string) {
	call, k := g.aggregate(r, false, false)
	out, added := g.with(relation{columns: tableColumns[:2], updating: !g.batch, final: true}, k, long) // Flink takes k and n for a key of these rows.
	return out, fmt.Sprintf("SELECT k, n, %s AS %s, GROUPING(k, n) AS %s FROM %s GROUP BY %s", call, added[0], added[1], r.name, g.choose("<ROLLUP (k, n)|CUBE (k, n)|GROUPING SETS ((k), (n))>"))
}

func (g *generator) window(function, table string) string {
	lengths := g.choose(map[string]string{
		"TUMBLE":   "INTERVAL '<4|10>' SECOND" + map[bool]string{true: "<|, INTERVAL '1' SECOND>"}[g.batch], // On a stream, Flink loses rows of windows with an offset.
		"HOP":      "INTERVAL '<2|5>' SECOND, INTERVAL '10' SECOND",
		"CUMULATE": "INTERVAL '<3|6>' SECOND, INTERVAL '12' SECOND", "SESSION": "INTERVAL '<2|4>' SECOND",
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
		return out, fmt.Sprintf("SELECT %s, window_start AS %s, window_end AS %s, window_time AS ts FROM %s GROUP BY %s",
			list, added[0], added[1], g.window(function, table), strings.Join(append(keys, "window_start, window_end, window_time"), ", "))
	}
}

func groupWindow(g *generator, r relation) (relation, string) {
	if !r.timed || r.updating {
		return r, ""
	}
	out, list, keys := g.grouped(r, false)
	out, added := g.with(out, timestamp, timestamp)
	out.timed = !g.batch
	function, arguments, _ := strings.Cut(g.choose(pick(g, []string{"TUMBLE (ts, INTERVAL '5' SECOND)", "HOP (ts, INTERVAL '3' SECOND, INTERVAL '<6|7>' SECOND)", "SESSION (ts, INTERVAL '3' SECOND)"})), " ")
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
	if g.batch || r.updating || !strings.Contains(order, ",") && strings.Contains(order, "DESC") { // Of any other top-1 of inserts, Flink drops the retractions.
		ranks = append(ranks, "<= 1", "= 1")
	}
	out.updating = !g.batch
	if g.chance(50) {
		var added []string
		out, added = g.with(out, long)
		list += ", place AS " + added[0]
	}
	return out, fmt.Sprintf("SELECT %s FROM (SELECT *, ROW_NUMBER() OVER (%s ORDER BY %s) AS place FROM %s) WHERE place %s",
		list, g.choose("<PARTITION BY k|PARTITION BY k|>"), order, r.name, pick(g, ranks))
}

// leaders ranks by values that only rise, which Flink updates in place.
func leaders(g *generator, r relation) (relation, string) {
	if r.updating || g.batch {
		return r, ""
	}
	out, added := g.with(relation{columns: tableColumns[:2], updating: true, ordered: r.ordered}, long)
	g.stateful++
	return out, fmt.Sprintf("SELECT k, n, %s AS %s FROM (SELECT *, ROW_NUMBER() OVER (%s ORDER BY c DESC%s) AS place FROM (SELECT k, n, COUNT(*) AS c FROM %s GROUP BY k, n)) WHERE place <= %d",
		g.choose("<c|c * 10 + place>"), added[0], g.choose("<PARTITION BY k|>"), map[bool]string{false: ", k, n"}[r.ordered], r.name, 1+g.IntN(3))
}

func sortAndLimit(g *generator, r relation) (relation, string) {
	out, order := g.sortable(r)
	out.updating = !g.batch
	return out, fmt.Sprintf("SELECT %s FROM %s ORDER BY %s LIMIT %s", names(out.columns), r.name, order, g.choose("<1|3|6>"+map[bool]string{false: "<|| OFFSET 1>"}[r.updating]))
}

func windowRank(g *generator, r relation) (relation, string) {
	if !r.timed || r.updating {
		return r, ""
	}
	r.ordered = false
	out, order := g.sortable(r)
	list := names(out.columns)
	out, added := g.with(out, timestamp, long)
	return out, fmt.Sprintf("SELECT %s, window_end AS %s, place AS %s FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end%s ORDER BY %s) AS place FROM %s) WHERE place <= %d",
		list, added[0], added[1], g.choose("<|, k>"), order, g.window(g.choose("<TUMBLE|HOP|CUMULATE>"), r.name), 1+g.IntN(2))
}

func deduplicate(g *generator, r relation) (relation, string) {
	if !r.timed || r.updating || !r.ordered || g.batch {
		return r, ""
	}
	out := r
	direction := g.choose("<ASC|DESC>")
	out.updating = direction == "DESC"
	out.ordered = direction == "DESC"
	return out, fmt.Sprintf("SELECT %s FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY %s ORDER BY ts %s) AS place FROM %s) WHERE place = 1", r.all(), g.choose("<k|n|k, n>"), direction, r.name)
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
			window += map[bool]string{true: " AS BIGINT)"}[strings.HasPrefix(call, "CAST")]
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
	return comparisons.Replace(g.choose("<l.k = r.k|l.k = r.k|l.n = r.n|l.k = r.k AND l.n = r.n|l.k = r.k AND l.n ‹ r.n|l.n = r.n AND r.flag>"))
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
	test := pick(g, []string{"EXISTS (SELECT 1 FROM %s r WHERE " + g.condition() + " AND r.id < 8)", "n IN (SELECT n FROM %s WHERE id < 3 AND n IS NOT NULL)", "n IN (SELECT n FROM %s r WHERE r.k = l.k)"})
	return relation{columns: r.columns, updating: !g.batch}, fmt.Sprintf("SELECT %s FROM %s l WHERE %s"+test, names(r.columns), r.name, g.choose("<|NOT >"), other)
}

func scalarSubquery(g *generator, r relation) (relation, string) {
	out, added := g.with(relation{columns: r.columns, updating: !g.batch}, integer)
	return out, fmt.Sprintf("SELECT %s, (SELECT %s FROM %s r%s) AS %s FROM %s l", names(r.columns), g.choose("<MAX|SUM>(r.n)"), g.second(false).name, g.choose("<| WHERE r.k = l.k>"), added[0], r.name)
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
	return out, fmt.Sprintf("SELECT %s FROM %s l %s JOIN %s r ON %s AND l.ts BETWEEN r.ts %s", list, r.name, join, g.second(true).name, g.condition(),
		g.choose("<-|-|+> INTERVAL '<1|3>' SECOND AND r.ts + INTERVAL '<4|9>' SECOND"))
}

func windowJoin(g *generator, r relation) (relation, string) {
	if !r.timed || r.updating {
		return r, ""
	}
	out, list := g.joined(r)
	window := g.window(g.choose("<TUMBLE|HOP>"), "%s")
	return out, fmt.Sprintf("SELECT %s FROM (SELECT * FROM "+window+") l %s JOIN (SELECT * FROM "+window+") r ON %s AND l.window_start = r.window_start AND l.window_end = r.window_end",
		list, r.name, g.choose("<INNER|LEFT|RIGHT|FULL>"), g.second(true).name, g.condition())
}

func temporalJoin(g *generator, r relation) (relation, string) {
	if !r.timed || r.updating || g.batch {
		return r, ""
	}
	versions := g.add(g.second(true), "SELECT k, id, price, ts FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) AS place FROM b) WHERE place = 1")
	g.views[len(g.views)-1].columns = []column{{"k", text}, {"id", integer}}
	out, list := g.joined(r)
	out.timed = true
	return out, fmt.Sprintf("SELECT %s, l.ts FROM %s l %s JOIN %s FOR SYSTEM_TIME AS OF l.ts AS r ON l.k = r.k", list, r.name, g.choose("<INNER|LEFT>"), versions.name)
}

func setOperation(g *generator, r relation) (relation, string) {
	return relation{columns: tableColumns[:2], updating: !g.batch}, fmt.Sprintf("SELECT k, n FROM %s %s SELECT k, n FROM %s", r.name, g.choose("<UNION|INTERSECT|INTERSECT ALL|EXCEPT|EXCEPT ALL>"), g.second(false).name)
}

func match(g *generator, r relation) (relation, string) {
	if !r.timed || r.updating || !r.ordered || g.batch {
		return r, ""
	}
	out, added := g.with(relation{columns: tableColumns[:2], timed: true}, long, integer, integer)
	return out, fmt.Sprintf("SELECT * FROM %s MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES A.n AS n, COUNT(B.n) AS %s, %s AS %s, C.n AS %s, MATCH_ROWTIME() AS ts %s",
		r.name, added[0], g.choose("<SUM(B.n)|VAR_POP(B.n)|FIRST(B.n)|LAST(B.n, 1)|MAX(B.n)|AVG(B.n)>"), added[1], added[2], comparisons.Replace(g.choose(
			"AFTER MATCH SKIP <PAST LAST ROW|TO NEXT ROW|TO LAST C> PATTERN (A B<|+|*|?|+?|*?|{1,2}> C) <|WITHIN INTERVAL '12' SECOND> "+
				"DEFINE B AS <B.n ≥ A.n|B.n ‹ 3|SUM(B.n) ‹ 6|B.n IS NOT NULL>, C AS <C.n ≤ A.n|C.n › 1|C.n IS NOT NULL>)")))
}
