package resultset

import (
	"encoding/json"
	"strings"

	"sluice/internal/base/fault"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
)

// Format says how a page spells its values.
type Format string

// The formats.
const (
	JSON      Format = "JSON"
	PlainText Format = "PLAIN_TEXT"
)

// Values lists the formats.
func (Format) Values() []Format { return []Format{JSON, PlainText} }

// Page is an answer to a fetch. Java's clients cannot read null in place of an absent field.
type Page struct {
	ResultType    string   `json:"resultType" enum:"NOT_READY,PAYLOAD,EOS"`
	IsQueryResult *bool    `json:"isQueryResult,omitempty"`
	JobID         string   `json:"jobID,omitempty"`
	ResultKind    string   `json:"resultKind,omitempty" enum:"SUCCESS,SUCCESS_WITH_CONTENT"`
	Results       *Results `json:"results,omitempty"`
	NextResultURI string   `json:"nextResultUri,omitempty"`
	Warnings      []string `json:"warnings,omitempty" doc:"Sluice's own; Flink's gateway has none."`
}

// Results are the rows of a page.
type Results struct {
	Columns   []Column `json:"columns"`
	RowFormat Format   `json:"rowFormat"`
	Data      []Change `json:"data"`
}

// Column describes a column of a result.
type Column struct {
	Name        string      `json:"name"`
	LogicalType LogicalType `json:"logicalType"`
	Comment     *string     `json:"comment"`
}

// Change is a row on a page.
type Change struct {
	Kind   string            `json:"kind" enum:"INSERT,UPDATE_BEFORE,UPDATE_AFTER,DELETE"`
	Fields []json.RawMessage `json:"fields"`
}

var kindNames = map[string]string{"+I": "INSERT", "-U": "UPDATE_BEFORE", "+U": "UPDATE_AFTER", "-D": "DELETE"}

// Row reads a change of a page in plain text.
func (c Change) Row() (Row, error) {
	row := Row{Fields: make([]*string, len(c.Fields))}
	for short, long := range kindNames {
		if long == c.Kind {
			row.Kind = short
		}
	}
	if row.Kind == "" {
		return row, fault.Invalid.New("%q is no kind of change", c.Kind)
	}
	for i, field := range c.Fields {
		if err := json.Unmarshal(field, &row.Fields[i]); err != nil {
			return row, err
		}
	}
	return row, nil
}

// Page spells a chunk, but for the address of the next.
func (c Chunk) Page(format Format) (*Page, error) {
	if c.Header == nil {
		return &Page{ResultType: "NOT_READY"}, nil
	}
	results := &Results{Columns: []Column{}, RowFormat: format, Data: make([]Change, len(c.Rows))}
	page := &Page{
		ResultType:    "PAYLOAD",
		IsQueryResult: &c.Query,
		JobID:         c.JobID,
		ResultKind:    "SUCCESS_WITH_CONTENT",
		Results:       results,
		Warnings:      c.Warnings,
	}
	if c.End {
		page.ResultType = "EOS"
	}
	if c.Plain {
		page.ResultKind = "SUCCESS"
	}
	for _, f := range c.Columns {
		results.Columns = append(results.Columns, Column{Name: f.Name, LogicalType: logicalType(f.Type)})
	}
	for i, row := range c.Rows {
		if len(row.Fields) != len(c.Columns) {
			return nil, fault.Conflict.New("a row has %d fields, and the result %d columns", len(row.Fields), len(c.Columns))
		}
		fields := make([]json.RawMessage, len(row.Fields))
		for k, text := range row.Fields {
			switch column := c.Columns[k]; {
			case text == nil:
				fields[k] = json.RawMessage("null")
			case format == PlainText:
				fields[k] = fn.AppendJSONString(nil, *text)
			case !column.Type.IsNested():
				fields[k] = appendScalar(nil, *text, column.Type)
			case row.nested[k] == nil:
				return nil, fault.Invalid.New(
					"column %q comes from a cluster as text; cast it to STRING, or fetch with rowFormat=PLAIN_TEXT", column.Name)
			default:
				fields[k] = row.nested[k]
			}
		}
		results.Data[i] = Change{kindNames[row.Kind], fields}
	}
	return page, nil
}

// LogicalType is a type as the protocol describes it.
type LogicalType struct {
	Type                string       `json:"type"`
	Nullable            *bool        `json:"nullable,omitempty"`
	Length              *int32       `json:"length,omitempty"`
	Precision           *int32       `json:"precision,omitempty"`
	Scale               *int32       `json:"scale,omitempty"`
	FractionalPrecision *int32       `json:"fractionalPrecision,omitempty"`
	Resolution          string       `json:"resolution,omitempty"`
	ElementType         *LogicalType `json:"elementType,omitempty"`
	KeyType             *LogicalType `json:"keyType,omitempty"`
	ValueType           *LogicalType `json:"valueType,omitempty"`
	Fields              []RowField   `json:"fields,omitzero"`
}

// RowField is a field of a ROW type.
type RowField struct {
	Name      string      `json:"name"`
	FieldType LogicalType `json:"fieldType"`
}

var typeNames = map[types.Kind]string{
	types.KindInt: "INTEGER", types.KindTime: "TIME_WITHOUT_TIME_ZONE",
	types.KindTimestamp: "TIMESTAMP_WITHOUT_TIME_ZONE", types.KindTimestampLTZ: "TIMESTAMP_WITH_LOCAL_TIME_ZONE",
}

func logicalType(t types.Type) LogicalType {
	l := LogicalType{Type: t.Kind.String(), Nullable: new(!t.NotNull)}
	if name, differs := typeNames[t.Kind]; differs {
		l.Type = name
	}
	switch t.Kind {
	case types.KindInvalid, types.KindUnknown, types.KindOpaque: // Their values come as text.
		return logicalType(types.String)
	case types.KindNull:
		l.Nullable = nil
	case types.KindChar, types.KindVarChar, types.KindBinary, types.KindVarBinary:
		l.Length = &t.Precision
	case types.KindDecimal:
		l.Precision, l.Scale = &t.Precision, &t.Scale
	case types.KindTime, types.KindTimestamp, types.KindTimestampLTZ:
		l.Precision = &t.Precision
	case types.KindIntervalYearMonth, types.KindIntervalDayTime:
		l.Precision = &t.Precision
		l.Resolution = strings.ReplaceAll(t.Name, " ", "_")
		if t.Kind == types.KindIntervalDayTime {
			l.FractionalPrecision = &t.Scale
		}
	case types.KindArray, types.KindMultiset:
		l.ElementType = new(logicalType(t.Key()))
	case types.KindMap:
		l.KeyType = new(logicalType(t.Key()))
		l.ValueType = new(logicalType(t.Value()))
	case types.KindRow:
		l.Fields = []RowField{}
		for _, f := range t.Fields {
			l.Fields = append(l.Fields, RowField{f.Name, logicalType(f.Type)})
		}
	}
	return l
}
