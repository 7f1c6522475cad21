package spec

import "maps"

// Location says where a table's data lies, so that two definitions of one topic, table or folder give the same text.
// It has no login, and is empty if the options name no such place.
func Location(options Options) string {
	if locate := declarationOf(options).Location; locate != nil {
		return locate(options)
	}
	return ""
}

// PlaceOf names a table's place in a message, such as "topic orders".
func PlaceOf(options Options) string {
	if name := declarationOf(options).Place; name != nil {
		return name(options)
	}
	return "the table"
}

// Increment declares an incremental read, in which each run of a saved job begins where the one before it ended.
type Increment struct {
	// ID names the read, so that one read's end is never another's start. It is stored. It is "" for a plain read.
	ID func(Options) string
	// Reached is the option that takes the end of the last run.
	Reached Option
}

// IncrementID names a table's incremental read, or gives "" if it has none.
func IncrementID(options Options) string {
	if increment := declarationOf(options).Increment; increment != nil {
		return increment.ID(options)
	}
	return ""
}

// ContinueFrom gives the options with which an incremental read begins where an earlier run ended.
func ContinueFrom(options Options, end string) Options {
	increment := declarationOf(options).Increment
	if increment == nil || options[increment.Reached.Key] == end {
		return options
	}
	options = maps.Clone(options)
	options[increment.Reached.Key] = end
	return options
}
