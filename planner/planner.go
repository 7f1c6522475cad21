// Package planner gives a script its meaning: it applies the statements in order to an overlay on
// the stored catalog, and returns diagnostics, results and plans. It runs nothing and stores nothing.
package planner

import "errors"

// Plan plans a script. Whatever is wrong with the script is in the result's diagnostics; the error
// is a failure to read the stored catalog.
func Plan(Request) (*Result, error) { return nil, errors.ErrUnsupported }
