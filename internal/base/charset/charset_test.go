package charset

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestBytesBecomeText(t *testing.T) {
	long := strings.Repeat("día 😀\n", 2000)
	tests := []struct {
		name, data, want string
		err              error
	}{
		{name: "empty"},
		{name: "one byte", data: "a", want: "a"},
		{name: "longer than the decoder's buffer", data: long, want: long},
		{name: "only a mark", data: "\ufeff"},
		{name: "UTF-8 with a mark", data: "\ufeffé\ufeff", want: "é\ufeff"},
		{name: "UTF-16, little endian", data: "\xff\xfea\x00\xe9\x00", want: "aé"},
		{name: "UTF-16, big endian", data: "\xfe\xff\x00a\x00\xe9", want: "aé"},
		{name: "Latin-1", data: "caf\xe9 noir", want: "caf", err: ErrInvalid},
		{name: "Latin-1 after a mark", data: "\ufeffa\xe9b", want: "a", err: ErrInvalid},
		{name: "a late bad byte", data: long + "\xff", want: long, err: ErrInvalid},
		{name: "cut within a character", data: "a\xc3", want: "a", err: ErrInvalid},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text, err := Decode([]byte(test.data))
			if text != test.want || !errors.Is(err, test.err) {
				t.Errorf("Decode gives %.40q, %v; want %.40q, %v", text, err, test.want, test.err)
			}

			read, err := io.ReadAll(NewReader(iotest.OneByteReader(strings.NewReader(test.data))))
			if string(read) != test.want || !errors.Is(err, test.err) {
				t.Errorf("NewReader gives %.40q, %v; want %.40q, %v", read, err, test.want, test.err)
			}
		})
	}
}

func TestMarkLength(t *testing.T) {
	for head, want := range map[string]int{"": 0, "a,b": 0, "\xe9\xe9": 0, "\ufeff": 3, "\ufeffa,b": 3} {
		if length, err := MarkLength([]byte(head)); length != want || err != nil {
			t.Errorf("%q gives %d, %v; want %d", head, length, err, want)
		}
	}
	for _, head := range []string{"\xff\xfe", "\xff\xfea\x00", "\xfe\xff\x00a"} {
		if _, err := MarkLength([]byte(head)); err == nil {
			t.Errorf("%q is in UTF-16, and is accepted", head)
		}
	}
}
