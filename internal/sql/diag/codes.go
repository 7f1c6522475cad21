package diag

// Codes that every stage may use.
const (
	// Unsupported marks valid Flink SQL that the embedded engine cannot run.
	Unsupported Code = "unsupported"
	// Unverified marks something whose rules Sluice does not model.
	Unverified Code = "unverified"
	// FlinkDiffers marks a place where Flink gives another verdict or result than the embedded engine.
	FlinkDiffers Code = "flink_differs"
	// LimitExceeded marks input past a stated limit of size or nesting.
	LimitExceeded Code = "limit_exceeded"

	// RunFailed marks the place at which a debug run or a job failed.
	RunFailed Code = "run_failed"

	UnknownCatalog  Code = "unknown_catalog"
	UnknownDatabase Code = "unknown_database"
	UnknownTable    Code = "unknown_table"
	UnknownColumn   Code = "unknown_column"
	UnknownFunction Code = "unknown_function"
	UnknownType     Code = "unknown_type"
	TypeMismatch    Code = "type_mismatch"
)

// Codes for text that cannot be read as SQL.
const (
	SyntaxError     Code = "syntax_error"
	ReservedWord    Code = "reserved_word"
	MissingVariable Code = "missing_variable"
)
