package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-viper/mapstructure/v2"
	"github.com/knadh/koanf/parsers/yaml"
	"github.com/knadh/koanf/providers/confmap"
	"github.com/knadh/koanf/v2"

	"sluice/internal/base/suggest"
)

// Load layers the YAML file (if named), the SLUICE_ variables and the flags,
// which are given by key, over the defaults.
func Load(file string, flags map[string]any) (Config, error) {
	c := Default()
	known := settings("", reflect.ValueOf(&c).Elem())
	fromFile, err := readFile(file)
	if err != nil {
		return c, err
	}
	k := koanf.New(".")
	for _, layer := range []map[string]any{fromFile, environment(known), flags} {
		if err := k.Load(confmap.Provider(layer, "."), nil); err != nil {
			return c, err
		}
	}
	for _, key := range k.Keys() {
		if err := apply(known, key, k.Get(key)); err != nil {
			return c, err
		}
	}
	if err := c.resolve(); err != nil {
		return c, err
	}
	return c, c.check()
}

func readFile(file string) (map[string]any, error) {
	if file == "" {
		return nil, nil
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	values, err := yaml.Parser().Unmarshal(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return values, nil
}

func environment(known map[string]reflect.Value) map[string]any {
	values := map[string]any{}
	for key, field := range known {
		text := os.Getenv("SLUICE_" + strings.ToUpper(strings.ReplaceAll(key, ".", "_")))
		switch {
		case text == "":
		case key == "files":
			values[key] = filepath.SplitList(text)
		case field.Kind() == reflect.Slice:
			values[key] = strings.Split(text, ",")
		default:
			values[key] = text
		}
	}
	return values
}

// apply decodes one value into its field, so that an error can name its key.
func apply(known map[string]reflect.Value, key string, value any) error {
	if value == nil { // A section whose keys are all commented out.
		return nil
	}
	field, ok := known[key]
	if !ok {
		if near, ok := suggest.Closest(key, slices.Sorted(maps.Keys(known))); ok {
			return fmt.Errorf("unknown setting %q; did you mean %q?", key, near)
		}
		return fmt.Errorf("unknown setting %q", key)
	}
	if field.Type() == reflect.TypeFor[time.Duration]() {
		value = fmt.Sprint(value) // A bare number is refused, where it would mean nanoseconds.
	}
	decoder, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{
		Result:           field.Addr().Interface(),
		WeaklyTypedInput: true,
		DecodeHook: mapstructure.ComposeDecodeHookFunc(
			mapstructure.StringToTimeDurationHookFunc(), mapstructure.TextUnmarshallerHookFunc()),
	})
	if err != nil {
		return err
	}
	if err := decoder.Decode(value); err != nil {
		return fmt.Errorf("%s: %s", key, strings.TrimPrefix(err.Error(), "'' "))
	}
	return nil
}

// settings maps each dotted key under a section to its field.
func settings(prefix string, section reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for field, value := range section.Fields() {
		key := prefix + field.Tag.Get("koanf")
		if value.Kind() == reflect.Struct {
			maps.Copy(fields, settings(key+".", value))
		} else {
			fields[key] = value
		}
	}
	return fields
}
