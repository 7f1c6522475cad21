package syntax

import (
	"strings"

	"sluice/internal/sql/diag"
)

// IsSyncJob reports whether a text is the JSON of a sync job, and not SQL.
func IsSyncJob(text string) bool {
	for text = strings.TrimPrefix(text, diag.BOM); ; {
		text = strings.TrimLeft(text, " \t\r\n")
		switch {
		case strings.HasPrefix(text, "//"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text[2:], "*/")
		default:
			return strings.HasPrefix(text, "{")
		}
	}
}

// Generated is the source of a text that was written for the one that the user sent. Its origins are in
// order and cover it, and each stands for its part as a whole.
func Generated(text string, origins diag.Origins) *Source {
	src := &Source{Text: text}
	for _, o := range origins {
		src.splices = append(src.splices, splice{start: o.Part.Start, end: o.Part.End, origin: o.From})
	}
	return src
}
