package diag

// Origins leads from a text that was put together back to the script that its parts came from.
type Origins []Origin

// Origin is one part of such a text.
type Origin struct {
	Part Span `json:"part"`
	// From is as long as Part where that is a copy, and otherwise stands for it as a whole.
	From Span `json:"from"`
}

// Of maps a range of the text to the script. It reports false if the range starts in no part.
func (origins Origins) Of(s Span) (from Span, found bool) {
	for _, o := range origins {
		if s.Start >= o.Part.End || max(s.End, s.Start+1) <= o.Part.Start {
			continue
		}
		piece := o.From
		if shift := o.From.Start - o.Part.Start; o.From.End-o.Part.End == shift {
			piece = Span{max(s.Start, o.Part.Start) + shift, min(s.End, o.Part.End) + shift}
		}
		if found {
			piece = from.To(piece)
		}
		from, found = piece, true
	}
	return from, found
}
