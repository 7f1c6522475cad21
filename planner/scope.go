package planner

import (
	"cmp"
	"strings"

	"sluice/catalog"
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
	var preamble strings.Builder
	current := s.home()
	use := func(database catalog.ID) {
		if database != current {
			current = database
			preamble.WriteString("USE " + backticked(database.Path(), ".") + ";\n")
		}
	}
	for _, o := range InOrder(used) {
		if o.View != nil {
			use(catalog.DatabaseID(o.View.Catalog, o.View.Database))
		}
		preamble.WriteString(createStatement(o, true, inClear) + ";\n")
	}
	use(s.database)
	s.result.Scope = &Scope{s.database, all}
	s.result.Preamble = strings.ReplaceAll(preamble.String(), "${", "$${") // Its variables have been expanded once.
}
