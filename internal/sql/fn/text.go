package fn

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"sluice/internal/sql/types"
)

func init() {
	maybeText := nullable(types.String)
	register("Strings",
		Function{
			Name:     "||",
			Operator: true,
			Syntax:   "a || b",
			Doc:      "Joins two strings.",
			Examples: examples("'ab' || 'c'", "abc"),
			Type:     takes(joinedType, "text text", "bytes bytes"),
			Prepare:  perRow(concat),
		},
		Function{
			Name:     "CONCAT",
			Syntax:   "CONCAT(text, ...)",
			Doc:      "Joins strings; any NULL gives NULL.",
			Examples: examples("CONCAT('a', 'b', 'c')", "abc"),
			Type:     takes(gives(types.String), "text text*"),
			Prepare:  perRow(concat),
		},
		Function{
			Name:      "CONCAT_WS",
			Syntax:    "CONCAT_WS(separator, text, ...)",
			Doc:       "Joins the strings that are not NULL, with a separator.",
			SeesNulls: true,
			Examples:  examples("CONCAT_WS('-', 'a', CAST(NULL AS STRING), 'c')", "a-c"),
			Type:      takes(gives(types.String), "text text*"),
			Prepare:   perRow(concatSeparated),
		},
		Function{
			Name:     "CHAR_LENGTH",
			Aliases:  []string{"CHARACTER_LENGTH"},
			Syntax:   "CHAR_LENGTH(text)",
			Doc:      "Counts characters.",
			Examples: examples("CHAR_LENGTH('día')", "3"),
			Type:     takes(gives(types.Int), "text"),
			Prepare:  perRow(func(r *row) { r.setCount(utf8.RuneCountInString(r.text(0))) }),
		},
		Function{
			Name:     "UPPER",
			Syntax:   "UPPER(text)",
			Doc:      "Converts to upper case.",
			Examples: examples("UPPER('día')", "DÍA"),
			Type:     takes(likeFirst, "text"),
			Prepare:  changeCase('a', cases.Upper),
		},
		Function{
			Name:     "LOWER",
			Syntax:   "LOWER(text)",
			Doc:      "Converts to lower case.",
			Examples: examples("LOWER('ÀB')", "àb"),
			Type:     takes(likeFirst, "text"),
			Prepare:  changeCase('A', cases.Lower),
		},
		Function{
			Name:     "INITCAP",
			Syntax:   "INITCAP(text)",
			Doc:      "Capitalises each run of ASCII letters and digits.",
			Examples: examples("INITCAP('gate-KEEPER')", "Gate-Keeper"),
			Type:     takes(likeFirst, "text"),
			Prepare:  onText(initCap),
		},
		Function{
			Name:     "TRIM",
			Syntax:   "TRIM([BOTH | LEADING | TRAILING] [characters] FROM text)\nTRIM(text)",
			Doc:      "Removes characters, by default spaces, from the ends.",
			Examples: examples("TRIM(LEADING 'x' FROM 'xxaxx')", "axx"),
			Type:     takes(varyingArg(2), "keyword text text"),
			Prepare: func(c *Call) (Kernel, error) {
				trim := trimmers[c.Args[0].Symbol]
				return perRow(func(r *row) { r.setText(trim(r.text(2), r.text(1))) })(c)
			},
		},
		Function{
			Name:     "LTRIM",
			Syntax:   "LTRIM(text [, characters])",
			Doc:      "Removes characters, by default spaces, from the start.",
			Examples: examples("LTRIM('xxa', 'x')", "a"),
			Type:     takes(varyingArg(0), "text text?"),
			Prepare:  trimming(strings.TrimLeft),
		},
		Function{
			Name:     "RTRIM",
			Syntax:   "RTRIM(text [, characters])",
			Doc:      "Removes characters, by default spaces, from the end.",
			Examples: examples("RTRIM('axx', 'x')", "a"),
			Type:     takes(varyingArg(0), "text text?"),
			Prepare:  trimming(strings.TrimRight),
		},
		Function{
			Name:     "BTRIM",
			Syntax:   "BTRIM(text [, characters])",
			Doc:      "Removes characters, by default spaces, from both ends.",
			Examples: examples("BTRIM('xax', 'x')", "a"),
			Type:     takes(gives(types.String), "text text?"),
			Prepare:  trimming(strings.Trim),
		},
		Function{
			Name:    "SUBSTRING",
			Aliases: []string{"SUBSTR"},
			Syntax:  "SUBSTRING(text FROM start [FOR length])\nSUBSTRING(text, start [, length])",
			Doc:     "Takes characters from a position, which counts from 1, or from the end if negative.",
			Examples: examples(
				"SUBSTRING('sluice' FROM 2 FOR 3)", "lui",
				"SUBSTR('sluice', -3)", "ice",
			),
			Type:    takes(orNull(varyingArg(0)), "text int int?"),
			Prepare: perRow(substring),
		},
		Function{
			Name:     "LEFT",
			Syntax:   "LEFT(text, count)",
			Doc:      "Takes the first characters.",
			Examples: examples("LEFT('sluice', 2)", "sl"),
			Type:     takes(orNull(varyingArg(0)), "text int"),
			Prepare:  perRow(func(r *row) { r.setText(r.text(0)[:runeOffset(r.text(0), int(r.int(1)))]) }),
		},
		Function{
			Name:     "RIGHT",
			Syntax:   "RIGHT(text, count)",
			Doc:      "Takes the last characters.",
			Examples: examples("RIGHT('sluice', 3)", "ice"),
			Type:     takes(orNull(varyingArg(0)), "text int"),
			Prepare: perRow(func(r *row) {
				s := r.text(0)
				r.setText(s[runeOffset(s, utf8.RuneCountInString(s)-int(max(r.int(1), 0))):])
			}),
		},
		Function{
			Name:     "OVERLAY",
			Syntax:   "OVERLAY(text PLACING other FROM start [FOR length])",
			Doc:      "Replaces characters from a position.",
			Examples: examples("OVERLAY('abcdef' PLACING 'X' FROM 2 FOR 3)", "aXef"),
			Type:     takes(overlayType, "text text int int?"),
			Prepare:  perRow(overlay),
		},
		Function{
			Name:     "POSITION",
			Syntax:   "POSITION(part IN text [FROM start])",
			Doc:      "Finds a part, counting from 1; 0 if it is absent.",
			Examples: examples("POSITION('an' IN 'banana')", "2"),
			Type:     takes(gives(types.Int), "text text int?"),
			Prepare:  perRow(locate),
		},
		Function{
			Name:     "LOCATE",
			Syntax:   "LOCATE(part, text [, start])",
			Doc:      "Is POSITION.",
			Examples: examples("LOCATE('an', 'banana', 3)", "4"),
			Type:     takes(gives(types.Int), "text text int?"),
			Prepare:  perRow(locate),
		},
		Function{
			Name:     "INSTR",
			Syntax:   "INSTR(text, part [, start [, occurrence]])",
			Doc:      "Finds a part, counting from 1; a negative start searches backward.",
			Examples: examples("INSTR('banana', 'an', 1, 2)", "4"),
			Type:     takes(gives(types.Int), "text text int? int?"),
			Prepare:  perRow(instr),
		},
		Function{
			Name:     "STARTSWITH",
			Syntax:   "STARTSWITH(text, prefix)",
			Doc:      "Tests for a prefix.",
			Examples: examples("STARTSWITH('sluice', 'sl')", "TRUE"),
			Type:     takes(gives(types.Boolean), "text text", "bytes bytes"),
			Prepare:  perRow(func(r *row) { r.setBool(strings.HasPrefix(r.text(0), r.text(1))) }),
		},
		Function{
			Name:     "ENDSWITH",
			Syntax:   "ENDSWITH(text, suffix)",
			Doc:      "Tests for a suffix.",
			Examples: examples("ENDSWITH('sluice', 'sl')", "FALSE"),
			Type:     takes(gives(types.Boolean), "text text", "bytes bytes"),
			Prepare:  perRow(func(r *row) { r.setBool(strings.HasSuffix(r.text(0), r.text(1))) }),
		},
		Function{
			Name:     "REPLACE",
			Syntax:   "REPLACE(text, part, other)",
			Doc:      "Replaces every occurrence of a part.",
			Examples: examples("REPLACE('banana', 'an', 'o')", "booa"),
			Type:     takes(gives(types.String), "text text text"),
			Prepare: perRow(func(r *row) {
				if r.fits(int64(strings.Count(r.text(0), r.text(1))), len(r.text(2))) {
					r.out.EndBytes(appendReplaced(r.out.BeginBytes(), r.text(0), r.text(1), r.text(2)))
				}
			}),
		},
		Function{
			Name:      "TRANSLATE",
			Syntax:    "TRANSLATE(text, from, to)",
			Doc:       "Replaces each character of from by the one in its place in to, or by nothing.",
			SeesNulls: true,
			Examples:  examples("TRANSLATE('banana', 'an', 'o')", "booo"),
			Type:      takes(gives(types.String), "text text text"),
			Prepare:   perRow(translate),
		},
		Function{
			Name:     "REPEAT",
			Syntax:   "REPEAT(text, count)",
			Doc:      "Repeats a string.",
			Examples: examples("REPEAT('ab', 2)", "abab"),
			Type:     takes(gives(types.String), "text int"),
			Prepare: perRow(func(r *row) {
				if r.fits(r.int(1), len(r.text(0))) {
					r.setText(strings.Repeat(r.text(0), int(max(r.int(1), 0))))
				}
			}),
		},
		Function{
			Name:     "REVERSE",
			Syntax:   "REVERSE(text)",
			Doc:      "Reverses the characters.",
			Examples: examples("REVERSE('día')", "aíd"),
			Type:     takes(maybeText, "text"),
			Prepare:  onText(reverse),
		},
		Function{
			Name:     "LPAD",
			Syntax:   "LPAD(text, length, padding)",
			Doc:      "Pads at the start, or cuts, to a length.",
			Examples: examples("LPAD('7', 3, '0')", "007"),
			Type:     takes(gives(types.String), "text int text"),
			Prepare:  perRow(pad),
		},
		Function{
			Name:     "RPAD",
			Syntax:   "RPAD(text, length, padding)",
			Doc:      "Pads at the end, or cuts, to a length.",
			Examples: examples("RPAD('7', 3, '0')", "700"),
			Type:     takes(gives(types.String), "text int text"),
			Prepare:  perRow(pad),
		},
		Function{
			Name:     "SPLIT_INDEX",
			Syntax:   "SPLIT_INDEX(text, separator, index)",
			Doc:      "Splits a string and takes one piece, counting from 0. The separator may be a character's code.",
			Examples: examples("SPLIT_INDEX('a,b,c', ',', 1)", "b"),
			Type:     takes(maybeText, "text text int", "text int int"),
			Prepare:  perRow(splitIndex),
		},
		Function{
			Name:     "SPLIT",
			Syntax:   "SPLIT(text, separator)",
			Doc:      "Splits a string into an array.",
			Examples: examples("SPLIT('a,,c', ',')", "[a, , c]"),
			Type:     takes(gives(types.Array(types.String)), "text text"),
			Prepare: perRow(func(r *row) {
				if r.text(0) != "" {
					for piece := range strings.SplitSeq(r.text(0), r.text(1)) {
						r.out.Child(0).AppendString(piece)
					}
				}
				r.out.EndNested()
			}),
		},
		Function{
			Name:     "ASCII",
			Syntax:   "ASCII(text)",
			Doc:      "Gives the first byte, as Java's signed one; 0 for no text.",
			Examples: examples("ASCII('A')", "65"),
			Type:     takes(gives(types.Int), "text"),
			Prepare:  perRow(func(r *row) { r.setInt(int64(int8(cmp.Or(r.text(0), "\x00")[0]))) }),
		},
		Function{
			Name:     "CHR",
			Syntax:   "CHR(code)",
			Doc:      "Gives the character of a code, modulo 256.",
			Examples: examples("CHR(65)", "A"),
			Type:     takes(maybeText, "int"),
			Prepare: perRow(func(r *row) {
				if r.int(0) < 0 {
					r.setText("")
				} else {
					r.setText(string(rune(r.int(0) % 256)))
				}
			}),
		},
		Function{
			Name:      "ELT",
			Syntax:    "ELT(index, text, ...)",
			Doc:       "Takes one of the strings, counting from 1.",
			SeesNulls: true,
			Examples:  examples("ELT(2, 'a', 'b')", "b"),
			Type:      takes(orNull(eltType), "int text text*", "int bytes bytes*"),
			Prepare: perRow(func(r *row) {
				if k := r.int(0); !r.null(0) && k >= 1 && k < int64(len(r.in)) {
					r.setArg(int(k))
				}
			}),
		},
		textTest("IS_ALPHA", "Tests for letters only.", allLetters, "IS_ALPHA('abc')", "TRUE"),
		textTest("IS_DIGIT", "Tests for digits only.", allDigits, "IS_DIGIT('1.5')", "FALSE"),
		textTest("IS_DECIMAL", "Tests that a string reads as a number.", readsAsNumber, "IS_DECIMAL('1.5')", "TRUE"),
	)
}

var trimmers = map[string]func(s, characters string) string{
	"BOTH":     strings.Trim,
	"LEADING":  strings.TrimLeft,
	"TRAILING": strings.TrimRight,
}

func trimming(trim func(s, characters string) string) func(*Call) (Kernel, error) {
	return perRow(func(r *row) { r.setText(trim(r.text(0), r.textOr(1, " "))) })
}

func allLetters(s string) bool { return strings.TrimFunc(s, unicode.IsLetter) == "" }
func allDigits(s string) bool  { return strings.TrimFunc(s, unicode.IsDigit) == "" }

func readsAsNumber(s string) bool {
	_, ok := ParseFloat(s, 64)
	return ok
}

func textTest(name, doc string, holds func(string) bool, pairs ...string) Function {
	return Function{
		Name:      name,
		Syntax:    name + "(text)",
		Doc:       doc,
		Examples:  examples(pairs...),
		SeesNulls: true,
		Type:      takes(notNull(types.Boolean), "text", "number"),
		Prepare: perRow(func(r *row) {
			if t := r.Args[0].Type; t.IsText() || r.null(0) {
				r.setBool(!r.null(0) && r.text(0) != "" && holds(r.text(0)))
			} else {
				r.setBool(name != "IS_ALPHA" && (name == "IS_DECIMAL" || t.IsInteger()))
			}
		}),
	}
}

func joinedType(c *Call) (types.Type, error) {
	a, b := c.Args[0].Type, c.Args[1].Type
	t := varying(a, min(int(a.Precision)+int(b.Precision), types.MaxLength))
	if isFixed(a) && isFixed(b) {
		t.Kind = a.Kind
	}
	return gives(t)(c)
}

func varyingArg(k int) Rule {
	return func(c *Call) (types.Type, error) {
		return gives(varying(c.Args[k].Type, int(c.Args[k].Type.Precision)))(c)
	}
}

// changeCase flips the case of the 26 ASCII letters from first on, and leaves any other text to caser.
func changeCase(first byte, caser func(language.Tag, ...cases.Option) cases.Caser) func(*Call) (Kernel, error) {
	return func(c *Call) (Kernel, error) {
		full := caser(language.Und)
		return perRow(func(r *row) {
			buf := r.out.BeginBytes()
			for _, b := range r.in[0].BytesAt(r.i) {
				if b >= utf8.RuneSelf {
					r.setText(full.String(r.text(0)))
					return
				}
				if b-first < 26 {
					b ^= 0x20
				}
				buf = append(buf, b)
			}
			r.out.EndBytes(buf)
		})(c)
	}
}

func overlayType(c *Call) (types.Type, error) {
	t, err := joinedType(c)
	t.Kind = types.KindVarChar
	return t, err
}

func eltType(c *Call) (types.Type, error) { return c.unify(c.every(1, 1)...) }
