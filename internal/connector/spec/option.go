package spec

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Options are a table's WITH clause.
type Options = map[string]string

// Option declares one key. In Key, "#" stands for a column and a final "*" for any suffix.
type Option struct {
	Key  string
	Doc  string
	Type string
	// Values are the choices of an enumeration.
	Values     []string
	Default    string
	Required   bool
	Secret     bool
	Deprecated bool
	// Roles are the uses on which the option has an effect; none means all.
	Roles Role
	// FlinkOnly options make a table unusable on the embedded engine.
	FlinkOnly bool
	// NoEffect options tune Flink, and change no row on the embedded engine, which ignores them.
	NoEffect bool
	// Address options name hosts, which must be among those that the server allows.
	Address bool
	// LocalPath options name a file or a folder, which must lie in the folders that the server allows.
	LocalPath bool

	validate func(string) error
}

// IsSet reports whether a table gives the option.
func (o Option) IsSet(options Options) bool {
	_, set := options[o.Key]
	return set
}

// Validate says what the option's value must be, if a table gives it another.
func (o Option) Validate(options Options) error {
	if !o.IsSet(options) {
		return nil
	}
	return o.validate(options[o.Key])
}

func (o Option) untyped() Option { return o }

// AppliesTo reports whether the option has an effect on a use.
func (o Option) AppliesTo(role Role) bool { return o.Roles == 0 || o.Roles&role != 0 }

func (o Option) isWildcard() bool { return strings.HasSuffix(o.Key, "*") }

func (o Option) matches(key string) bool {
	if prefix, wildcard := strings.CutSuffix(o.Key, "*"); wildcard {
		return strings.HasPrefix(key, prefix)
	}
	if before, after, perColumn := strings.Cut(o.Key, "#"); perColumn {
		return strings.HasPrefix(key, before) && strings.HasSuffix(key, after)
	}
	return o.Key == key
}

// Declare makes one list of options of any types.
func Declare(options ...interface{ untyped() Option }) []Option {
	list := make([]Option, len(options))
	for i, o := range options {
		list[i] = o.untyped()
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
	return underPrefix(options, strings.TrimSuffix(o.Key, "*"))
}

// underPrefix gives the options whose keys start with prefix, by the rest of their keys.
func underPrefix(options Options, prefix string) Options {
	found := Options{}
	for key, value := range options {
		if rest, ok := strings.CutPrefix(key, prefix); ok {
			found[rest] = value
		}
	}
	return found
}

// WithoutPrefixes gives a copy of options that lacks the keys which start with any of the prefixes.
func WithoutPrefixes(options Options, prefixes ...string) Options {
	options = maps.Clone(options)
	for _, prefix := range prefixes {
		maps.DeleteFunc(options, func(key, _ string) bool { return strings.HasPrefix(key, prefix) })
	}
	return options
}

// Trait sets a field of an Option as it is declared. Each is named after its field.
type Trait func(*Option)

func Required(o *Option)   { o.Required = true }
func Secret(o *Option)     { o.Secret = true }
func Deprecated(o *Option) { o.Deprecated = true }
func FlinkOnly(o *Option)  { o.FlinkOnly = true }
func NoEffect(o *Option)   { o.NoEffect = true }
func Address(o *Option)    { o.Address = true }
func LocalPath(o *Option)  { o.LocalPath = true }

// Default gives the value of an option that is not set, as a user would write it.
func Default(value string) Trait { return func(o *Option) { o.Default = value } }

// Only limits an option's effect to some roles.
func Only(roles Role) Trait { return func(o *Option) { o.Roles = roles } }

// Offering lists values for completion, without refusing others.
func Offering(values ...string) Trait { return func(o *Option) { o.Values = values } }

// Custom makes the constructor for options of a type. An error of parse completes the sentence "option 'x' must be".
func Custom[T any](typeName string, parse func(string) (T, error)) func(key, doc string, traits ...Trait) Typed[T] {
	validate := func(raw string) error {
		_, err := parse(raw)
		return err
	}
	return func(key, doc string, traits ...Trait) Typed[T] {
		o := Option{Key: key, Doc: doc, Type: typeName, validate: validate}
		for _, apply := range traits {
			apply(&o)
		}
		return Typed[T]{Option: o, parse: parse}
	}
}

func verbatim(raw string) (string, error) { return raw, nil }

const formatType = "format"

// The constructors of options. Each takes a key, a sentence for the reference, and traits.
var (
	Text      = Custom("string", verbatim)
	Boolean   = Custom("boolean", parseBoolean)
	Integer   = Custom("int", integerParser(32))
	Long      = Custom("long", integerParser(64))
	Float     = Custom("float", parseFloat)
	Duration  = Custom("duration", parseDuration)
	Size      = Custom("size", parseSize)
	List      = Custom("list", parseList)
	Character = Custom("character", parseCharacter)
	// FormatChoice selects a format, whose options the table may then have as well.
	FormatChoice = Custom(formatType, verbatim)
)

// Enum reads as the declared spelling of its value, which may be written in any letter case.
func Enum(key, doc string, values []string, traits ...Trait) Typed[string] {
	return choice(strings.EqualFold, key, doc, values, traits)
}

// ExactEnum is an Enum that Flink compares with regard to letter case.
func ExactEnum(key, doc string, values []string, traits ...Trait) Typed[string] {
	return choice(func(a, b string) bool { return a == b }, key, doc, values, traits)
}

func choice(same func(a, b string) bool, key, doc string, values []string, traits []Trait) Typed[string] {
	parse := func(raw string) (string, error) {
		for _, value := range values {
			if same(raw, value) {
				return value, nil
			}
		}
		return "", fmt.Errorf("one of %s", QuoteAll(values))
	}
	return Custom("enum", parse)(key, doc, append(traits, Offering(values...))...)
}

// WholeMatch compiles a regular expression that, as in Java's matches, must cover the whole text.
func WholeMatch(pattern string) (*regexp.Regexp, error) {
	return regexp.Compile(`^(?:` + pattern + `)$`)
}

// QuoteAll lists words for a message: 'a', 'b'.
func QuoteAll(words []string) string { return "'" + strings.Join(words, "', '") + "'" }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
