package mask

import (
	"regexp"
	"strings"
)

// secretName matches the names of secrets in options and URLs that no connector declares.
const secretName = `pass(?:word|wd|phrase)|pwd|secret|token|credential|jaas|authorization|user[-._]?info|` +
	`(?:api|access|private|account|service|keystore|license)[-._]?key`

var (
	secretKey = regexp.MustCompile(`(?i)` + secretName)
	// loginKey is narrower than secretKey, which also takes a token's endpoint or a password's file.
	loginKey = regexp.MustCompile(`(?i)(?:` + secretName + `)(?:[-._]?key|s|\.config)?$`)
	// AddressKey matches the options that name hosts, in any connector.
	AddressKey = regexp.MustCompile(`(?i)(?:host(?:name)?|server|url|uri|endpoint|node|address(?:es)?|quorum|broker)s?$`)
)

// declared says, for each key that a connector declares, whether its value is a secret.
var declared = map[string]bool{}

// Declare overrides the guess that is made from a key's name. A key is a secret if any connector
// declares it as one. Call it only while the program is initialised.
func Declare(key string, secret bool) {
	declared[key] = declared[key] || secret
}

func isSecretKey(key string) bool {
	if secret, known := declared[key]; known {
		return secret
	}
	return !IsColumnKey(key) && secretKey.MatchString(key)
}

// IsColumnKey reports whether a key holds a column's name, which says nothing about its value: a column
// may well be called password.
func IsColumnKey(key string) bool { return strings.HasPrefix(key, "fields.") }

// IsJAAS reports whether an option's value is a JAAS configuration.
func IsJAAS(key string) bool { return strings.HasSuffix(key, "jaas.config") }

// NamesLogin reports whether an option or a variable of this name holds a password, a token or a key.
func NamesLogin(name string) bool { return isSecretKey(name) && loginKey.MatchString(name) }

// EffectiveKey is the name by which an option is judged. That is its key, except that the legacy
// connector.properties.N.value is named by the value of connector.properties.N.key.
func EffectiveKey(options map[string]string, key string) string {
	if stem, ok := strings.CutSuffix(key, ".value"); ok && options[stem+".key"] != "" {
		return options[stem+".key"]
	}
	return key
}
