// Package qualify turns the names in a script into catalog IDs, given the current database.
package qualify

import (
	"strings"

	"sluice/catalog"
	"sluice/internal/sql/syntax/ast"
)

// path fills a name up to size parts. If it has more, the extra ones join the first.
func path(current catalog.ID, name *ast.Name, size int) []string {
	parts := name.Strings()
	if extra := len(parts) - size; extra > 0 {
		first := strings.Join(parts[:extra+1], ".")
		return append([]string{first}, parts[extra+1:]...)
	}
	defaults := []string{current.Catalog, current.Database}
	return append(defaults[:size-len(parts)], parts...)
}

// Table identifies a table or a view.
func Table(current catalog.ID, name *ast.Name) catalog.ID {
	parts := path(current, name, 3)
	return catalog.TableID(parts[0], parts[1], parts[2])
}

// Function identifies a function of a database.
func Function(current catalog.ID, name *ast.Name) catalog.ID {
	parts := path(current, name, 3)
	return catalog.FunctionID(parts[0], parts[1], parts[2])
}

// SystemFunction identifies a temporary system function, which lies in no database.
func SystemFunction(name *ast.Name) catalog.ID {
	return catalog.FunctionID("", "", name.Last().Name)
}

// Database identifies a database.
func Database(current catalog.ID, name *ast.Name) catalog.ID {
	parts := path(current, name, 2)
	return catalog.DatabaseID(parts[0], parts[1])
}

// Object identifies an object of any kind.
func Object(current catalog.ID, kind ast.Object, name *ast.Name) catalog.ID {
	switch kind {
	case ast.CatalogObject:
		return catalog.CatalogID(name.String())
	case ast.DatabaseObject:
		return Database(current, name)
	case ast.FunctionObject:
		return Function(current, name)
	}
	return Table(current, name)
}

// Subject identifies the object that DDL is about, and says whether it is a temporary one.
func Subject(current catalog.ID, statement ast.Stmt) (id catalog.ID, temporary bool) {
	switch n := statement.(type) {
	case *ast.CreateCatalog:
		return catalog.CatalogID(n.Name.Name), false
	case *ast.CreateDatabase:
		return Database(current, n.Name), false
	case *ast.CreateTable:
		return Table(current, n.Name), n.Temporary
	case *ast.CreateView:
		return Table(current, n.Name), n.Temporary
	case *ast.CreateFunction:
		if n.System {
			return SystemFunction(n.Name), true
		}
		return Function(current, n.Name), n.Temporary
	case *ast.Drop:
		if n.System {
			return SystemFunction(n.Name), true
		}
		return Object(current, n.Object, n.Name), n.Temporary
	case *ast.Alter:
		return Object(current, n.Object, n.Name), n.Temporary
	}
	return catalog.ID{}, false
}
