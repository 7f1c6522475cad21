package settings

import "sluice/internal/sql/diag"

// ChangedWithinJob is the error for a statement that joins a job although the key was set in between.
func ChangedWithinJob(key string, at diag.Span) diag.Diagnostic {
	const message = "this statement runs in one job with an earlier one, and '%s' has changed in between"
	return diag.Errorf(diag.Unsupported, at, message, key).
		WithHint("a job has one value of it: move the SET above both, or make two scripts")
}
