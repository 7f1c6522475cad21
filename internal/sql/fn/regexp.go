package fn

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

func init() {
	maybeText := nullable(types.String)
	register("Pattern matching",
		Function{
			Name:     "LIKE",
			Operator: true,
			Syntax:   "text [NOT] LIKE pattern [ESCAPE character]",
			Doc:      "Matches a whole string; % is any text and _ any character.",
			Examples: examples("'sluice' LIKE 's_u%'", "TRUE"),
			Type:     takes(gives(types.Boolean), "text text text?"),
			Prepare:  prepareLike,
		},
		Function{
			Name:     "SIMILAR TO",
			Operator: true,
			Syntax:   "text [NOT] SIMILAR TO pattern [ESCAPE character]",
			Doc:      "Matches a whole string against SQL's kind of regular expression.",
			Examples: examples("'ab' SIMILAR TO '(a|b)+'", "TRUE"),
			Type:     takes(gives(types.Boolean), "text text text?"),
			Prepare:  perRow(matchSQLPattern),
		},
		Function{
			Name:     "REGEXP",
			Syntax:   "REGEXP(text, expression)",
			Doc:      "Tests whether a regular expression of Java matches anywhere.",
			Examples: examples(`REGEXP('a12', '\d+')`, "TRUE"),
			Type:     takes(gives(types.Boolean), "text text"),
			Prepare: withRegexp(func(r *row, re *javaRegexp) {
				r.setBool(re != nil && r.text(1) != "" && r.find(re, 1) != nil)
			}),
		},
		Function{
			Name:     "REGEXP_EXTRACT",
			Syntax:   "REGEXP_EXTRACT(text, expression [, group])",
			Doc:      "Takes a group, by default all, of the first match.",
			Examples: examples(`REGEXP_EXTRACT('a12', '([a-z])(\d+)', 2)`, "12"),
			Type:     takes(maybeText, "text text int?"),
			Prepare:  withRegexp(extractFirst),
		},
		Function{
			Name:     "REGEXP_SUBSTR",
			Syntax:   "REGEXP_SUBSTR(text, expression)",
			Doc:      "Takes the first match.",
			Examples: examples(`REGEXP_SUBSTR('a12b3', '\d+')`, "12"),
			Type:     takes(maybeText, "text text"),
			Prepare:  withRegexp(extractFirst),
		},
		Function{
			Name:     "REGEXP_EXTRACT_ALL",
			Syntax:   "REGEXP_EXTRACT_ALL(text, expression [, group])",
			Doc:      "Takes a group, by default the first, of every match.",
			Examples: examples(`REGEXP_EXTRACT_ALL('a12b3', '(\d+)')`, "[12, 3]"),
			Type:     takes(nullable(types.Array(types.String)), "text text int?"),
			Prepare: withRegexp(func(r *row, re *javaRegexp) {
				if group := r.intOr(2, 1); re.hasGroup(group) {
					for _, m := range r.find(re, -1) {
						appendGroup(r.out.Child(0), r.text(0), m, group)
					}
					r.out.EndNested()
				}
			}),
		},
		Function{
			Name:     "REGEXP_COUNT",
			Syntax:   "REGEXP_COUNT(text, expression)",
			Doc:      "Counts the matches.",
			Examples: examples(`REGEXP_COUNT('a12b3', '\d+')`, "2"),
			Type:     takes(nullable(types.Int), "text text"),
			Prepare: withRegexp(func(r *row, re *javaRegexp) {
				if re != nil {
					r.setCount(len(r.find(re, -1)))
				}
			}),
		},
		Function{
			Name:     "REGEXP_INSTR",
			Syntax:   "REGEXP_INSTR(text, expression)",
			Doc:      "Finds the first match, counting from 1; 0 if there is none.",
			Examples: examples(`REGEXP_INSTR('a12', '\d')`, "2"),
			Type:     takes(nullable(types.Int), "text text"),
			Prepare: withRegexp(func(r *row, re *javaRegexp) {
				if re == nil {
					return
				}
				if found := r.find(re, 1); found != nil {
					r.setCount(utf16Length(r.text(0)[:found[0][0]]) + 1)
				} else {
					r.setInt(0)
				}
			}),
		},
		Function{
			Name:     "REGEXP_REPLACE",
			Syntax:   "REGEXP_REPLACE(text, expression, other)",
			Doc:      "Replaces every match by plain text; $1 has no meaning.",
			Examples: examples(`REGEXP_REPLACE('a12b3', '\d+', '#')`, "a#b#"),
			Type:     takes(gives(types.String), "text text text"),
			Prepare: withRegexp(func(r *row, re *javaRegexp) {
				if re == nil {
					return
				}
				buf := r.out.BeginBytes()
				s := r.text(0)
				done := 0
				found := r.find(re, -1)
				for i := 0; i < len(found) && r.fits(int64(len(found)), len(r.text(2))); i++ {
					buf = append(append(buf, s[done:found[i][0]]...), r.text(2)...)
					done = found[i][1]
				}
				r.out.EndBytes(append(buf, s[done:]...))
			}),
		},
	)
}

// withRegexp gives f the expression in argument 1, or nil if that is malformed, which Flink only logs.
func withRegexp(f func(*row, *javaRegexp)) func(*Call) (Kernel, error) {
	return func(c *Call) (Kernel, error) {
		var unsupportedErr *UnsupportedError
		if source, known := c.Args[1].Text(); known {
			if _, err := compileRegexp(source); errors.As(err, &unsupportedErr) {
				return nil, err
			}
		}
		return perRow(func(r *row) {
			if re, err := compile(r, 1, r.text(1), compileRegexp); err != nil && errors.As(err, &unsupportedErr) {
				r.err = err
			} else {
				f(r, re)
			}
		})(c)
	}
}

func (r *row) find(re *javaRegexp, limit int) [][]int {
	found, err := re.find(r.text(0), limit)
	r.err = err
	return found
}

func appendGroup(dst *vec.Vector, s string, match []int, group int64) {
	if start := match[2*group]; start < 0 {
		dst.AppendNull()
	} else {
		dst.AppendString(s[start:match[2*group+1]])
	}
}

func extractFirst(r *row, re *javaRegexp) {
	if group := r.intOr(2, 0); re.hasGroup(group) {
		for _, m := range r.find(re, 1) {
			appendGroup(r.out, r.text(0), m, group)
		}
	}
}

func prepareLike(c *Call) (Kernel, error) {
	pattern, known := c.Args[1].Text()
	if !known || len(c.Args) > 2 || strings.ContainsAny(pattern, `_\`) || !strings.Contains(pattern, "%") {
		return perRow(matchSQLPattern)(c)
	}
	pieces := strings.Split(pattern, "%")
	first := pieces[0]
	middle := pieces[1 : len(pieces)-1]
	last := pieces[len(pieces)-1]
	return perRow(func(r *row) {
		rest, ok := strings.CutPrefix(r.text(0), first)
		for i := 0; i < len(middle) && ok; i++ {
			_, rest, ok = strings.Cut(rest, middle[i])
		}
		r.setBool(ok && strings.HasSuffix(rest, last))
	})(c)
}

func matchSQLPattern(r *row) {
	source := r.text(1)
	if r.has(2) {
		if utf8.RuneCountInString(r.text(2)) != 1 {
			r.fail("ESCAPE takes a single character, not %s", excerpt(r.text(2)))
			return
		}
		source = r.text(2) + source
	}
	// Without ESCAPE a backslash escapes, except where Flink matches a constant pattern by its pieces.
	backslash := r.Name == "LIKE" && !r.has(2) && (!r.Args[1].known() || strings.Contains(source, "_"))
	if backslash {
		source = `\` + source
	}
	re, err := compile(r, 1, source, func(s string) (*regexp.Regexp, error) {
		return compileSQLPattern(s, r.has(2) || backslash, r.Name == "LIKE")
	})
	r.err = err
	if err == nil {
		r.setBool(re.MatchString(r.text(0)))
	}
}

var sqlClasses = strings.NewReplacer(
	"[:ALPHA:]", "[:alpha:]",
	"[:UPPER:]", "[:upper:]",
	"[:LOWER:]", "[:lower:]",
	"[:DIGIT:]", "[:digit:]",
	"[:SPACE:]", " ",
	"[:WHITESPACE:]", "[:space:]",
	"[:ALNUM:]", "[:alnum:]",
)

// compileSQLPattern translates the pattern of LIKE or SIMILAR TO, led by its escape character if escaped.
func compileSQLPattern(pattern string, escaped, like bool) (*regexp.Regexp, error) {
	runes := []rune(pattern)
	escape := rune(-1)
	operators := ""
	if escaped {
		escape = runes[0]
		runes = runes[1:]
	}
	if !like {
		runes = []rune(sqlClasses.Replace(string(runes)))
		operators = "[]()|^-+*?{}.:,"
	}
	var b strings.Builder
	inClass := 0
	for i := 0; i < len(runes); i++ {
		switch c := runes[i]; {
		case c == escape:
			i++
			if i == len(runes) || runes[i] != escape && !strings.ContainsRune("%_"+operators, runes[i]) {
				return nil, fmt.Errorf("the escape character %q must come before %%, _ or itself", escape)
			}
			fmt.Fprintf(&b, `\x{%x}`, runes[i])
		case c == '%' && inClass == 0:
			b.WriteString("(?s:.*)")
		case c == '_' && inClass == 0:
			b.WriteString(anyOnLine)
		case strings.ContainsRune(operators, c):
			switch c {
			case '[':
				inClass++
			case ']':
				inClass--
			}
			b.WriteRune(c)
		default:
			b.WriteString(regexp.QuoteMeta(string(c)))
		}
	}
	re, err := regexp.Compile("^(?:" + b.String() + ")$")
	if err != nil {
		return nil, fmt.Errorf("the pattern %s is malformed", excerpt(string(runes)))
	}
	return re, nil
}
