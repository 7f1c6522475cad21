package format

import (
	"bytes"
	"testing"
)

func TestPlainRunStopsWhereThePortableScanDoes(t *testing.T) {
	for length := range 70 {
		for stop := range length + 1 {
			for _, c := range []byte{'"', '\\', 0x80, 0xff, 0, '#'} {
				s := append(bytes.Repeat([]byte("a"), length), '"')[:length] // What lies past the end must not be seen.
				want := length
				if stop < length {
					s[stop] = c
					if c != 0 && c != '#' {
						want = stop
					}
				}
				for from := range stop + 1 {
					if got, portable := plainRun(s, from), plainWords(s, from); got != want || portable != want {
						t.Fatalf("%q from %d: %d and %d, want %d", s, from, got, portable, want)
					}
					const fence = "........................................................................"
					buffer := []byte(fence)
					room := (from*7 + stop) % len(fence)
					text, end := appendPlainRun(buffer[:0:room], s, from)
					if end != want || !bytes.Equal(text, s[from:want]) || string(buffer[room:]) != fence[room:] {
						t.Fatalf("%q from %d into room for %d: %q up to %d, leaving %q", s, from, room, text, end, buffer)
					}
				}
			}
		}
	}
}
