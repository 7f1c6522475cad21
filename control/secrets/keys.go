package secrets

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sluice/internal/base/charset"
)

const keyBytes = 32

// Key encrypts with AES-256-GCM.
type Key struct {
	// ID is derived from the key, so servers agree on it.
	ID   string
	aead cipher.AEAD
}

func keyOf(material []byte) Key {
	block, _ := aes.NewCipher(material) // Its length is right.
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	digest := sha256.Sum256(append([]byte("sluice key id\x00"), material...))
	return Key{ID: hex.EncodeToString(digest[:6]), aead: aead}
}

// Seal encrypts. The result opens only under the same label, so it cannot be moved to another record.
func (k Key) Seal(label string, plain []byte) string {
	return base64.StdEncoding.EncodeToString(k.aead.Seal(nil, nil, plain, []byte(label)))
}

// Open decrypts.
func (k Key) Open(label, sealed string) ([]byte, error) {
	raw, err := base64.StdEncoding.DecodeString(sealed)
	if err != nil {
		return nil, err
	}
	return k.aead.Open(nil, nil, raw, []byte(label))
}

// Keys are those of a key file, the oldest first.
type Keys []Key

// Find gives a key by its id.
func (keys Keys) Find(id string) (Key, bool) {
	for _, k := range keys {
		if k.ID == id {
			return k, true
		}
	}
	return Key{}, false
}

// ReadKeys reads a file with one key a line, in base64; # starts a comment. A missing file has none.
func ReadKeys(path string) (keys Keys, err error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	text, err := charset.Decode(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}

	for n, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		if strings.TrimSpace(line) == "" {
			continue
		}
		material, err := base64.StdEncoding.DecodeString(strings.TrimSpace(line))
		if err != nil || len(material) != keyBytes {
			return nil, fmt.Errorf("%s, line %d: a key is %d bytes in base64", path, n+1, keyBytes)
		}
		keys = append(keys, keyOf(material))
	}
	return keys, nil
}

func newKey() (Key, string) {
	material := make([]byte, keyBytes)
	_, _ = rand.Read(material) // It never fails.
	key := keyOf(material)
	return key, base64.StdEncoding.EncodeToString(material) + " # " + key.ID + "\n"
}

// AddKey puts a new key at the end of a file, which it creates if need be.
func AddKey(path string) (Key, error) {
	if _, err := ReadKeys(path); err != nil { // It may be another file altogether.
		return Key{}, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return Key{}, err
	}
	key, line := newKey()
	if text, _ := os.ReadFile(path); len(text) > 0 && text[len(text)-1] != '\n' {
		line = "\n" + line
	}
	return key, writeAndClose(file, line)
}

// CreateKeys makes a file with one key, unless it exists. Of several servers that try at once, one succeeds.
func CreateKeys(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".keys-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, line := newKey()
	err = writeAndClose(file, line)
	if err == nil {
		err = os.Link(file.Name(), path)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

func writeAndClose(file *os.File, text string) error {
	_, err := file.WriteString(text)
	return errors.Join(err, file.Sync(), file.Close())
}
