package fn

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// jsonPath is a path of JSON_VALUE and its like, such as lax $.items[0].name.
type jsonPath struct {
	lax   bool
	steps []pathStep
	// definite says that the path names one value; otherwise its result is an array of those it finds.
	definite bool
}

// pathStep takes members by name, elements by index, a range of elements, or with none of these, all.
type pathStep struct {
	deep    bool
	names   []string
	indexes []int
	span    *[2]int
}

var (
	pathMode    = regexp.MustCompile(`(?is)^\s*(strict|lax)\s+(.+)$`)
	pathElement = regexp.MustCompile(`^(\.{0,2})(?:([^.\[\s]+)|\[\s*((?:'[^']*'|"[^"]*"|[^\]])*?)\s*\])`)
	quotedName  = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	errNoValue  = errors.New("the path finds no value")
)

func compilePath(source string) (*jsonPath, error) {
	p := &jsonPath{definite: true}
	rest := source
	if m := pathMode.FindStringSubmatch(source); m != nil {
		p.lax = strings.EqualFold(m[1], "lax")
		rest = m[2]
	}
	for rest = strings.TrimPrefix(strings.TrimSpace(rest), "$"); rest != ""; {
		m := pathElement.FindStringSubmatch(rest)
		if m == nil {
			return p, fmt.Errorf("the path %s is malformed", excerpt(source))
		}
		if strings.HasPrefix(m[3], "?") || strings.HasSuffix(m[2], ")") {
			return p, unsupported("filters and functions in the JSON path %s", excerpt(source))
		}
		step, err := compileStep(m[2], m[3])
		if err != nil {
			return p, fmt.Errorf("the path %s is malformed", excerpt(source))
		}
		step.deep = m[1] == ".."
		p.definite = p.definite && !step.deep && len(step.names)+len(step.indexes) == 1
		p.steps = append(p.steps, step)
		rest = rest[len(m[0]):]
	}
	return p, nil
}

func compileStep(name, bracketed string) (step pathStep, err error) {
	switch from, to, ranged := strings.Cut(bracketed, ":"); {
	case name == "*" || bracketed == "*":
	case name != "":
		step.names = []string{name}
	case quotedName.MatchString(bracketed):
		for _, quoted := range quotedName.FindAllString(bracketed, -1) {
			step.names = append(step.names, quoted[1:len(quoted)-1])
		}
	case ranged:
		step.span = &[2]int{0, math.MaxInt32}
		for i, bound := range []string{from, to} {
			if bound != "" && err == nil {
				step.span[i], err = strconv.Atoi(strings.TrimSpace(bound))
			}
		}
	default:
		for text := range strings.SplitSeq(bracketed, ",") {
			index, bad := strconv.Atoi(strings.TrimSpace(text))
			step.indexes = append(step.indexes, index)
			err = cmp.Or(err, bad)
		}
	}
	return step, err
}

// find gives the value at the path. In lax mode one that is missing is nil, and not an error.
func (p *jsonPath) find(document any) (any, error) {
	if document == nil {
		return nil, errNoValue
	}
	found := []any{document}
	single := true
	for _, step := range p.steps {
		next := []any{}
		for _, v := range found {
			next = step.apply(next, v)
		}
		// A strict path must exist as far as its first wildcard.
		single = single && !step.deep && len(step.names)+len(step.indexes) == 1
		if single && len(next) == 0 && !p.lax {
			return nil, errNoValue
		}
		found = next
	}
	switch {
	case !p.definite:
		return found, nil
	case len(found) > 0 && found[0] != nil:
		return found[0], nil
	case p.lax:
		return nil, nil
	}
	return nil, errNoValue
}

func (s pathStep) apply(dst []any, v any) []any {
	var children []any
	switch v := v.(type) {
	case map[string]any:
		for _, name := range s.names {
			if member, ok := v[name]; ok {
				dst = append(dst, member)
			}
		}
		if s.deep || s.names == nil {
			for _, name := range slices.Sorted(maps.Keys(v)) {
				children = append(children, v[name])
			}
		}
	case []any:
		position := func(i int) int {
			if i < 0 {
				return len(v) + i
			}
			return i
		}
		for _, index := range s.indexes {
			if i := position(index); i >= 0 && i < len(v) {
				dst = append(dst, v[i])
			}
		}
		children = v
		if s.span != nil {
			for i := max(position(s.span[0]), 0); i < min(position(s.span[1]), len(v)); i++ {
				dst = append(dst, v[i])
			}
		}
	}
	if s.names == nil && s.indexes == nil && s.span == nil {
		dst = append(dst, children...)
	}
	for i := 0; s.deep && i < len(children); i++ {
		dst = s.apply(dst, children[i])
	}
	return dst
}

// parseJSON reads the first value of text, and ignores what follows, as Flink does.
func parseJSON(text string) (v any, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&v)
	if err == nil && runsOn(v, text[decoder.InputOffset():]) {
		return nil, errors.New("the text is not JSON")
	}
	return v, err
}

// runsOn reports whether rest continues a bare value, as in 1x or nullx.
func runsOn(v any, rest string) bool {
	if rest == "" {
		return false
	}
	switch v.(type) {
	case json.Number:
		return !strings.ContainsAny(rest[:1], " \t\r\n")
	case nil, bool:
		return unicode.IsLetter(rune(rest[0])) || unicode.IsDigit(rune(rest[0]))
	}
	return false
}
