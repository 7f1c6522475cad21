package fn

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// farAway stands for a length that has no bound.
const farAway = 1 << 30

// landmark is text that every match has, at most before bytes from its start. Go's engine only looks for
// text that a match starts with, and is slow to try every other place.
type landmark struct {
	text   string
	before int
}

func landmarkOf(expression string) (best landmark) {
	re, err := syntax.Parse(expression, syntax.Perl)
	if err != nil || re.Op != syntax.OpConcat {
		return best
	}
	before := 0
	for _, part := range re.Sub {
		literal := part.Op == syntax.OpLiteral && part.Flags&syntax.FoldCase == 0 && !slices.Contains(part.Rune, utf8.RuneError)
		if text := string(part.Rune); literal && len(text) > len(best.text) {
			best = landmark{text, before}
		}
		before = min(before+longest(part), farAway)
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
		return farAway
	}
	for _, part := range re.Sub {
		length = min(length+longest(part), farAway)
	}
	return length
}

// skip gives a place before the first match, or -1 if there can be none. No match starts at that very place
// unless it is 0, so ^ and \b still see what comes before a match.
func (l landmark) skip(s string) int {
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
