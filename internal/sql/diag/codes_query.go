package diag

// Codes for the meaning of a query.
const (
	AmbiguousColumn  Code = "ambiguous_column"
	RepeatedAlias    Code = "repeated_alias"
	ColumnCount      Code = "column_count"
	NotGrouped       Code = "not_grouped"
	MisplacedCall    Code = "misplaced_call"
	InvalidJoin      Code = "invalid_join"
	InvalidSubquery  Code = "invalid_subquery"
	InvalidWindow    Code = "invalid_window"
	InvalidOrder     Code = "invalid_order"
	InvalidPattern   Code = "invalid_pattern"
	InvalidQueryHint Code = "invalid_query_hint"
	// NotInFlink marks SQL that Flink parses and then refuses in every mode.
	NotInFlink Code = "not_in_flink"
)

// Codes for the rules of streams.
const (
	NotTimeAttribute    Code = "not_time_attribute"
	UpdatesNotAccepted  Code = "updates_not_accepted"
	InvalidTemporalJoin Code = "invalid_temporal_join"
	InvalidRank         Code = "invalid_rank"
	SeveralEventTimes   Code = "several_event_times"
	EndlessState        Code = "endless_state"
	SinkKeyMismatch     Code = "sink_key_mismatch"
)
