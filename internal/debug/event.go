// Package debug carries the results of debug runs to their clients. A session
// numbers its events, makes the run wait for a slow client, keeps a bounded
// replay for one that reconnects, and ends at its limits. It does not know
// which engine produces the rows.
package debug
