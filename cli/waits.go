package cli

import (
	"time"

	"sluice/internal/sql/diag"
	"sluice/sqlgateway/jobs"
)

// announceWait says when an attached job begins to wait out an outage, and when it goes on.
func (p *progress) announceWait(r jobs.Report) {
	switch {
	case r.Waiting != nil && !r.Waiting.Since.Equal(p.waitingSince):
		p.waitingSince = r.Waiting.Since
		p.printLine("waiting for " + r.Waiting.String())
	case r.Waiting == nil && !p.waitingSince.IsZero():
		p.waitingSince = time.Time{}
		p.printLine("the wait is over")
	}
}

// printLine prints in the place of the bar, if one is drawn.
func (p *progress) printLine(line string) {
	if p.drawn {
		p.in.PrintErr("\x1b[K")
	}
	p.in.PrintErrln(diag.Printable(line))
}
