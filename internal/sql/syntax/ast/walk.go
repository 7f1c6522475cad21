package ast

// Walk calls visit for n and, unless that returns false, for all that is below
// it, parents first. The parser bounds the height of a tree, and so the recursion.
func Walk(n Node, visit func(Node) bool) { one(visitor(visit), n) }

type visitor func(Node) bool

type child interface {
	comparable
	Node
}

func one[T child](v visitor, n T) {
	var absent T
	if n != absent && v(n) {
		v.children(n)
	}
}

func each[T child](v visitor, nodes []T) {
	for _, n := range nodes {
		one(v, n)
	}
}

func (v visitor) schema(s *Schema) {
	each(v, s.Columns)
	each(v, s.Constraints)
	each(v, s.Watermarks)
}

func (v visitor) jsonClauses(c *JSONClauses) {
	if c != nil {
		one(v, c.Returning)
		one(v, c.OnEmpty)
		one(v, c.OnError)
	}
}

func (v visitor) children(node Node) {
	switch n := node.(type) {
	case *Name:
		each(v, n.Parts)
	case *Option:
		one(v, n.Key)
		one(v, n.Value)
	case *Options:
		each(v, n.List)
	case *Hint:
		one(v, n.Name)
		each(v, n.Args)
		each(v, n.Options)
	case *Type:
		one(v, n.Unknown)
		each(v, n.Elems)
		each(v, n.Fields)
		one(v, n.Interval)
	case *Field:
		one(v, n.Name)
		one(v, n.Type)
		one(v, n.Comment)
	case *Interval:
		one(v, n.Value)
		one(v, n.Unit)
	case *Star:
		one(v, n.Qualifier)
	case *Unary:
		one(v, n.X)
	case *Binary:
		one(v, n.L)
		one(v, n.R)
	case *Logical:
		each(v, n.Args)
	case *Is:
		one(v, n.X)
	case *Between:
		one(v, n.X)
		one(v, n.Low)
		one(v, n.High)
	case *Like:
		one(v, n.X)
		one(v, n.Pattern)
		one(v, n.Escape)
	case *In:
		one(v, n.X)
		each(v, n.List)
		one(v, n.Query)
	case *Quantified:
		one(v, n.X)
		each(v, n.List)
		one(v, n.Query)
	case *Exists:
		one(v, n.Query)
	case *Subquery:
		one(v, n.Query)
	case *Case:
		one(v, n.Operand)
		each(v, n.Whens)
		one(v, n.Else)
	case *When:
		each(v, n.Conds)
		one(v, n.Then)
	case *Cast:
		one(v, n.X)
		one(v, n.Type)
	case *Index:
		one(v, n.X)
		one(v, n.Index)
	case *Dot:
		one(v, n.X)
		one(v, n.Field)
	case *Row:
		each(v, n.Args)
	case *Collection:
		each(v, n.Args)
		one(v, n.Query)
	case *Call:
		one(v, n.Name)
		each(v, n.Args)
		v.jsonClauses(n.JSON)
		each(v, n.WithinGroup)
		one(v, n.Filter)
		one(v, n.Over)
	case *JSONBehavior:
		one(v, n.Default)
	case *NamedArg:
		one(v, n.Name)
		one(v, n.Value)
	case *TableArg:
		one(v, n.Name)
		one(v, n.Query)
		each(v, n.PartitionBy)
		each(v, n.OrderBy)
	case *ModelArg:
		one(v, n.Name)
	case *Descriptor:
		each(v, n.Columns)
	case *Window:
		one(v, n.Ref)
		each(v, n.PartitionBy)
		each(v, n.OrderBy)
		one(v, n.Frame)
	case *Frame:
		one(v, n.Lower)
		one(v, n.Upper)
	case *Bound:
		one(v, n.Offset)
	case *OrderItem:
		one(v, n.X)
	case *GroupingSets:
		each(v, n.Items)
	case *Select:
		each(v, n.Hints)
		each(v, n.Items)
		one(v, n.From)
		one(v, n.Where)
		each(v, n.GroupBy)
		one(v, n.Having)
		each(v, n.Windows)
		one(v, n.Qualify)
	case *SelectItem:
		one(v, n.X)
		one(v, n.Alias)
	case *WindowDef:
		one(v, n.Name)
		one(v, n.Window)
	case *SetOp:
		one(v, n.L)
		one(v, n.R)
	case *Values:
		each(v, n.Rows)
	case *TableQuery:
		one(v, n.Name)
	case *Ordered:
		one(v, n.Query)
		each(v, n.OrderBy)
		one(v, n.Limit)
		one(v, n.Offset)
	case *With:
		each(v, n.Tables)
		one(v, n.Body)
	case *CommonTable:
		one(v, n.Name)
		each(v, n.Columns)
		one(v, n.Query)
	case *TableRef:
		one(v, n.Name)
		each(v, n.Hints)
		one(v, n.AsOf)
	case *DerivedTable:
		one(v, n.Query)
	case *TableFunc:
		one(v, n.Call)
	case *Unnest:
		each(v, n.Args)
	case *Aliased:
		one(v, n.Table)
		one(v, n.Alias)
		each(v, n.Columns)
	case *Join:
		one(v, n.L)
		one(v, n.R)
		one(v, n.On)
		each(v, n.Using)
	case *OpaqueTable:
		one(v, n.Table)
	case *Match:
		one(v, n.Table)
		each(v, n.PartitionBy)
		each(v, n.OrderBy)
		each(v, n.Measures)
		one(v, n.Skip)
		one(v, n.Pattern)
		one(v, n.Within)
		each(v, n.Subsets)
		each(v, n.Defines)
	case *MatchSkip:
		one(v, n.Variable)
	case *MatchSubset:
		one(v, n.Name)
		each(v, n.Variables)
	case *MatchDefine:
		one(v, n.Variable)
		one(v, n.Cond)
	case *Pattern:
		one(v, n.Variable)
		each(v, n.Items)
	case *CreateCatalog:
		one(v, n.Name)
		one(v, n.Comment)
		one(v, n.Options)
	case *CreateDatabase:
		one(v, n.Name)
		one(v, n.Comment)
		one(v, n.Options)
	case *CreateTable:
		one(v, n.Name)
		v.schema(&n.Schema)
		each(v, n.ColumnOrder)
		one(v, n.Comment)
		one(v, n.Distribution)
		each(v, n.PartitionedBy)
		one(v, n.Options)
		one(v, n.Like)
		one(v, n.As)
	case *Column:
		one(v, n.Name)
		one(v, n.Type)
		one(v, n.Expr)
		one(v, n.MetadataKey)
		one(v, n.Comment)
		one(v, n.After)
	case *Constraint:
		one(v, n.Name)
		each(v, n.Columns)
	case *Watermark:
		one(v, n.Column)
		one(v, n.Expr)
	case *Distribution:
		each(v, n.Columns)
	case *TableLike:
		one(v, n.Source)
		each(v, n.Options)
	case *CreateView:
		one(v, n.Name)
		each(v, n.Columns)
		one(v, n.Comment)
		one(v, n.Query)
	case *CreateFunction:
		one(v, n.Name)
		one(v, n.Class)
		each(v, n.Jars)
		one(v, n.Options)
	case *Drop:
		one(v, n.Name)
	case *Alter:
		one(v, n.Name)
		one(v, n.Action)
	case *SetOptions:
		one(v, n.Options)
	case *ResetOptions:
		each(v, n.Keys)
	case *SetComment:
		one(v, n.Comment)
	case *Rename:
		one(v, n.To)
	case *RenameColumn:
		one(v, n.From)
		one(v, n.To)
	case *ChangeSchema:
		v.schema(&n.Schema)
		one(v, n.Distribution)
	case *DropColumns:
		each(v, n.Columns)
	case *DropConstraint:
		one(v, n.Name)
	case *ChangePartitions:
		each(v, n.Partitions)
	case *SetQuery:
		one(v, n.Query)
	case *SetClass:
		one(v, n.Class)
	case *Insert:
		one(v, n.Table)
		each(v, n.Hints)
		one(v, n.Partition)
		each(v, n.Columns)
		one(v, n.Query)
	case *Partition:
		each(v, n.Values)
		one(v, n.Options)
	case *PartitionValue:
		one(v, n.Column)
		one(v, n.Value)
	case *StatementSet:
		each(v, n.Inserts)
	case *Use:
		one(v, n.Name)
	case *Set:
		one(v, n.Key)
		one(v, n.Value)
	case *Reset:
		one(v, n.Key)
	case *Jar:
		one(v, n.Path)
	case *Show:
		one(v, n.In)
		one(v, n.Partition)
		one(v, n.Like)
	case *ShowLike:
		one(v, n.Pattern)
	case *ShowCreate:
		one(v, n.Name)
	case *Describe:
		one(v, n.Name)
	case *Explain:
		one(v, n.Stmt)
	case *Opaque:
		one(v, n.Name)
	}
}
