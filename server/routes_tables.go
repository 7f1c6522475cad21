package server

import (
	"net/http"
	"slices"

	"sluice/sqlgateway"
)

// tableRoutes are those of the catalog.
func tableRoutes(g *sqlgateway.Server) []route {
	const database = "catalogs/{catalog}/databases/{database}"
	return slices.Concat(
		section("Tables",
			endpoint("POST tables", "saveTable", g.Tables.Save).answering(http.StatusCreated).
				doc("Add a table to the catalog"),
			endpoint("GET tables", "listSavedTables", g.Tables.List).
				doc("List or search the tables of all databases"),
			endpoint("GET tables/{id}", "getSavedTable", g.Tables.Get).
				doc("Read a table, with its secrets masked"),
			endpoint("PUT tables/{id}", "editTable", g.Tables.Edit).
				doc("Replace a table's definition"),
			action("DELETE tables/{id}", "deleteTable", g.Tables.Delete).
				doc("Drop a table; jobs that have it keep it"),
			endpoint("GET tables/{id}/jobs", "listTableJobs", g.Jobs.ListUsingTable).
				doc("List the jobs that use a table"),
			endpoint("POST imports", "importTables", g.Tables.Import).
				doc("Define tables from a database's DDL, a live database or a topic's messages"),
			endpoint("POST connections/test", "testConnection", g.Tables.TestConnection).
				doc("Say whether a table can be reached"),
		),
		section("Catalog",
			endpoint("GET catalogs", "listCatalogs", g.Tables.ListCatalogs).
				doc("List catalogs"),
			endpoint("GET catalogs/{catalog}/databases", "listDatabases", g.Tables.ListDatabases).
				doc("List a catalog's databases"),
			endpoint("GET "+database+"/tables", "listTables", g.Tables.ListTables).
				doc("List a database's tables and views"),
			endpoint("GET "+database+"/tables/{table}", "getTable", g.Tables.Definition).
				doc("Read a table or a view, with its secrets masked"),
			endpoint("GET "+database+"/functions", "listFunctions", g.Tables.ListFunctions).
				doc("List a database's functions"),
		),
	)
}
