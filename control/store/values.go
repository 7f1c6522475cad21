package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"github.com/google/uuid"
)

// NewID returns 32 hexadecimal digits. Later ids sort after earlier ones, which gives lists their order.
func NewID() string {
	id := uuid.Must(uuid.NewV7())
	return hex.EncodeToString(id[:])
}

// Digest returns a key of fixed length that stands for a JSON-serialisable value.
func Digest(value any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(value) // Callers pass plain data.
	return hex.EncodeToString(hash.Sum(nil))
}

// Time is an instant in Unix milliseconds, shown as RFC 3339. Zero means never.
type Time int64

// Now returns the present by this server's clock.
func Now() Time { return Time(time.Now().UnixMilli()) }

// Time converts t.
func (t Time) Time() time.Time { return time.UnixMilli(int64(t)) }

// Add gives a later time.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

func (t Time) String() string {
	return t.Time().UTC().Format("2006-01-02T15:04:05.000Z")
}

// MarshalText implements encoding.TextMarshaler.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Time) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.RFC3339, string(text))
	*t = Time(parsed.UnixMilli())
	return err
}
