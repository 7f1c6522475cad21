package spec

import (
	"fmt"
	"regexp"
	"strings"
)

// Options are a table's WITH clause.
type Options = map[string]string

// Option declares one key. In Key, "#" stands for a column and a final "*" for any suffix.
type Option struct {
	Key  string `json:"key"`
	Doc  string `json:"doc"`
	Type string `json:"type"`
	// Values are the choices of an enumeration.
	Values     []string `json:"values,omitempty"`
	Default    string   `json:"default,omitempty"`
	Required   bool     `json:"required,omitempty"`
	Secret     bool     `json:"secret,omitempty"`
	Deprecated bool     `json:"deprecated,omitempty"`
	// Roles are the uses on which the option has an effect; none means all.
	Roles Role `json:"roles,omitempty"`
	// FlinkOnly options make a table unusable on the embedded engine.
	FlinkOnly bool `json:"flinkOnly,omitempty"`
	// NoEffect options tune Flink, and change no row on the embedded engine, which ignores them.
	NoEffect bool `json:"noEffect,omitempty"`

	valid func(string) error
}

func (o Option) declared() Option { return o }

func (o Option) appliesTo(role Role) bool { return o.Roles == 0 || o.Roles&role != 0 }

func (o Option) matches(key string) bool {
	if prefix, open := strings.CutSuffix(o.Key, "*"); open {
		return strings.HasPrefix(key, prefix)
	}
	return o.Key == key
}

func (o Option) isSet(options Options) bool {
	_, set := options[o.Key]
	return set
}

func declare(options ...interface{ declared() Option }) []Option {
	list := make([]Option, len(options))
	for i, o := range options {
		list[i] = o.declared()
	}
	return list
}

// Typed is an option whose value reads as a T.
type Typed[T any] struct {
	Option
	parse func(string) (T, error)
}

// Lookup returns the value, and whether the key is set. Discover has refused malformed values, so
// here they read as the default.
func (o Typed[T]) Lookup(options Options) (T, bool) {
	if raw, set := options[o.Key]; set {
		if value, err := o.parse(raw); err == nil {
			return value, true
		}
	}
	var value T
	if o.Default != "" {
		value, _ = o.parse(o.Default)
	}
	return value, false
}

// Get returns the value, or else the default.
func (o Typed[T]) Get(options Options) T {
	value, _ := o.Lookup(options)
	return value
}

// At fills in the key's "#".
func (o Typed[T]) At(path string) Typed[T] {
	o.Key = strings.Replace(o.Key, "#", path, 1)
	return o
}

// All returns the options that a wildcard key matches, without its prefix.
func (o Typed[T]) All(options Options) Options {
	return withoutPrefix(options, strings.TrimSuffix(o.Key, "*"))
}

func withoutPrefix(options Options, prefix string) Options {
	found := Options{}
	for key, value := range options {
		if rest, ok := strings.CutPrefix(key, prefix); ok {
			found[rest] = value
		}
	}
	return found
}

type trait func(*Option)

func required(o *Option)   { o.Required = true }
func secret(o *Option)     { o.Secret = true }
func deprecated(o *Option) { o.Deprecated = true }
func flinkOnly(o *Option)  { o.FlinkOnly = true }
func noEffect(o *Option)   { o.NoEffect = true }

func byDefault(value string) trait { return func(o *Option) { o.Default = value } }
func only(roles Role) trait        { return func(o *Option) { o.Roles = roles } }
func offering(values ...string) trait {
	return func(o *Option) { o.Values = values }
}

func typed[T any](name string, parse func(string) (T, error)) func(key, doc string, traits ...trait) Typed[T] {
	return func(key, doc string, traits ...trait) Typed[T] {
		o := Option{Key: key, Doc: doc, Type: name, valid: func(raw string) error {
			_, err := parse(raw)
			return err
		}}
		for _, apply := range traits {
			apply(&o)
		}
		return Typed[T]{o, parse}
	}
}

func verbatim(raw string) (string, error) { return raw, nil }

const formatType = "format"

var (
	text         = typed("string", verbatim)
	formatChoice = typed(formatType, verbatim)
	boolean      = typed("boolean", parseBoolean)
	integer      = typed("int", integerParser(32))
	long         = typed("long", integerParser(64))
	float        = typed("float", parseFloat)
	duration     = typed("duration", parseDuration)
	size         = typed("size", parseSize)
	list         = typed("list", parseList)
	character    = typed("character", parseCharacter)
)

// enum reads as the declared spelling of its value, which may be written in any letter case.
func enum(key, doc string, values []string, traits ...trait) Typed[string] {
	return choice(strings.EqualFold, key, doc, values, traits)
}

// exactEnum is an enum that Flink compares with regard to letter case.
func exactEnum(key, doc string, values []string, traits ...trait) Typed[string] {
	return choice(func(a, b string) bool { return a == b }, key, doc, values, traits)
}

func choice(same func(a, b string) bool, key, doc string, values []string, traits []trait) Typed[string] {
	parse := func(raw string) (string, error) {
		for _, value := range values {
			if same(raw, value) {
				return value, nil
			}
		}
		return "", fmt.Errorf("one of %s", quoteAll(values))
	}
	return typed("enum", parse)(key, doc, append(traits, offering(values...))...)
}

// WholeMatch compiles a regular expression that, as in Java's matches, must cover the whole text.
func WholeMatch(pattern string) (*regexp.Regexp, error) {
	return regexp.Compile(`^(?:` + pattern + `)$`)
}

func quoteAll(words []string) string { return "'" + strings.Join(words, "', '") + "'" }
