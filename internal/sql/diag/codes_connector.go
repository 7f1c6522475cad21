package diag

// Codes for a table's connector, formats and options.
const (
	UnknownConnector   Code = "unknown_connector"
	AmbiguousConnector Code = "ambiguous_connector"
	UnknownFormat      Code = "unknown_format"
	UnknownOption      Code = "unknown_option"
	MissingOption      Code = "missing_option"
	InvalidOptionValue Code = "invalid_option_value"
	ConflictingOptions Code = "conflicting_options"
	// IgnoredOption marks a key that Flink accepts and does not read.
	IgnoredOption Code = "ignored_option"
	// EmbeddedOnly marks an option that Flink does not have.
	EmbeddedOnly Code = "embedded_only"
	// LegacyOptions marks descriptor keys such as 'connector.type', which are translated.
	LegacyOptions Code = "legacy_options"
	// ConnectorMisuse marks a table read, looked up or written in a way its connector cannot serve.
	ConnectorMisuse Code = "connector_misuse"
	// ConnectorSchema marks columns or keys that a connector or format cannot carry.
	ConnectorSchema Code = "connector_schema"
	InvalidMetadata Code = "invalid_metadata"
	MissingSecret   Code = "missing_secret"
	// MisplacedSecret marks a named secret where it would not be resolved.
	MisplacedSecret Code = "misplaced_secret"
	HostNotAllowed  Code = "host_not_allowed"
)
