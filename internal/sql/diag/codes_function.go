package diag

// Codes for literals, casts and calls of functions.
const (
	InvalidLiteral   Code = "invalid_literal"
	InvalidCast      Code = "invalid_cast"
	InvalidArguments Code = "invalid_arguments"
)
