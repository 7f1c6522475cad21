package main

import (
	"regexp"

	"sluice/internal/flinkcase"
)

// internalError matches Flink's failures in its own code, which say nothing of the query.
var internalError = regexp.MustCompile(`^(CompileException|AssertionError|NullPointerException|ClassCastException|\w*IndexOutOfBoundsException|CannotPlanException|MatchError|CodeGenException|IllegalArgumentException: Type mismatch|TableException: unexpected correlate variable)`)

// knownDifference names the fault of Flink's that explains a difference, or gives "". docs/differences.md lists them.
func knownDifference(_ query, sluice, flink flinkcase.Answer) string {
	if flink.Error != nil && sluice.Error == nil && internalError.MatchString(flink.Error.Message) {
		return "Flink fails within itself"
	}
	return ""
}
