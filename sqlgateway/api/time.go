package api

import (
	"fmt"
	"time"

	"sluice/control/store"
	"sluice/internal/base/units"
)

// Time is an instant in Unix milliseconds, shown as RFC 3339. Zero means never.
type Time int64

func (t Time) String() string { return store.Time(t).String() }

// MarshalText implements encoding.TextMarshaler.
func (t Time) MarshalText() ([]byte, error) { return store.Time(t).MarshalText() }

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Time) UnmarshalText(text []byte) error { return (*store.Time)(t).UnmarshalText(text) }

// Duration is a length of time, written as Go ("1m30s") or Flink ("90 s") writes one.
type Duration time.Duration

func (d Duration) String() string { return time.Duration(d).String() }

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil {
		parsed, err = units.ParseDuration(string(text))
	}
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a length of time such as \"30s\"", text)
	}
	*d = Duration(parsed)
	return nil
}
