package jar

import "strings"

// maxNesting bounds the depth of types and annotations.
const maxNesting = 32

// javaType is a primitive ("I"), an array ("[" with one argument), a class
// ("java/util/List" with its type arguments), or else has no name.
type javaType struct {
	name string
	args []javaType
}

// typeReader consumes a descriptor or a generic signature. What it does not
// understand, such as a type variable, becomes a type without a name.
type typeReader struct{ rest string }

func (r *typeReader) accept(prefix string) (ok bool) {
	r.rest, ok = strings.CutPrefix(r.rest, prefix)
	return ok
}

// until consumes and returns the text before the first of the given bytes.
func (r *typeReader) until(stops string) (text string) {
	at := strings.IndexAny(r.rest, stops)
	if at < 0 {
		at = len(r.rest)
	}
	text, r.rest = r.rest[:at], r.rest[at:]
	return text
}

func (r *typeReader) read(depth int) (t javaType) {
	if r.rest == "" || depth > maxNesting {
		r.rest = ""
		return t
	}
	first := r.rest[:1]
	r.rest = r.rest[1:]
	switch first {
	case "[":
		return javaType{name: first, args: []javaType{r.read(depth + 1)}}
	case "L":
		t.name = r.until("<;")
		if r.accept("<") {
			t.args = r.readList(">", depth+1)
		}
		fallthrough
	case "T":
		r.until(";")
		r.accept(";")
	case "+", "-":
		r.read(depth + 1)
	default:
		t.name = first
	}
	return t
}

func (r *typeReader) readList(end string, depth int) (list []javaType) {
	for r.rest != "" && !r.accept(end) {
		list = append(list, r.read(depth))
	}
	return list
}

// methodTypes fails for a method that has type parameters.
func methodTypes(signature string) (parameters []javaType, result javaType, ok bool) {
	r := typeReader{signature}
	if !r.accept("(") {
		return nil, result, false
	}
	parameters = r.readList(")", 0)
	return parameters, r.read(0), true
}

// sqlTypes are the types that Flink derives from a class with no hint.
var sqlTypes = map[string]string{
	"Z": "BOOLEAN NOT NULL", "java/lang/Boolean": "BOOLEAN",
	"B": "TINYINT NOT NULL", "java/lang/Byte": "TINYINT",
	"S": "SMALLINT NOT NULL", "java/lang/Short": "SMALLINT",
	"I": "INT NOT NULL", "java/lang/Integer": "INT",
	"J": "BIGINT NOT NULL", "java/lang/Long": "BIGINT",
	"F": "FLOAT NOT NULL", "java/lang/Float": "FLOAT",
	"D": "DOUBLE NOT NULL", "java/lang/Double": "DOUBLE",
	"java/lang/String":        "STRING",
	"java/sql/Date":           "DATE",
	"java/time/LocalDate":     "DATE",
	"java/sql/Time":           "TIME(0)",
	"java/sql/Timestamp":      "TIMESTAMP(9)",
	"java/time/LocalDateTime": "TIMESTAMP(9)",
	"java/time/Instant":       "TIMESTAMP_LTZ(9)",
}

// sql returns the type that Flink derives from t, or "" if it is not sure.
func (t javaType) sql() string {
	args := make([]string, len(t.args))
	for i, arg := range t.args {
		args[i] = arg.sql()
		if args[i] == "" {
			return ""
		}
	}
	switch {
	case t.name == "[" && len(args) == 1 && t.args[0].name == "B":
		return "BYTES"
	case (t.name == "[" || t.name == "java/util/List") && len(args) == 1:
		return "ARRAY<" + args[0] + ">"
	case t.name == "java/util/Map" && len(args) == 2:
		return "MAP<" + args[0] + ", " + args[1] + ">"
	}
	return sqlTypes[t.name]
}
