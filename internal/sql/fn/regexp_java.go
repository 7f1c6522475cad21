package fn

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// MatchTimeout bounds one search by an expression that needs backtracking.
const MatchTimeout = 2 * time.Second

// anyOnLine is what a dot matches in Java.
const anyOnLine = "[^\n\r\u0085\u2028\u2029]"

// javaRegexp runs a regular expression of Java: in linear time where Go's engine has its features,
// and otherwise (look-around, back-references, possessive quantifiers) by backtracking.
type javaRegexp struct {
	linear       *regexp.Regexp
	literal      requiredLiteral
	backtracking *regexp2.Regexp
	groups       int
}

var posixClasses = map[string]string{
	"Lower":         "a-z",
	"Upper":         "A-Z",
	"Alpha":         "a-zA-Z",
	"Digit":         "0-9",
	"Alnum":         "a-zA-Z0-9",
	"XDigit":        "0-9a-fA-F",
	"ASCII":         `\x00-\x7f`,
	"Punct":         `!-/:-@\[-\x60{-~`,
	"Graph":         "!-~",
	"Print":         " -~",
	"Blank":         ` \t`,
	"Cntrl":         `\x00-\x1f\x7f`,
	"Space":         ` \t\n\x0B\f\r`,
	"IsAlphabetic":  `\p{L}`,
	"IsLetter":      `\p{L}`,
	"IsDigit":       `\p{Nd}`,
	"IsPunctuation": `\p{P}`,
}

var (
	namedGroup        = regexp.MustCompile(`^\(\?<([a-zA-Z][a-zA-Z0-9]*)>`)
	dotAllFlag        = regexp.MustCompile(`\(\?[a-z]*s[a-z]*[):]`)
	unsupportedSyntax = regexp.MustCompile(`^(?:\\[RXhHVN]|\\[pP]\{(?:java|In)|\(\?[a-z]*[Ud][a-z]*[):])`)
	possessive        = regexp.MustCompile(`(\\.|\[(?:\\.|[^\]])*\]|\([^()]*\)|[^\\()\[\]])([*+?]|\{\d+,?\d*\})\+`)
)

func compileRegexp(source string) (*javaRegexp, error) {
	translated, err := translateRegexp(source)
	if err != nil {
		return nil, err
	}
	// Go skips an empty match that follows another match, and Java does not.
	if re, err := regexp.Compile(translated); err == nil && !re.MatchString("") {
		return &javaRegexp{linear: re, literal: requiredLiteralOf(translated), groups: re.NumSubexp()}, nil
	}
	re, err := regexp2.Compile(possessive.ReplaceAllString(translated, "(?>$1$2)"), regexp2.RE2)
	if err != nil {
		return nil, err
	}
	re.MatchTimeout = MatchTimeout
	return &javaRegexp{backtracking: re, groups: len(re.GetGroupNumbers()) - 1}, nil
}

// translateRegexp rewrites what Java spells in its own way into what both engines read alike.
func translateRegexp(source string) (string, error) {
	var b strings.Builder
	var groups []string
	inClass := false
	dotAll := dotAllFlag.MatchString(source)
	class := func(members string, negated bool) {
		switch {
		case inClass:
			b.WriteString(members)
		case negated:
			b.WriteString("[^" + members + "]")
		default:
			b.WriteString("[" + members + "]")
		}
	}
	for rest := source; rest != ""; {
		token := rest[:1]
		if token == `\` {
			token = rest[:min(2, len(rest))]
		}
		braced, _, _ := strings.Cut(rest[len(token):], "}")
		switch name := strings.TrimPrefix(braced, "{"); {
		case unsupportedSyntax.MatchString(rest),
			inClass && (token == "[" || strings.HasPrefix(rest, "&&")),
			inClass && token == `\P` && posixClasses[name] != "":
			return "", unsupported("the regular expression %s, from %s on", excerpt(source), excerpt(rest))
		case token == `\Q`:
			quoted, _, _ := strings.Cut(rest[2:], `\E`)
			b.WriteString(regexp.QuoteMeta(quoted))
			token = rest[:min(len(rest), len(quoted)+4)]
		case token == `\u` && len(rest) >= 6:
			token = rest[:6]
			b.WriteString(`\x{` + token[2:] + "}")
		case token == `\s`:
			class(posixClasses["Space"], false)
		case (token == `\p` || token == `\P`) && name != braced && len(token)+len(braced) < len(rest):
			if members := posixClasses[name]; members != "" {
				class(members, token == `\P`)
			} else {
				b.WriteString(token + "{" + strings.TrimPrefix(strings.TrimPrefix(name, "Is"), "script=") + "}")
			}
			token = rest[:len(token)+len(braced)+1]
		case token == `\k` && strings.Contains(rest, ">"):
			token = rest[:strings.IndexByte(rest, '>')+1]
			fmt.Fprintf(&b, `(?:\%d)`, slices.Index(groups, strings.Trim(token[2:], "<>"))+1)
		case token == "." && !inClass && !dotAll:
			b.WriteString(anyOnLine)
		case token == "(" && !inClass && namedGroup.MatchString(rest):
			token = namedGroup.FindString(rest)
			groups = append(groups, token[3:len(token)-1])
			b.WriteString("(")
		default:
			if token == "(" && !inClass && !strings.HasPrefix(rest, "(?") {
				groups = append(groups, "")
			}
			inClass = token == "[" || inClass && token != "]"
			b.WriteString(token)
		}
		rest = rest[len(token):]
	}
	return b.String(), nil
}

func (re *javaRegexp) hasGroup(group int64) bool {
	return re != nil && group >= 0 && group <= int64(re.groups)
}

// find gives the byte ranges of each match's groups, for up to limit matches; -1 asks for all.
func (re *javaRegexp) find(s string, limit int) ([][]int, error) {
	if re.linear != nil {
		from := re.literal.skip(s)
		if from < 0 {
			return nil, nil
		}
		found := re.linear.FindAllStringSubmatchIndex(s[from:], limit)
		for _, ranges := range found {
			for i, at := range ranges {
				if at >= 0 {
					ranges[i] += from
				}
			}
		}
		return found, nil
	}
	offsets := make([]int, 0, len(s)+1)
	for i := range s {
		offsets = append(offsets, i)
	}
	offsets = append(offsets, len(s))
	var found [][]int
	m, err := re.backtracking.FindRunesMatch([]rune(s))
	for ; m != nil && len(found) != limit; m, err = re.backtracking.FindNextMatch(m) {
		var ranges []int
		for _, g := range m.Groups() {
			if len(g.Captures) == 0 {
				ranges = append(ranges, -1, -1)
			} else {
				ranges = append(ranges, offsets[g.RuneIndex], offsets[g.RuneIndex+g.RuneLength])
			}
		}
		found = append(found, ranges)
	}
	if err != nil {
		return nil, fmt.Errorf("the regular expression backtracked for more than %v", MatchTimeout)
	}
	return found, nil
}
