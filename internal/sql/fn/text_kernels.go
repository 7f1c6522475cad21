package fn

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// runeOffset is where s's first n characters end.
func runeOffset(s string, n int) int {
	for i := range s {
		n--
		if n < 0 {
			return i
		}
	}
	return len(s)
}

// utf16Length counts as Java's String.length does.
func utf16Length(s string) (n int) {
	for _, c := range s {
		n += utf16.RuneLen(c)
	}
	return n
}

func concat(r *row) {
	buf := r.out.BeginBytes()
	start := len(buf)
	for k := range r.in {
		buf = append(buf, r.text(k)...)
		if !r.fits(1, len(buf)-start) {
			return
		}
	}
	r.out.EndBytes(buf)
}

func concatSeparated(r *row) {
	if r.null(0) {
		return
	}
	buf := r.out.BeginBytes()
	separator := ""
	start := len(buf)
	for k := 1; k < len(r.in) && r.fits(1, len(buf)-start); k++ {
		if !r.null(k) {
			buf = append(append(buf, separator...), r.text(k)...)
			separator = r.text(0)
		}
	}
	r.out.EndBytes(buf)
}

func initCap(s string) string {
	out := []byte(s)
	inWord := false
	for i, c := range out {
		letter := c|0x20 >= 'a' && c|0x20 <= 'z'
		if letter && inWord {
			out[i] |= 0x20
		} else if letter {
			out[i] &^= 0x20
		}
		inWord = letter || c-'0' < 10
	}
	return string(out)
}

func substring(r *row) {
	s := r.text(0)
	start := r.int(1)
	length := r.intOr(2, math.MaxInt32)
	if length < 0 || max(start, length) > math.MaxInt32 {
		return
	}
	if start < 0 {
		start += int64(utf8.RuneCountInString(s)) + 1
		if start < 1 {
			length = 0
		}
	}
	s = s[runeOffset(s, int(start-1)):]
	r.setText(s[:runeOffset(s, int(length))])
}

func overlay(r *row) {
	s := utf16.Encode([]rune(r.text(0)))
	other := r.text(1)
	start := r.int(2)
	length := r.intOr(3, int64(utf16Length(other)))
	if start <= 0 || start > int64(len(s)) {
		r.setArg(0)
		return
	}
	result := string(utf16.Decode(s[:start-1])) + other
	if length > 0 && length <= int64(len(s))-start {
		result += string(utf16.Decode(s[start-1+length:]))
	}
	r.setText(result)
}

// indexFrom finds part at or after character from, and counts from 1.
func indexFrom(s, part string, from int) int {
	skipped := runeOffset(s, from-1)
	at := strings.Index(s[skipped:], part)
	if at < 0 {
		return 0
	}
	return utf8.RuneCountInString(s[:skipped+at]) + 1
}

func locate(r *row) {
	if r.text(0) == "" {
		r.setInt(1)
	} else {
		r.setCount(indexFrom(r.text(1), r.text(0), int(r.intOr(2, 1))))
	}
}

func instr(r *row) {
	s := r.text(0)
	part := r.text(1)
	start := int(r.intOr(2, 1))
	occurrence := r.intOr(3, 1)
	if occurrence <= 0 {
		r.fail("the occurrence must be positive, and is %d", occurrence)
		return
	}
	backward := start < 0
	if backward {
		s = reverse(s)
		part = reverse(part)
		start = -start
	}
	at := min(start, 1)
	for ; occurrence > 0 && at > 0 && part != ""; occurrence-- {
		at = indexFrom(s, part, start)
		start = at + 1
	}
	if backward && at > 0 {
		at = utf8.RuneCountInString(s) + 2 - at - utf8.RuneCountInString(part)
	}
	r.setCount(at)
}

func reverse(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

func translate(r *row) {
	if r.null(0) || r.null(1) {
		r.setArg(0)
		return
	}
	from := []rune(r.text(1))
	var to []rune
	if !r.null(2) {
		to = []rune(r.text(2))
	}
	r.setText(strings.Map(func(c rune) rune {
		switch at := slices.Index(from, c); {
		case at < 0:
			return c
		case at < len(to):
			return to[at]
		}
		return -1
	}, r.text(0)))
}

// pad counts UTF-16 units, as Flink does here.
func pad(r *row) {
	length := int(r.int(1))
	s := utf16.Encode([]rune(r.text(0)))
	padding := utf16.Encode([]rune(r.text(2)))
	if length < 0 || len(padding) == 0 || !r.fits(int64(length), 2) {
		return
	}
	s = s[:min(len(s), length)]
	fill := slices.Repeat(padding, (length-len(s))/len(padding)+1)[:length-len(s)]
	if r.Name == "LPAD" {
		s, fill = fill, s
	}
	units := slices.Concat(s, fill)
	r.setText(strings.Map(func(c rune) rune {
		if c == utf8.RuneError {
			return '?' // Java's encoder writes half of a pair so.
		}
		return c
	}, string(utf16.Decode(units))))
}

func splitIndex(r *row) {
	s := r.text(0)
	index := r.int(2)
	var separator string
	if r.Args[1].Type.IsText() {
		separator = r.text(1)
	} else if code := r.int(1); code >= 1 && code <= 255 {
		separator = string(rune(code))
	} else {
		return
	}
	for found := s != ""; found && index >= 0; index-- {
		var piece string
		if separator != "" {
			piece, s, found = strings.Cut(s, separator)
		} else if at := strings.IndexFunc(s, unicode.IsSpace); at >= 0 {
			_, size := utf8.DecodeRuneInString(s[at:])
			piece, s = s[:at], s[at+size:]
		} else {
			piece, found = s, false
		}
		if index == 0 {
			r.setText(piece)
		}
	}
}

func appendReplaced(dst []byte, s, part, other string) []byte {
	if part == "" {
		return append(dst, strings.ReplaceAll(s, part, other)...)
	}
	for at := strings.Index(s, part); at >= 0; at = strings.Index(s, part) {
		dst = append(append(dst, s[:at]...), other...)
		s = s[at+len(part):]
	}
	return append(dst, s...)
}
