// Package settings declares the configuration keys that SET accepts, each once. Validation,
// completion, the reference and typed reads all use that declaration.
package settings

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata"

	"sluice/internal/base/units"
)

// Values is the configuration in force: text by key, as it was set. It is never changed in place,
// so a statement can keep the one that it was planned under. Nil is the defaults.
type Values map[string]string

// With returns v with key set.
func (v Values) With(key, value string) Values {
	next := make(Values, len(v)+1)
	maps.Copy(next, v)
	next[key] = value
	return next
}

// Info describes a key.
type Info struct {
	Name    string
	Doc     string
	Type    string   // "boolean", "integer", "number", "duration", "size", "enum", "time zone" or "string".
	Default string   // Empty when there is none.
	Choices []string // The values of an enum or a boolean.
	// Honoured says that Sluice itself acts on the key. The others only reach Flink.
	Honoured bool

	check func(text string) error
}

// Check says what is wrong with text as the key's value.
func (i *Info) Check(text string) error { return i.check(text) }

// Key is a key that Sluice acts on.
type Key[T any] struct {
	*Info
	parse func(text string) (T, error)
}

// Get reads the key, or its default if it is unset or wrong. SET has reported a wrong value.
func (k Key[T]) Get(v Values) T {
	if text, ok := v[k.Name]; ok {
		if value, err := k.parse(text); err == nil {
			return value
		}
	}
	value, _ := k.parse(k.Default) // No default gives the zero value.
	return value
}

var registry = map[string]*Info{}

// Lookup returns the declaration of a key, or nil.
func Lookup(name string) *Info { return registry[name] }

// Names lists the declared keys in order.
func Names() []string { return slices.Sorted(maps.Keys(registry)) }

// valueType is how the text of a value is read.
type valueType[T any] struct {
	name    string
	choices []string
	parse   func(text string) (T, error)
}

func declare[T any](name string, t valueType[T], fallback, doc string) *Info {
	info := &Info{Name: name, Doc: doc, Type: t.name, Default: fallback, Choices: t.choices}
	info.check = func(text string) error {
		_, err := t.parse(text)
		return err
	}
	registry[name] = info
	return info
}

func honour[T any](name string, t valueType[T], fallback, doc string) Key[T] {
	info := declare(name, t, fallback, doc)
	info.Honoured = true
	return Key[T]{info, t.parse}
}

var (
	text     = valueType[string]{name: "string", parse: func(s string) (string, error) { return s, nil }}
	duration = valueType[time.Duration]{name: "duration", parse: units.ParseDuration}
	size     = valueType[int64]{name: "size", parse: units.ParseSize}
	zone     = valueType[string]{name: "time zone", parse: parseZone}

	integer = valueType[int]{name: "integer", parse: func(s string) (int, error) {
		n, err := strconv.Atoi(s)
		if err != nil {
			return 0, errors.New("expected a whole number")
		}
		return n, nil
	}}

	number = valueType[float64]{name: "number", parse: func(s string) (float64, error) {
		n, err := strconv.ParseFloat(s, 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return 0, errors.New("expected a number")
		}
		return n, nil
	}}

	boolean = valueType[bool]{name: "boolean", choices: []string{"true", "false"}, parse: func(s string) (bool, error) {
		s = strings.ToLower(s)
		if s != "true" && s != "false" {
			return false, errors.New("expected 'true' or 'false'")
		}
		return s == "true", nil
	}}
)

// enum reads one of choices in any letter case, and gives it as declared.
func enum(choices ...string) valueType[string] {
	return valueType[string]{name: "enum", choices: choices, parse: func(s string) (string, error) {
		for _, choice := range choices {
			if strings.EqualFold(s, choice) {
				return choice, nil
			}
		}
		return "", fmt.Errorf("expected one of '%s'", strings.Join(choices, "', '"))
	}}
}

var gmtOffset = regexp.MustCompile(`^GMT([+-])(?:(\d)|(0\d|1[0-8])(?::?([0-5]\d))?)$`)

// parseZone accepts what Flink does: a name of the tz database, or an offset after "GMT".
func parseZone(s string) (string, error) {
	if s == "default" {
		return "UTC", nil
	}
	if m := gmtOffset.FindStringSubmatch(s); m != nil {
		hours, _ := strconv.Atoi(m[2] + m[3])
		minutes, _ := strconv.Atoi(m[4])
		return fmt.Sprintf("GMT%s%02d:%02d", m[1], hours, minutes), nil
	}
	if _, err := time.LoadLocation(s); err != nil || slices.Contains([]string{"", "Local", "EST", "MST", "HST"}, s) {
		return "", errors.New("expected a zone such as 'UTC', 'Asia/Shanghai' or 'GMT+08:00'")
	}
	return s, nil
}
