package spec

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Masked stands in for a secret wherever options are shown.
const Masked = "******"

// secretName matches the names of secrets in options and URLs that nothing here declares.
const secretName = `pass(?:word|wd|phrase)|pwd|secret|token|credential|jaas|authorization|user[-._]?info|` +
	`(?:api|access|private|account|service|keystore|license)[-._]?key`

var (
	secretKey = regexp.MustCompile(`(?i)` + secretName)
	// embeddedSecrets each capture a secret inside a longer value.
	embeddedSecrets = []*regexp.Regexp{
		regexp.MustCompile(`://[^/:@?\s]*:([^/?\s]+)@`),
		regexp.MustCompile(`://[\w.%-]+:(\d*[A-Za-z+_][^@?\s]*)@`), // One with a slash, where no port can be meant.
		regexp.MustCompile(`(?i)^jdbc:oracle:\w+:[^/@]+/([^@]+)@`),
		regexp.MustCompile(`(?i)(?:` + secretName + `)\w*\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|\{([^}]*)\}|([^&;\s]+))`),
	}
)

func isSecretKey(key string) bool {
	if secret, declared := Secrecy(key); declared {
		return secret
	}
	return !isColumnKey(key) && secretKey.MatchString(key)
}

// isColumnKey knows the keys of datagen, which hold column names. A column may well be called password.
func isColumnKey(key string) bool { return strings.HasPrefix(key, "fields.") }

// isWholeSecret reports whether all of a value is to be hidden. It is not where named secrets stand for
// all that is secret in it.
func isWholeSecret(key, value string) bool {
	if value == "" || !isSecretKey(key) || IsReference(value) {
		return false
	}
	return !isJAAS(key) || References(value) == nil || embeddedRanges(value) != nil
}

// embeddedRanges finds the secrets in a URL or a login string, in order and without overlap.
func embeddedRanges(value string) [][2]int {
	if !strings.ContainsAny(value, "=@") { // Every pattern has one, and they are slow to fail.
		return nil
	}
	var ranges [][2]int
	for _, pattern := range embeddedSecrets {
		for _, m := range pattern.FindAllStringSubmatchIndex(value, -1) {
			for i := 2; i < len(m); i += 2 {
				if m[i] < m[i+1] && !IsReference(value[m[i]:m[i+1]]) {
					ranges = append(ranges, [2]int{m[i], m[i+1]})
				}
			}
		}
	}
	slices.SortFunc(ranges, func(a, b [2]int) int { return a[0] - b[0] })
	var merged [][2]int
	for _, r := range ranges {
		if n := len(merged); n > 0 && r[0] <= merged[n-1][1] {
			merged[n-1][1] = max(merged[n-1][1], r[1])
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

// MaskValue hides a value that is a secret, or the secrets inside it.
func MaskValue(key, value string) string {
	if isWholeSecret(key, value) {
		return Masked
	}
	for _, r := range slices.Backward(embeddedRanges(value)) {
		value = value[:r[0]] + Masked + value[r[1]:]
	}
	return value
}

// meaning is the name by which a key's secrecy is judged: the legacy key
// connector.properties.N.value is named by its neighbour.
func meaning(options Options, key string) string {
	if stem, ok := strings.CutSuffix(key, ".value"); ok && options[stem+".key"] != "" {
		return options[stem+".key"]
	}
	return key
}

// Mask returns the options with their secrets hidden.
func Mask(options Options) Options {
	masked := make(Options, len(options))
	for key, value := range options {
		masked[key] = MaskValue(meaning(options, key), value)
	}
	return masked
}

// Unmask returns the options with the secret that they had before, wherever a value is as Mask showed it.
func Unmask(options, before Options) Options {
	whole := maps.Clone(options)
	shown := Mask(before)
	for key, value := range options {
		if had, known := before[key]; known && value == shown[key] {
			whole[key] = had
		}
	}
	return whole
}

// Secrets lists the texts that Mask hides, longest first, for scrubbing them from errors and logs.
func Secrets(options Options) []string {
	var secrets []string
	for key, value := range options {
		if isWholeSecret(meaning(options, key), value) {
			secrets = append(secrets, value)
		}
		for _, r := range embeddedRanges(value) {
			secrets = append(secrets, value[r[0]:r[1]])
			if decoded, err := url.QueryUnescape(value[r[0]:r[1]]); err == nil {
				secrets = append(secrets, decoded)
			}
		}
	}
	slices.Sort(secrets)
	secrets = slices.Compact(secrets)
	slices.SortStableFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return secrets
}

// Scrub hides every secret in text, also where it is escaped for a URL or JAAS, or quoted as a SQL literal.
func Scrub(text string, secrets []string) string {
	var spellings []string
	for _, secret := range secrets {
		for _, escaped := range []string{secret, quoteURL(secret), quoteJAAS(secret)} {
			if secret != "" {
				spellings = append(spellings, escaped, strings.ReplaceAll(escaped, "'", "''"))
			}
		}
	}
	// The longest goes first, so that a secret that holds another is hidden whole.
	slices.SortFunc(spellings, func(a, b string) int { return len(b) - len(a) })
	pairs := make([]string, 0, 2*len(spellings))
	for _, spelling := range spellings {
		pairs = append(pairs, spelling, Masked)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
