package types

import "strings"

// Changelog is the set of change kinds that a stream may hold.
type Changelog uint8

const (
	Insert Changelog = 1 << iota
	UpdateBefore
	UpdateAfter
	Delete

	// Upserts leaves out UpdateBefore, since a key says which row an update replaces. A sink that takes Upserts
	// may still get an UpdateBefore that no UpdateAfter follows, which is a delete.
	Upserts    = Insert | UpdateAfter | Delete
	AllChanges = Upserts | UpdateBefore
)

// Has reports whether c holds any of kinds.
func (c Changelog) Has(kinds Changelog) bool { return c&kinds != 0 }

// InsertOnly reports whether rows are never updated or deleted.
func (c Changelog) InsertOnly() bool { return c&^Insert == 0 }

// String uses the notation of Flink's plans, such as "I,UB,UA".
func (c Changelog) String() string {
	var names []string
	for i, name := range [...]string{"I", "UB", "UA", "D"} {
		if c.Has(1 << i) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}
