// Package check holds the rules for values that several use cases accept.
package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice/control/access"
	"sluice/internal/base/fault"
	"sluice/internal/mask"
	"sluice/internal/sql/settings"
	"sluice/sqlgateway/api"
)

const maxName = 200

// Name checks the name of something that is addressed by its id, such as a job.
func Name(what, name string) error {
	if utf8.RuneCountInString(name) > maxName || strings.ContainsFunc(name, unicode.IsControl) {
		return fault.Invalid.New("a %s's name has at most %d characters, and no control characters", what, maxName)
	}
	return nil
}

// Config checks the Flink configuration of a request.
func Config(values map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if strings.Contains(values[key], mask.ReferenceStart) {
			return fault.Invalid.New("config: %s cannot name a secret; only a connector's option can", key)
		}
		setting := settings.Lookup(key)
		if setting == nil {
			continue
		}
		if err := setting.Check(values[key]); err != nil {
			return fault.Invalid.New("config: %s cannot be %q: %v", key, values[key], err)
		}
	}
	return nil
}

// Unmasked refuses settings that are about to be stored while they still hold the mask of a secret.
func Unmasked(values map[string]string) error {
	if err := mask.Refuse("setting", values); err != nil {
		return fault.Invalid.New("%v", err)
	}
	return nil
}

// CodeSettings refuses the settings that can run code on a cluster, unless the caller holds the jars right.
func CodeSettings(caller api.Caller, values map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if settings.MayRunCode(key, values[key]) && caller.Require(access.Jars) != nil {
			return NeedsJarsRight(fmt.Sprintf("the setting %q", key))
		}
	}
	return nil
}

// NeedsJarsRight is the refusal of something that can run code.
func NeedsJarsRight(what string) error {
	return fault.Forbidden.New("%s can run code on a cluster, which needs the jars right in this workspace", what)
}
