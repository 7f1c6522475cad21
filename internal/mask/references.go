package mask

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// ReferenceStart begins ${secret:NAME}, which stands for a named secret. Variables' names have no colon, so
// a reference passes through expansion and parsing as text.
const ReferenceStart = "${secret:"

const (
	referenceName = `[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}`
	referenceText = `\$\{secret:` + referenceName + `\}`
)

var (
	reference      = regexp.MustCompile(referenceText)
	wholeReference = regexp.MustCompile(`^` + referenceText + `$`)
	// These capture the places in a URL where a password is only that.
	userPassword      = regexp.MustCompile(`^[\w:+-]+://[\w.%-]*:(` + referenceText + `)@[^@]*$`)
	parameterPassword = regexp.MustCompile(`[?&](?:password|trustCertificateKeyStorePassword|clientCertificateKeyStorePassword)=([^&]*)`)
	// plainJAAS has no comment and no stray quote, so Kafka's client finds the fields that LoginField does.
	plainJAAS = regexp.MustCompile(`^\s*[\w.$]+\s+\w+(?:\s+\w+\s*=\s*(?:"(?:[^"\\\r\n]|\\["\\])*"|'[^'\\\r\n]*'|[\w.-]+))*\s*;\s*$`)
	// LoginField matches one field of a JAAS configuration: its name, and its value in one of three spellings.
	LoginField = regexp.MustCompile(`(\w+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s;]+))`)
)

// IsSecretName reports whether a script can refer to a secret of this name.
func IsSecretName(name string) bool { return IsReference(ReferenceStart + name + "}") }

// IsReference reports whether a text is one reference, and nothing else.
func IsReference(text string) bool { return wholeReference.MatchString(text) }

// ReplaceReferences puts a text in the place of every reference.
func ReplaceReferences(text, with string) string {
	return reference.ReplaceAllLiteralString(text, with)
}

// HasReferences reports whether any option names a secret, or tries to.
func HasReferences(options map[string]string) bool {
	for _, value := range options {
		if strings.Contains(value, ReferenceStart) {
			return true
		}
	}
	return false
}

// References lists the secrets that a text names.
func References(text string) (names []string) {
	if strings.Contains(text, ReferenceStart) {
		for _, found := range reference.FindAllString(text, -1) {
			names = append(names, nameIn(found))
		}
	}
	return names
}

func nameIn(reference string) string { return reference[len(ReferenceStart) : len(reference)-1] }

// loginPlaces gives the ranges of a value where a secret serves only to log in, and how it is escaped there.
// Anywhere else it could come back as data, as a name or a path, or in pieces in an error.
func loginPlaces(key, value string) (places [][]int, escape func(string) string) {
	switch {
	case NamesLogin(key) && (!IsJAAS(key) || IsReference(value)):
		return reference.FindAllStringIndex(value, -1), func(secret string) string { return secret }
	case NamesLogin(key) && plainJAAS.MatchString(value):
		for _, m := range LoginField.FindAllStringSubmatchIndex(value, -1) {
			if m[4] >= 0 && NamesLogin(value[m[2]:m[3]]) {
				places = append(places, m[4:6])
			}
		}
		return places, escapeJAAS
	case AddressKey.MatchString(key) && !IsColumnKey(key):
		if m := userPassword.FindStringSubmatchIndex(value); m != nil {
			places = append(places, m[2:4])
		}
		query := strings.IndexByte(value, '?')
		for _, m := range parameterPassword.FindAllStringSubmatchIndex(value, -1) {
			firstParameter := m[0] == query
			laterParameter := query >= 0 && m[0] > query && value[m[0]] == '&'
			if firstParameter || laterParameter {
				places = append(places, m[2:4])
			}
		}
	}
	return places, escapeURL
}

var escapeJAAS = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace

func escapeURL(secret string) string { return strings.ReplaceAll(url.QueryEscape(secret), "+", "%20") }

// The ways in which a reference can be wrong.
var (
	errMalformed = errors.New("a secret is written ${secret:NAME}, with a name of up to 100 letters, digits and _ . -")
	errMisplaced = errors.New(`a secret can only be a password, a token or a key: ` +
		`the value of such an option, the password in a URL, or password="..." in a JAAS configuration`)
	errNotJAAS = errors.New(`the secret is not a whole JAAS configuration; ` +
		`if it is a password, write password="${secret:NAME}" within one`)
)

// CheckReferences says why an option cannot hold the references that it does.
func CheckReferences(options map[string]string, key string) error {
	_, err := Resolve(EffectiveKey(options, key), options[key], nil)
	return err
}

// Resolve gives an option's value with each reference replaced by its secret. With nil for secrets it only checks.
func Resolve(key, value string, secrets map[string]string) (string, error) {
	if !strings.Contains(value, ReferenceStart) {
		return value, nil
	}
	found := reference.FindAllStringIndex(value, -1)
	if len(found) != strings.Count(value, ReferenceStart) {
		return "", errMalformed
	}
	places, escape := loginPlaces(key, value)
	resolved := value
	for _, at := range slices.Backward(found) {
		if !slices.ContainsFunc(places, func(place []int) bool { return slices.Equal(place, at) }) {
			return "", errMisplaced
		}
		resolved = resolved[:at[0]] + escape(secrets[nameIn(value[at[0]:at[1]])]) + resolved[at[1]:]
	}
	// Kafka's client would quote the words of anything else, one at a time.
	if secrets != nil && IsJAAS(key) && IsReference(value) && !looksLikeJAAS(resolved) {
		return "", errNotJAAS
	}
	return resolved, nil
}

func looksLikeJAAS(value string) bool {
	return LoginField.MatchString(value) && strings.HasSuffix(strings.TrimSpace(value), ";")
}
