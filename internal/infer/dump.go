package infer

import (
	"regexp"
	"slices"
	"strings"
)

const (
	quoted     = `'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`
	identifier = "`(?:[^`]|``)*`|[\\w$\\x{80}-\\x{FFFF}]+"
	comment    = `/\*.*?\*/|--\n|(?:--\s|#)[^\n]*`
)

var piece = regexp.MustCompile(`(?s)` + quoted + `|` + comment + `|` + identifier + `|[;.,()=]`)

// statement is one that defines a table, with the offset at which it starts.
type statement struct {
	table, text string
	start       int
}

func isComment(word string) bool { return strings.ContainsAny(word[:1], "/-#") }

// definitions picks each CREATE TABLE, and each ALTER TABLE with a primary key. A dump also has rows, triggers and
// commands of the client, which the parser need not know.
func definitions(dump string) (list []statement) {
	const head = 8 // As in CREATE TABLE IF NOT EXISTS database.name.
	var words []string
	start, keyed := 0, false
	dump = strings.Replace(dump, "\ufeff", "   ", 1) + "\n;"
	for _, at := range piece.FindAllStringIndex(dump, -1) {
		switch word := dump[at[0]:at[1]]; {
		case word == ";":
			if name := tableNamed(words, keyed); name != "" {
				list = append(list, statement{name, dump[start:at[0]], start})
			}
			words, keyed = nil, false
		case isComment(word):
		case words == nil:
			words = []string{word}
			start = at[0]
		default:
			keyed = keyed || strings.EqualFold(word, "PRIMARY")
			if len(words) < head {
				words = append(words, word)
			}
		}
	}
	return list
}

func tableNamed(words []string, keyed bool) string {
	starts := func(text string) bool {
		n := 1 + strings.Count(text, " ")
		if len(words) <= n || !strings.EqualFold(strings.Join(words[:n], " "), text) {
			return false
		}
		words = words[n:]
		return true
	}
	if !starts("CREATE TABLE IF NOT EXISTS") && !starts("CREATE TABLE") && (!keyed || !starts("ALTER TABLE")) {
		return ""
	}
	if len(words) > 2 && words[1] == "." {
		words = words[2:]
	}
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(words[0], "`"), "`"), "``", "`")
}

var spatial = regexp.MustCompile(`^(GEOMETRY|GEOM(ETRY)?COLLECTION|(MULTI)?(POINT|LINESTRING|POLYGON))$`)

// simplified rewrites what MySQL has and the parser lacks, none of which matters to Flink.
func simplified(text string) string {
	places := slices.DeleteFunc(piece.FindAllStringIndex(text, -1), func(at []int) bool { return isComment(text[at[0]:at[1]]) })
	word := func(i int) string {
		if i < 0 || i >= len(places) {
			return ""
		}
		return strings.ToUpper(text[places[i][0]:places[i][1]])
	}
	opens := func(i int) bool { return word(i-1) == "(" || word(i-1) == "," }
	var out strings.Builder
	done := 0
	for i, at := range places {
		named := i - 1 // Where the word that this is the value of would be.
		if word(named) == "=" {
			named--
		}
		own := text[at[0]:at[1]]
		switch w := word(i); {
		case w == "SPATIAL", w == "INVISIBLE" && !opens(i), w == "SRID" && !opens(i), word(i-1) == "SRID" && !opens(i-1):
			own = ""
		case w == "DEFAULT" && word(i+1) == "(":
			own = "CHECK"
		case spatial.MatchString(w) && opens(i-1):
			own = "longblob"
		case w == "=" || w == "BINARY" || opens(named):
		case word(named) == "CHARSET", word(named) == "SET" && word(named-1) == "CHARACTER":
			own = "utf8mb4"
		case word(named) == "COLLATE":
			own = "utf8mb4_bin"
		}
		gap := piece.ReplaceAllString(text[done:at[0]], " ") // Only comments are left in it.
		out.WriteString(gap + own)
		done = at[1]
	}
	return out.String()
}
