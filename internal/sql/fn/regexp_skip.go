package fn

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// unbounded stands for a length that has no bound.
const unbounded = 1 << 30

// requiredLiteral is text that every match contains, at most before bytes from the match's start. Searching for it
// skips input quickly. Go's engine does that only for a literal prefix, and is slow to try every other place.
type requiredLiteral struct {
	text   string
	before int
}

func requiredLiteralOf(expression string) (best requiredLiteral) {
	re, err := syntax.Parse(expression, syntax.Perl)
	if err != nil || re.Op != syntax.OpConcat {
		return best
	}
	before := 0
	for _, part := range re.Sub {
		literal := part.Op == syntax.OpLiteral && part.Flags&syntax.FoldCase == 0 && !slices.Contains(part.Rune, utf8.RuneError)
		if text := string(part.Rune); literal && len(text) > len(best.text) {
			best = requiredLiteral{text: text, before: before}
		}
		before = min(before+longest(part), unbounded)
	}
	return best
}

// longest bounds the bytes that an expression matches.
func longest(re *syntax.Regexp) (length int) {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase == 0 {
			return len(string(re.Rune))
		}
		return len(re.Rune) * utf8.UTFMax
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return utf8.UTFMax
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		return unbounded
	}
	for _, part := range re.Sub {
		length = min(length+longest(part), unbounded)
	}
	return length
}

// skip gives a place before the first match, or -1 if there can be none. No match starts at that very place
// unless it is 0, so ^ and \b still see what comes before a match.
func (l requiredLiteral) skip(s string) int {
	at := strings.Index(s, l.text)
	if at < 0 {
		return -1
	}
	from := max(at-l.before-1, 0)
	for back := 0; from > 0 && back < utf8.UTFMax-1 && !utf8.RuneStart(s[from]); back++ {
		from--
	}
	return from
}
