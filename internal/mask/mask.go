// Package mask decides what is a secret, and keeps it out of everything that Sluice shows.
//
// Masking replaces a secret in an option by Placeholder. Unmasking puts it back into an edited copy.
// Scrubbing removes known secrets from free text, such as an error. Package scriptmask applies the same
// rules to scripts.
package mask

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Placeholder is shown in place of a secret.
const Placeholder = "******"

// embeddedSecrets each capture a secret inside a longer value.
var embeddedSecrets = []*regexp.Regexp{
	regexp.MustCompile(`://[^/:@?\s]*:([^/?\s]+)@`),
	regexp.MustCompile(`://[\w.%-]+:(\d*[A-Za-z+_][^@?\s]*)@`), // One with a slash, where no port can be meant.
	regexp.MustCompile(`(?i)^jdbc:oracle:\w+:[^/@]+/([^@]+)@`),
	regexp.MustCompile(`(?i)(?:` + secretName + `)\w*\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|\{([^}]*)\}|([^&;\s]+))`),
}

// isWholeSecret reports whether all of a value is to be hidden. It is not where references stand for
// all that is secret in it.
func isWholeSecret(key, value string) bool {
	if value == "" || !isSecretKey(key) || IsReference(value) {
		return false
	}
	return !IsJAAS(key) || References(value) == nil || embeddedRanges(value) != nil
}

type byteRange struct{ start, end int }

// embeddedRanges finds the secrets in a URL or a login string, in order and without overlap.
func embeddedRanges(value string) []byteRange {
	if !strings.ContainsAny(value, "=@") { // Every pattern has one, and they are slow to fail.
		return nil
	}
	var ranges []byteRange
	for _, pattern := range embeddedSecrets {
		for _, match := range pattern.FindAllStringSubmatchIndex(value, -1) {
			for group := range slices.Chunk(match[2:], 2) {
				r := byteRange{start: group[0], end: group[1]}
				if r.start < r.end && !IsReference(value[r.start:r.end]) {
					ranges = append(ranges, r)
				}
			}
		}
	}
	slices.SortFunc(ranges, func(a, b byteRange) int { return a.start - b.start })

	var merged []byteRange
	for _, r := range ranges {
		if last := len(merged) - 1; last >= 0 && r.start <= merged[last].end {
			merged[last].end = max(merged[last].end, r.end)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

// Value hides a value that is a secret, or the secrets inside it.
func Value(key, value string) string {
	if isWholeSecret(key, value) {
		return Placeholder
	}
	for _, r := range slices.Backward(embeddedRanges(value)) {
		value = value[:r.start] + Placeholder + value[r.end:]
	}
	return value
}

// Options returns the options with their secrets hidden.
func Options(options map[string]string) map[string]string {
	masked := make(map[string]string, len(options))
	for key, value := range options {
		masked[key] = Value(EffectiveKey(options, key), value)
	}
	return masked
}

// UnmaskOptions undoes Options in an edited copy of before.
func UnmaskOptions(edited, before map[string]string) map[string]string {
	return Restore(edited, Options(before), before)
}

// Restore gives each value that is still as it was shown the value that it had before it was masked.
func Restore(edited, shown, before map[string]string) map[string]string {
	restored := maps.Clone(edited)
	for key, value := range edited {
		if original, known := before[key]; known && value == shown[key] {
			restored[key] = original
		}
	}
	return restored
}

// Refuse returns an error if a value still holds the placeholder after unmasking, and so must not be
// stored. The noun says what the values are, such as "option".
func Refuse(noun string, values map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if strings.Contains(values[key], Placeholder) {
			return fmt.Errorf("the %s '%s' holds the mask, and Sluice has no secret for it there; write the secret itself", noun, key)
		}
	}
	return nil
}

// Secrets lists the texts that Options hides, longest first, for Scrub.
func Secrets(options map[string]string) []string {
	var secrets []string
	for key, value := range options {
		if isWholeSecret(EffectiveKey(options, key), value) {
			secrets = append(secrets, value)
		}
		for _, r := range embeddedRanges(value) {
			secret := value[r.start:r.end]
			secrets = append(secrets, secret)
			if decoded, err := url.QueryUnescape(secret); err == nil {
				secrets = append(secrets, decoded)
			}
		}
	}
	slices.Sort(secrets)
	secrets = slices.Compact(secrets)
	slices.SortStableFunc(secrets, longestFirst)
	return secrets
}

func longestFirst(a, b string) int { return len(b) - len(a) }

// Scrub hides every secret of the lists in text, also where it is escaped for a URL, JAAS or SQL.
func Scrub(text string, secrets ...[]string) string {
	var spellings []string
	for _, secret := range slices.Concat(secrets...) {
		if secret == "" {
			continue
		}
		for _, escaped := range []string{secret, escapeURL(secret), escapeJAAS(secret)} {
			spellings = append(spellings, escaped, strings.ReplaceAll(escaped, "'", "''"))
		}
	}
	slices.SortFunc(spellings, longestFirst) // So that a secret that holds another is hidden whole.

	pairs := make([]string, 0, 2*len(spellings))
	for _, spelling := range spellings {
		pairs = append(pairs, spelling, Placeholder)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
