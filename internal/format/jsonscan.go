package format

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// maxJSONDepth is Jackson's limit on nesting.
const maxJSONDepth = 1000

// failed is the position that a scan returns once it has set its error.
const failed = -1

// jsonScanner checks JSON as Flink's parser does, which lets control characters
// stand in strings. Its methods take a position and return the one after what they read.
type jsonScanner struct {
	err error
	// unescaped holds the last string that had escapes.
	unescaped []byte
}

func (p *jsonScanner) fail(err error) int {
	p.err = err
	return failed
}

func (p *jsonScanner) expected(what string, s []byte, i int) int {
	if i >= len(s) {
		return p.fail(fmt.Errorf("malformed JSON: expected %s, but the record ends; each record must be on one line", what))
	}
	return p.fail(fmt.Errorf("malformed JSON at character %d: expected %s, but found %s",
		utf8.RuneCount(s[:i])+1, what, excerpt(s[i:])))
}

// peek returns the byte at i, or zero at the end.
func peek(s []byte, i int) byte {
	if uint(i) < uint(len(s)) {
		return s[i]
	}
	return 0
}

func skipSpace(s []byte, i int) int {
	const spaces uint64 = 1<<' ' | 1<<'\t' | 1<<'\n' | 1<<'\r'
	for uint(i) < uint(len(s)) && s[i] <= ' ' && 1<<s[i]&spaces != 0 {
		i++
	}
	return i
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// plainRun returns the position of the first quote, backslash or non-ASCII byte from i on.
func plainRun(s []byte, i int) int {
	i = plainBlocks(s, i)
	if peek(s, i) == '"' {
		return i
	}
	return plainWords(s, i)
}

// appendPlainRun is plainRun that also copies the run, in the same pass as far as dst has room.
func appendPlainRun(dst, s []byte, i int) (_ []byte, end int) {
	room := dst[len(dst):cap(dst)]
	copied := copyPlainBlocks(unsafe.SliceData(room), s[:min(len(s), i+len(room))], i)
	dst = dst[:len(dst)+copied-i]
	if peek(s, copied) == '"' {
		return dst, copied
	}
	end = plainRun(s, copied)
	return append(dst, s[copied:end]...), end
}

// plainWords is plainRun on any processor.
func plainWords(s []byte, i int) int {
	for ; i+8 <= len(s); i += 8 {
		w := binary.LittleEndian.Uint64(s[i:])
		// Subtracting one sets the high bit of a zero byte. A borrow spoils only later bytes.
		if stops := ((w ^ lowBits*'"' - lowBits) | (w ^ lowBits*'\\' - lowBits) | w) & highBits; stops != 0 {
			return i + bits.TrailingZeros64(stops)>>3
		}
	}
	for i < len(s) && s[i] != '"' && s[i] != '\\' && s[i] < utf8.RuneSelf {
		i++
	}
	return i
}

// text reads the string whose quote is at i. The result is valid until the next string.
func (p *jsonScanner) text(s []byte, i int) (text []byte, end int) {
	start := i + 1
	i = plainRun(s, start)
	if peek(s, i) == '"' {
		return s[start:i], i + 1
	}
	buf := p.unescaped[:0]
	copied := start
	for ; i < len(s); i = plainRun(s, i) {
		switch s[i] {
		case '"':
			if copied == start {
				return s[start:i], i + 1
			}
			p.unescaped = append(buf, s[copied:i]...)
			return p.unescaped, i + 1
		case '\\':
			r, size := unescape(s[i:])
			if size == 0 {
				return nil, p.expected(`an escape such as \n or \u00e9`, s, i)
			}
			buf = utf8.AppendRune(append(buf, s[copied:i]...), r)
			i += size
			copied = i
		default:
			for peek(s, i) >= utf8.RuneSelf {
				_, size := utf8.DecodeRune(s[i:])
				if size == 1 {
					return nil, p.fail(errEncoding)
				}
				i += size
			}
		}
	}
	return nil, p.expected("a closing quote", s, i)
}

var escapes = [256]rune{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape reads the escape that starts s, or returns the size 0.
func unescape(s []byte) (r rune, size int) {
	if r := escapes[peek(s, 1)]; r != 0 {
		return r, 2
	}
	r, ok := codeUnit(s)
	if !ok {
		return 0, 0
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	if low, ok := codeUnit(s[6:]); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
		return utf16.DecodeRune(r, low), 12
	}
	return '?', 6 // What Java encodes half a pair as.
}

func codeUnit(s []byte) (r rune, ok bool) {
	if len(s) < 6 || s[0] != '\\' || s[1] != 'u' {
		return 0, false
	}
	for _, c := range s[2:6] {
		switch {
		case isDigit(c):
			r = r<<4 | rune(c-'0')
		case c|0x20-'a' < 6:
			r = r<<4 | rune(c|0x20-'a'+10)
		default:
			return 0, false
		}
	}
	return r, true
}

func isDigit(c byte) bool { return c-'0' < 10 }

func skipDigits(s []byte, i int) int {
	for isDigit(peek(s, i)) {
		i++
	}
	return i
}

// number reads a number, and reports whether it has neither a fraction nor an exponent.
func (p *jsonScanner) number(s []byte, start int) (end int, whole bool) {
	i := start
	if peek(s, i) == '-' {
		i++
	}
	end = skipDigits(s, i)
	if end == i {
		return p.expected("a value", s, start), false
	}
	if s[i] == '0' && end > i+1 {
		return p.expected("a number without a leading zero", s, start), false
	}
	wholeEnd := end
	if peek(s, end) == '.' {
		i = end + 1
		end = skipDigits(s, end+1)
		if end == i {
			return p.expected("a digit", s, i), false
		}
	}
	if peek(s, end)|0x20 == 'e' {
		i = end + 1
		if peek(s, i) == '+' || peek(s, i) == '-' {
			i++
		}
		end = skipDigits(s, i)
		if end == i {
			return p.expected("a digit", s, i), false
		}
	}
	return end, end == wholeEnd
}

func (p *jsonScanner) word(word string, s []byte, i int) int {
	if end := i + len(word); end <= len(s) && string(s[i:end]) == word {
		return end
	}
	return p.expected("a value", s, i)
}

// key reads a member's name and its colon, and ends at the value.
func (p *jsonScanner) key(s []byte, i int) (name []byte, end int) {
	if peek(s, i) != '"' {
		return nil, p.expected("a name in double quotes", s, i)
	}
	name, i = p.text(s, i)
	if i == failed {
		return nil, failed
	}
	i = skipSpace(s, i)
	if peek(s, i) != ':' {
		return nil, p.expected("a colon", s, i)
	}
	return name, skipSpace(s, i+1)
}

// open steps into the object or array at i, and reports whether it has anything in it.
func open(s []byte, i int, closer byte) (next int, more bool) {
	i = skipSpace(s, i+1)
	if peek(s, i) == closer {
		return i + 1, false
	}
	return i, true
}

// after steps from the end of a member or an element, which may have failed, to the next.
func (p *jsonScanner) after(s []byte, i int, closer byte) (next int, more bool) {
	if i == failed {
		return failed, false
	}
	i = skipSpace(s, i)
	switch peek(s, i) {
	case ',':
		return skipSpace(s, i+1), true
	case closer:
		return i + 1, false
	}
	return p.expected("a comma or "+string(closer), s, i), false
}

var errTooDeep = errors.New("malformed JSON: it is nested more than 1000 deep")

// skip checks the value at i without keeping it.
func (p *jsonScanner) skip(s []byte, i, depth int) int {
	switch c := peek(s, i); c {
	case '"':
		if end := plainRun(s, i+1); peek(s, end) == '"' {
			return end + 1
		}
		_, i = p.text(s, i)
		return i
	case '{', '[':
		if depth >= maxJSONDepth {
			return p.fail(errTooDeep)
		}
		closer := c + 2 // In ASCII, each bracket's mate is two further on.
		more := false
		for i, more = open(s, i, closer); more; i, more = p.after(s, p.skip(s, i, depth+1), closer) {
			if c == '{' {
				_, i = p.key(s, i)
				if i == failed {
					break
				}
			}
		}
		return i
	case 't':
		return p.word("true", s, i)
	case 'f':
		return p.word("false", s, i)
	case 'n':
		return p.word("null", s, i)
	}
	i, _ = p.number(s, i)
	return i
}
