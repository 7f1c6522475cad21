package access

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"

	"sluice/internal/base/fault"
)

const (
	minPassword = 12
	maxPassword = 256
)

// A hash is in the PHC format, so that a later release can tell it from one with other costs.
const (
	argonKiB    = 19 << 10
	argonPasses = 2
	saltBytes   = 16
	keyBytes    = 32
)

var hashPrefix = fmt.Sprintf("$argon2id$v=%d$m=%d,t=%d,p=1$", argon2.Version, argonKiB, argonPasses)

// hashing bounds the memory and the cores that a burst of logins can take.
var hashing = make(chan struct{}, 2)

func hashWith(password string, salt []byte) string {
	hashing <- struct{}{}
	defer func() { <-hashing }()
	key := argon2.IDKey([]byte(password), salt, argonPasses, argonKiB, 1, keyBytes)
	return hashPrefix + base64.RawStdEncoding.EncodeToString(salt) + "$" + base64.RawStdEncoding.EncodeToString(key)
}

// HashPassword gives what is stored of a new password.
func HashPassword(password string) (string, error) {
	if n := utf8.RuneCountInString(password); n < minPassword || n > maxPassword {
		return "", fault.Invalid.New("a password has from %d to %d characters", minPassword, maxPassword)
	}
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // It never fails.
	return hashWith(password, salt), nil
}

// IsPassword reports whether a password matches a hash. An empty hash matches nothing but takes just as long, so
// the response time does not reveal which users exist.
func IsPassword(password, hash string) bool {
	encoded, _, _ := strings.Cut(strings.TrimPrefix(hash, hashPrefix), "$")
	salt, _ := base64.RawStdEncoding.DecodeString(encoded) // A damaged hash matches nothing.
	return subtle.ConstantTimeCompare([]byte(hashWith(password, salt)), []byte(hash)) == 1
}

// TokenPrefix lets a secret scanner recognise a leaked token.
const TokenPrefix = "sluice_"

// NewToken returns a secret of 256 random bits.
func NewToken() string { return TokenPrefix + strings.ToLower(rand.Text()+rand.Text()) }

// HashToken gives what is stored of a token. It is too random to need a slow hash.
func HashToken(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
