package mysql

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

// tableName has no database unless the DDL gives one with the name.
type tableName struct{ database, name string }

func (t tableName) isCalled(name string) bool { return name == t.name || name == t.database+"."+t.name }

// statement is one that defines a table, with the offset at which it starts.
type statement struct {
	tableName
	text  string
	start int
}

func isComment(word string) bool { return strings.ContainsAny(word[:1], "/-#") }

// definitions picks each CREATE TABLE, and each ALTER TABLE with a primary key. A dump also has rows, routines and
// commands of the client, which the parser need not know.
func definitions(dump string) (list []statement) {
	dump = strings.Replace(dump, "\ufeff", "   ", 1) + "\n;"
	var current scanned
	for _, at := range piece.FindAllStringIndex(dump, -1) {
		switch word := dump[at[0]:at[1]]; {
		case isComment(word):
		case word != ";" || current.openBlocks > 0:
			current.add(word, at[0])
		default:
			if name, defines := current.table(); defines {
				list = append(list, statement{tableName: name, text: dump[current.start:at[0]], start: current.start})
			}
			current = scanned{}
		}
	}
	return list
}

// scanned is what is kept of a statement while its words go by.
type scanned struct {
	start int
	// head has the first words, and last the latest in upper case.
	head []string
	last string
	// keyed says that it has a primary key, and routine that it has a body of statements.
	keyed, routine bool
	// openBlocks counts the BEGINs and CASEs of that body which have not ended.
	openBlocks int
}

func (s *scanned) add(word string, at int) {
	const headWords = 12 // As in CREATE OR REPLACE DEFINER = user host PROCEDURE, or a table's name after IF NOT EXISTS.
	upper := strings.ToUpper(word)
	if s.beginsAnew(word) {
		*s = scanned{}
	}
	if s.head == nil {
		s.start = at
	}
	if len(s.head) < headWords {
		s.head = append(s.head, word)
		isKind := slices.Contains([]string{"PROCEDURE", "FUNCTION", "TRIGGER", "EVENT"}, upper)
		s.routine = s.routine || isKind && strings.EqualFold(s.head[0], "CREATE") && !slices.ContainsFunc(s.head, isTableWord)
	}
	s.keyed = s.keyed || upper == "PRIMARY"

	afterEnd := s.last == "END"
	s.last = upper
	switch {
	case !s.routine:
	case afterEnd && slices.Contains([]string{"IF", "LOOP", "WHILE", "REPEAT"}, upper): // Their starts are not counted.
		s.openBlocks++
	case upper == "BEGIN", upper == "CASE" && !afterEnd:
		s.openBlocks++
	case strings.TrimRight(upper, "$") == "END":
		s.openBlocks--
		s.last = "END"
	}
}

// beginsAnew reports whether a word begins a statement after one that has ended without a semicolon, as happens
// around the client's DELIMITER.
func (s *scanned) beginsAnew(word string) bool {
	afterCommand := len(s.head) > 0 && strings.EqualFold(s.head[0], "DELIMITER")
	afterBody := s.routine && s.openBlocks <= 0 && len(s.head) > 1
	return (afterCommand || afterBody) && strings.EqualFold(word, "CREATE")
}

func isTableWord(word string) bool { return strings.EqualFold(word, "TABLE") }

// table gives the name of the table that the statement defines, if it does.
func (s *scanned) table() (tableName, bool) {
	words := s.head
	skip := func(text string) bool {
		n := 1 + strings.Count(text, " ")
		if len(words) <= n || !strings.EqualFold(strings.Join(words[:n], " "), text) {
			return false
		}
		words = words[n:]
		return true
	}
	if !skip("CREATE TABLE") && !skip("CREATE OR REPLACE TABLE") && (!s.keyed || !skip("ALTER TABLE")) {
		return tableName{}, false
	}
	skip("IF NOT EXISTS")
	if len(words) > 2 && words[1] == "." {
		return tableName{database: unquoted(words[0]), name: unquoted(words[2])}, true
	}
	return tableName{name: unquoted(words[0])}, true
}

func unquoted(name string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(name, "`"), "`"), "``", "`")
}

var spatial = regexp.MustCompile(`^(GEOMETRY|GEOM(ETRY)?COLLECTION|(MULTI)?(POINT|LINESTRING|POLYGON))$`)

// mariaDBTypes are read as text.
var mariaDBTypes = []string{"UUID", "INET4", "INET6"}

// simplified rewrites what MySQL and MariaDB have and the parser lacks, none of which matters to Flink.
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
	done, depth := 0, 0
	afterColumns := false
	for i, at := range places {
		named := i - 1 // Where the word that this is the value of would be.
		if word(named) == "=" {
			named--
		}
		own := text[at[0]:at[1]]
		switch w := word(i); {
		case afterColumns && w != "COMMENT" && word(named) != "COMMENT": // Of the table's options, only that is kept.
			own = ""
		case w == "(":
			depth++
		case w == ")":
			depth--
			afterColumns = depth == 0 && word(0) == "CREATE"
		case w == "OR" && i == 1, w == "REPLACE" && i == 2:
			own = ""
		case w == "PERSISTENT" && word(i-1) == ")":
			own = "STORED"
		case slices.Contains(mariaDBTypes, w) && opens(i-1) && word(i+1) != "(" && depth == 1:
			own = "text"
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
