package plan

import "sluice/internal/sql/diag"

// Reach says where the options of a table or a catalog lead, and which named secrets go there.
type Reach struct {
	Span  diag.Span `json:"span"`
	Hosts []string  `json:"hosts,omitempty"`
	// Unclear is the key of an option whose hosts cannot be told.
	Unclear string   `json:"unclear,omitempty"`
	Secrets []string `json:"secrets,omitempty"`
	// Idle says that the table or catalog is only defined here, and not used.
	Idle bool `json:"idle,omitempty"`
}

// Slot is an option in a statement's text whose value names secrets.
type Slot struct {
	// Literal is the value's place in the text.
	Literal diag.Span `json:"literal"`
	Key     string    `json:"key"`
	Value   string    `json:"value"`
}

// Doubt is a place in a script past which Sluice cannot follow a secret.
type Doubt struct {
	Span diag.Span `json:"span"`
	Why  string    `json:"why"`
}
