package bind

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sluice/internal/base/suggest"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
)

// flinkOnlyFunctions are built into Flink, and Sluice does not model their types.
var flinkOnlyFunctions = []string{"PARSE_JSON", "TRY_PARSE_JSON", "OBJECT_OF", "OBJECT_UPDATE", "SOURCE_WATERMARK"}

// foreignFunctions are the functions of other databases, with what to write in Flink.
var foreignFunctions = map[string]string{
	"NVL":             "COALESCE",
	"LENGTH":          "CHAR_LENGTH",
	"LEN":             "CHAR_LENGTH",
	"GROUP_CONCAT":    "LISTAGG",
	"STRING_AGG":      "LISTAGG",
	"COLLECT_LIST":    "ARRAY_AGG",
	"GET_JSON_OBJECT": "JSON_VALUE",
	"JSON_EXTRACT":    "JSON_VALUE",
	"SIZE":            "CARDINALITY",
	"STR_TO_DATE":     "TO_TIMESTAMP",
	"TO_CHAR":         "DATE_FORMAT",
	"UCASE":           "UPPER",
	"LCASE":           "LOWER",
	"DAY":             "DAYOFMONTH",
	"RANDOM":          "RAND",
	"SYSDATE":         "NOW",
	"GETDATE":         "NOW",
	"DATE_ADD":        "TIMESTAMPADD", "DATE_SUB": "TIMESTAMPADD", "DATEADD": "TIMESTAMPADD", "DATEDIFF": "TIMESTAMPDIFF",
}

// FlinkOnlyFunctions lists the built-in functions that only Flink can check and run.
func FlinkOnlyFunctions() []string { return flinkOnlyFunctions }

func (b *binder) function(n *ast.Call, c *context) *expr.Expr {
	name := strings.ToUpper(n.Name.String())
	builtin := fn.Lookup(name)
	user := b.Catalog.Function(n.Name)
	if builtin != nil && builtin.Operator && n.Name.Last().Quoted {
		builtin = nil
	}
	switch {
	case user != nil && (builtin == nil || user.System):
		return b.userFunction(n, user, c)
	case c.match != nil && isMatchRead(name, builtin):
		return b.matchRead(n, name, c)
	case builtin == nil:
		return b.specialFunction(n, name, c)
	case builtin.Kind != fn.Scalar:
		return b.aggregate(n, builtin, c)
	default:
		return b.scalarFunction(n, builtin, c)
	}
}

var (
	patternFunctions = []string{"DATE_FORMAT", "FROM_UNIXTIME", "TO_DATE", "TO_TIMESTAMP", "UNIX_TIMESTAMP"}
	mysqlPattern     = regexp.MustCompile(`%[YymdHis]`)
)

func (b *binder) scalarFunction(n *ast.Call, f *fn.Function, c *context) *expr.Expr {
	if n.Over != nil || n.Filter != nil || n.Distinct || n.WithinGroup != nil || n.Nulls != "" {
		return b.errorf(diag.MisplacedCall, n.Span, "%s is not an aggregate, so it takes no DISTINCT, FILTER or OVER", f.Name)
	}
	args := b.values(n.Args, c)
	switch {
	case n.JSON != nil:
		args = b.jsonClauses(f.Name, n.JSON, args, c)
	case slices.Contains(patternFunctions, f.Name) && len(n.Args) > 1:
		if pattern, ok := n.Args[1].(*ast.Literal); ok && mysqlPattern.MatchString(pattern.Value) {
			b.Diags.Add(diag.Warnf(diag.InvalidArguments, pattern.Span, "this is a pattern of MySQL, and Flink reads Java's").
				WithHint("write it like 'yyyy-MM-dd HH:mm:ss'"))
		}
	case f.Name == "NULLIF":
		if len(args) != 2 {
			return b.errorf(diag.InvalidArguments, n.Span, "NULLIF takes two arguments")
		}
		x := b.repeated(args[0], 2)
		return b.call(n.Span, "CASE", b.call(n.Span, "=", x, args[1]), expr.Null(types.Null), x)
	}
	return b.call(n.Span, f.Name, args...)
}

// jsonClauses adds the clauses of a JSON function to its arguments, as package fn takes them.
func (b *binder) jsonClauses(name string, clauses *ast.JSONClauses, args []*expr.Expr, c *context) []*expr.Expr {
	behaviour := func(given *ast.JSONBehavior, allowed ...string) (kind, fallback *expr.Expr) {
		if given == nil {
			return expr.Symbol(allowed[0]), expr.Null(types.Null)
		}
		if !slices.Contains(allowed, given.Kind) {
			return b.errorf(diag.InvalidArguments, given.Span, "%s takes %s here", name, strings.Join(allowed, ", ")), expr.Null(types.Null)
		}
		if given.Default != nil {
			return expr.Symbol(given.Kind), b.expr(given.Default, c)
		}
		return expr.Symbol(given.Kind), expr.Null(types.Null)
	}
	returning := expr.Null(types.String)
	if clauses.Returning != nil {
		returning = expr.Null(b.dataType(clauses.Returning))
	}
	switch name {
	case "JSON_EXISTS":
		onError, _ := behaviour(clauses.OnError, "FALSE", "TRUE", "UNKNOWN", "ERROR")
		return append(args, onError)
	case "JSON_VALUE":
		onEmpty, ifEmpty := behaviour(clauses.OnEmpty, "NULL", "ERROR", "DEFAULT")
		onError, ifError := behaviour(clauses.OnError, "NULL", "ERROR", "DEFAULT")
		return append(args, onEmpty, ifEmpty, onError, ifError, returning)
	case "JSON_QUERY":
		onEmpty, _ := behaviour(clauses.OnEmpty, "NULL", "ERROR", "EMPTY ARRAY", "EMPTY OBJECT")
		onError, _ := behaviour(clauses.OnError, "NULL", "ERROR", "EMPTY ARRAY", "EMPTY OBJECT")
		return append(args, expr.Symbol(cmp.Or(clauses.Wrapper, "WITHOUT")), onEmpty, onError, returning)
	}
	return slices.Insert(args, 0, expr.Symbol(onNull(name, clauses)))
}

func onNull(name string, clauses *ast.JSONClauses) string {
	if strings.HasPrefix(name, "JSON_ARRAY") {
		return cmp.Or(clauses.OnNull, "ABSENT")
	}
	return cmp.Or(clauses.OnNull, "NULL")
}

// specialFunction binds the calls that are not functions of values.
func (b *binder) specialFunction(n *ast.Call, name string, c *context) *expr.Expr {
	kind, property, _ := strings.Cut(name, "_")
	switch {
	case name == "CURRENT_DATABASE" && n.Args == nil:
		return expr.Convert(expr.String(b.Catalog.CurrentDatabase()), types.String).At(n.Span)
	case name == "GROUPING" || name == "GROUPING_ID" || name == "GROUP_ID":
		return b.groupingCall(n, name, c)
	case isGroupWindow(kind) && windowProperties[property] != "":
		return b.windowProperty(n, kind, windowProperties[property], c)
	case isGroupWindow(name) || name == string(plan.Cumulate):
		return b.report(diag.Errorf(diag.MisplacedCall, n.Span, "%s cannot stand in %s", name, c.clause).
			WithHint("write FROM TABLE(%s(TABLE t, DESCRIPTOR(time_column), ...)), and group by window_start, window_end", name))
	case slices.Contains(flinkOnlyFunctions, name):
		b.values(n.Args, c)
		return b.unverified(n.Name.Span, "%s is not checked", name)
	}
	return b.unknownFunction(n.Name)
}

func (b *binder) unknownFunction(name *ast.Name) *expr.Expr {
	d := diag.Errorf(diag.UnknownFunction, name.Span, "unknown function %q", name.String())
	meant, known := foreignFunctions[strings.ToUpper(name.String())]
	if !known {
		meant, known = suggest.Closest(name.String(), append(fn.Names(), b.Catalog.FunctionNames()...))
	}
	if known {
		return b.report(d.WithHint("did you mean %s?", meant).WithFix(name.Span, meant))
	}
	return b.report(d.WithHint("a function of your own needs CREATE FUNCTION first"))
}
