package planner

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sluice/catalog"
	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
	"sluice/planner/flinksql"
)

func textColumns(names ...string) []types.Field {
	columns := make([]types.Field, len(names))
	for i, name := range names {
		columns[i] = types.Field{Name: name, Type: types.String}
	}
	return columns
}

// static gives the current statement a result that is known already.
func (s *session) static(at diag.Span, name string, columns []types.Field, rows [][]*string) {
	s.result.Statements[s.current].Columns = columns
	output := Output{Name: s.outputName(name), Span: at, Columns: columns, Static: true, Rows: rows}
	s.result.Outputs = append(s.result.Outputs, output)
}

func (s *session) staticText(at diag.Span, name, column string, values ...string) {
	rows := make([][]*string, len(values))
	for i := range values {
		rows[i] = []*string{&values[i]}
	}
	s.static(at, name, textColumns(column), rows)
}

func (s *session) staticPairs(at diag.Span, name, keyColumn, valueColumn string, pairs map[string]string) {
	var rows [][]*string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		rows = append(rows, []*string{&key, new(pairs[key])})
	}
	s.static(at, name, textColumns(keyColumn, valueColumn), rows)
}

// likeWildcards turns a LIKE pattern, once it is quoted, into a regular expression.
var likeWildcards = strings.NewReplacer(`\\_`, "_", `\\%`, "%", "%", ".*", "_", ".")

// likeFilter tests names against the pattern of a SHOW, if it has one.
func likeFilter(like *ast.ShowLike) func(string) bool {
	if like == nil {
		return func(string) bool { return true }
	}
	pattern := likeWildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(like.Pattern.Value, "")))
	if like.IgnoreCase {
		pattern = "(?i)" + pattern
	}
	re, err := regexp.Compile("(?s)^" + pattern + "$")
	return func(name string) bool { return (err == nil && re.MatchString(name)) != like.Not }
}

func (s *session) show(n *ast.Show) {
	keep := likeFilter(n.Like)
	list := func(column string, names ...string) {
		s.staticText(n.Span, "show", column, slices.DeleteFunc(names, func(name string) bool { return !keep(name) })...)
	}
	parent := s.database
	switch {
	case n.What == "COLUMNS" || n.What == "PARTITIONS":
		parent = s.tableID(n.In)
	case n.What == "DATABASES" && n.In != nil:
		parent = catalog.CatalogID(n.In.String())
	case n.In != nil:
		parent = s.databaseID(n.In)
	}
	if n.In != nil && s.find(parent, n.In) == nil {
		return
	}
	switch n.What {
	case "CATALOGS":
		list("catalog name", s.names(catalog.Catalogs, catalog.ID{}, nil)...)
	case "CURRENT CATALOG":
		list("current catalog name", s.database.Catalog)
	case "DATABASES":
		list("database name", s.names(catalog.Databases, catalog.CatalogID(parent.Catalog), nil)...)
	case "CURRENT DATABASE":
		list("current database name", s.database.Database)
	case "TABLES":
		list("table name", s.names(catalog.Tables, parent, nil)...)
	case "VIEWS":
		list("view name", s.names(catalog.Tables, parent, func(o *catalog.Object) bool { return o.View != nil })...)
	case "FUNCTIONS", "USER FUNCTIONS":
		names := resolver{session: s, from: environment{database: parent}}.FunctionNames()
		if n.What == "FUNCTIONS" {
			names = append(names, fn.Names()...)
		}
		list("function name", slices.Sorted(slices.Values(names))...)
	case "COLUMNS":
		s.describeColumns(n.Span, s.catalog.Get(parent), keep)
	case "PARTITIONS":
		if o := s.catalog.Get(parent); o.Table == nil || o.Table.PartitionKeys == nil {
			s.errorf(diag.InvalidPartition, n.In.Span, "%q is not a partitioned table", o.ID.Name)
		}
		list("partition name")
	case "JARS":
		var paths []string
		for _, path := range s.addedJars {
			paths = append(paths, mask.Value("jar", path))
		}
		list("jars", paths...)
	}
}

func (s *session) describe(n *ast.Describe) {
	o := s.find(s.objectID(n.Object, n.Name), n.Name)
	switch {
	case o == nil:
	case n.Object == ast.TableObject:
		s.describeColumns(n.Span, o, likeFilter(nil))
	default:
		rows := [][]*string{
			{new("name"), new(o.ID.Base())},
			{new("type"), new(cmp.Or(o.Options["type"], o.Kind()))},
			{new("comment"), &o.Comment},
		}
		options := mask.Options(o.Options)
		for _, key := range slices.Sorted(maps.Keys(options)) {
			if n.Extended && key != "type" {
				rows = append(rows, []*string{new("option:" + key), new(options[key])})
			}
		}
		s.static(n.Span, "describe", textColumns("info name", "info value"), rows)
	}
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (s *session) describeColumns(at diag.Span, o *catalog.Object, keep func(string) bool) {
	table := o.Table
	var fields []types.Field
	if o.View != nil {
		table = &catalog.Table{Columns: o.View.Columns}
		if r := s.view(o, at); r.Node != nil {
			fields = r.Node.Columns
		}
	} else if def := s.definition(o, at); def != nil {
		fields = def.Marked()
	}
	columns := textColumns("name", "type", "null", "key", "extras", "watermark", "comment")
	columns[2].Type = types.Boolean
	if !slices.ContainsFunc(table.Columns, func(c catalog.Column) bool { return c.Comment != "" }) {
		columns = columns[:len(columns)-1]
	}

	var rows [][]*string
	for i, f := range fields {
		if c := table.Columns[i]; keep(c.Name) {
			rows = append(rows, describeColumn(table, c, f.Type)[:len(columns)])
		}
	}
	s.static(at, "describe", columns, rows)
}

var timeMarks = [...]string{"", " *ROWTIME*", " *PROCTIME*"}

func describeColumn(table *catalog.Table, c catalog.Column, t types.Type) []*string {
	var key, watermark string
	if k := table.PrimaryKey; k != nil && slices.Contains(k.Columns, c.Name) {
		key = "PRI(" + strings.Join(k.Columns, ", ") + ")"
	}
	if w := table.Watermark; w != nil && w.Column == c.Name {
		watermark = w.Expr
	}
	return []*string{
		&c.Name,
		new(t.WithNotNull(false).String() + timeMarks[t.Time]),
		new(strings.ToUpper(strconv.FormatBool(!t.NotNull))),
		optional(key),
		optional(flinksql.ColumnExtras(c)),
		optional(watermark),
		optional(c.Comment),
	}
}

func (s *session) showCreate(n *ast.ShowCreate) {
	o := s.find(s.objectID(n.Object, n.Name), n.Name)
	switch {
	case o == nil:
	case !strings.EqualFold(o.Kind(), string(n.Object)):
		s.diags.Add(diag.Errorf(diag.WrongObjectKind, n.Name.Span, "%q is a %s", o.ID.Base(), o.Kind()).
			WithHint("write SHOW CREATE %s", strings.ToUpper(o.Kind())))
	default:
		s.staticText(n.Span, "show", "result", flinksql.ShowCreate(o, s.catalog.Temporary(o.ID) != nil))
	}
}
