package planner

import (
	"cmp"

	"sluice/catalog"
	"sluice/planner/flinksql"
)

// Scope is what a client's session keeps between statements, beside its settings. It is never modified.
type Scope struct {
	// Database is the current one; zero for the default.
	Database  catalog.ID
	Temporary []*catalog.Object
}

func (s *session) enterScope() {
	if s.Scope == nil {
		return
	}
	s.database = cmp.Or(s.Scope.Database, s.database)
	for _, o := range s.Scope.Temporary {
		s.catalog.Put(o, true)
	}
}

// leaveScope gives the result its scope and its preamble.
func (s *session) leaveScope() {
	if s.Scope == nil {
		return
	}
	all, used := s.catalog.Temporaries()
	s.result.Scope = &Scope{Database: s.database, Temporary: all}
	s.result.Preamble = flinksql.Preamble(s.home(), s.database, used)
}
