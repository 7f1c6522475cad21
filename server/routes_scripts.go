package server

import (
	"net/http"
	"reflect"
	"slices"

	"sluice/control/access"
	"sluice/executor/debug"
	"sluice/sqlgateway"
)

// scriptRoutes are those for writing and debugging SQL.
func scriptRoutes(g *sqlgateway.Server) []route {
	home := g.Debugging.SessionHome
	return slices.Concat(
		section("SQL",
			endpoint("POST validate", "validate", g.Scripts.Validate).reading().
				doc("Check a script; the answer is 200 whether it is valid or not"),
			endpoint("POST execute", "execute", g.Scripts.Execute).
				doc("Apply a script's DDL to the catalog, all of it or none"),
			endpoint("POST explain", "explain", g.Scripts.Explain).reading().
				doc("Show a script's dataflows"),
			endpoint("POST lineage", "lineage", g.Scripts.Lineage).reading().
				doc("Trace each result column to its sources"),
			endpoint("POST complete", "complete", g.Scripts.Complete).reading().
				doc("List what may be typed at a cursor"),
			endpoint("POST format", "format", g.Scripts.Format).reading().
				doc("Lay a script out"),
		),
		section("Debug",
			endpoint("POST debug", "debug", g.Debugging.Start).answering(http.StatusCreated).
				doc("Run a script with its sinks replaced"),
			custom("GET debug/{id}/stream", "streamDebug", (*call).stream).
				answering(http.StatusSwitchingProtocols).atHome("id", home).needing(access.Developer).
				yielding(reflect.TypeFor[debug.Event]()).
				doc("Receive a session's events over a WebSocket"),
			action("DELETE debug/{id}", "stopDebug", g.Debugging.Stop).atHome("id", home).
				doc("Stop a session's run"),
			action("POST debug/{id}/pause", "pauseDebug", g.Debugging.Pause).atHome("id", home).
				doc("Hold a session's rows back, and with them its run"),
			action("POST debug/{id}/resume", "resumeDebug", g.Debugging.Resume).atHome("id", home).
				doc("End a pause"),
			endpoint("POST tests", "recordTest", g.Recorder.Record).
				doc("Debug a script, and write its inputs and results down as a SQL test"),
			endpoint("POST samples", "takeSample", g.Samples.Take).answering(http.StatusCreated).
				doc("Save a part of a topic or a table"),
			endpoint("GET samples", "listSamples", g.Samples.List).
				doc("List samples, the newest first"),
			endpoint("GET samples/{id}", "getSample", g.Samples.Get).
				doc("Read a sample with its rows"),
			action("DELETE samples/{id}", "deleteSample", g.Samples.Delete).
				doc("Delete a sample"),
			endpoint("POST twins", "makeTwin", g.Debugging.MakeTwin).
				doc("Create a table's twin if it is missing, and add to it"),
			action("POST debug/{id}/rows", "postDebugRows", g.Debugging.PostRows).atHome("id", home).reading().needing(access.Public).
				doc("Take rows from the session's job on Flink"),
		),
		section("Studio",
			endpoint("POST hover", "hover", g.Scripts.Hover).reading().
				doc("Describe the word at a place in a script"),
			endpoint("POST outline", "outline", g.Scripts.Outline).reading().
				doc("List a script's statements, and the tables that it reads"),
			endpoint("POST scripts", "createScript", g.Library.Create).answering(http.StatusCreated).
				doc("Save a new script"),
			endpoint("GET scripts", "listScripts", g.Library.List).
				doc("List saved scripts by path"),
			endpoint("GET scripts/{id}", "getScript", g.Library.Get).
				doc("Read a version of a script"),
			endpoint("PUT scripts/{id}", "editScript", g.Library.Edit).
				doc("Save a script's next version, unless another has been saved meanwhile"),
			endpoint("PATCH scripts/{id}", "moveScript", g.Library.Move).
				doc("Rename a script, or move it to another folder"),
			action("DELETE scripts/{id}", "deleteScript", g.Library.Delete).
				doc("Delete a script with its history"),
			endpoint("GET scripts/{id}/versions", "listScriptVersions", g.Library.Versions).
				doc("List a script's versions, the newest first"),
		),
	)
}
