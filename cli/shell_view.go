package cli

import (
	"cmp"
	"strings"

	"sluice/executor/debug"
	"sluice/internal/sql/diag"
	"sluice/sqlgateway/clients/resultset"
)

// pageView shows the pages of one result.
type pageView struct {
	*shell
	// table is nil until there are columns, and in the changelog format.
	table *resultView
}

const shellOutput = "result"

func (v *pageView) show(page *resultset.Page) error {
	for _, warning := range page.Warnings {
		if v.table != nil {
			v.table.erase()
		}
		v.PrintErrln(diag.Printable(warning))
	}
	if page.Results == nil {
		return nil
	}
	event := debug.Event{Type: "rows", Output: shellOutput}
	for _, change := range page.Results.Data {
		row, err := change.Row()
		if err != nil {
			return err
		}
		event.Rows = append(event.Rows, debug.Row{Kind: row.Kind, Fields: row.Fields})
	}
	switch isJob := page.JobID != "" && !*cmp.Or(page.IsQueryResult, new(false)); {
	case (isJob || page.ResultKind == "SUCCESS") && len(event.Rows) == 0:
	case isJob && v.remote == nil:
		v.PrintErrln("finished")
	case isJob:
		v.printf("job %s was submitted\n", diag.Printable(page.JobID))
	case page.ResultKind == "SUCCESS":
		if v.interactive {
			v.PrintErrln("OK")
		}
	case v.format == "changelog":
		v.printChanges(event.Rows)
	default:
		if v.table == nil {
			schema := debug.Event{Type: "schema", Output: shellOutput}
			for _, c := range page.Results.Columns {
				schema.Columns = append(schema.Columns, debug.Column{Name: c.Name})
			}
			v.table = newResultView(v.invocation)
			v.table.apply(&schema)
		}
		v.table.apply(&event)
	}
	return v.out.err
}

var fieldEscapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

// printChanges writes a line for each change, with tabs between its fields.
func (v *pageView) printChanges(rows []debug.Row) {
	var b strings.Builder
	for _, row := range rows {
		b.WriteString(row.Kind)
		for _, field := range row.Fields {
			b.WriteByte('\t')
			if field == nil {
				b.WriteString(`\N`)
			} else {
				b.WriteString(diag.Printable(fieldEscapes.Replace(*field)))
			}
		}
		b.WriteByte('\n')
	}
	v.printf("%s", &b)
}

func (v *pageView) finish() {
	if v.table != nil {
		v.table.apply(&debug.Event{Type: "done", Reason: debug.Finished})
	}
}
