package diag

// Codes for definitions.
const (
	AlreadyExists       Code = "already_exists"
	WrongObjectKind     Code = "wrong_object_kind"
	ObjectInUse         Code = "object_in_use"
	InvalidName         Code = "invalid_name"
	InvalidDefinition   Code = "invalid_definition"
	RepeatedColumn      Code = "repeated_column"
	InvalidPrimaryKey   Code = "invalid_primary_key"
	InvalidWatermark    Code = "invalid_watermark"
	InvalidPartition    Code = "invalid_partition"
	InvalidDistribution Code = "invalid_distribution"
	LikeConflict        Code = "like_conflict"
	InvalidAlter        Code = "invalid_alter"
	InvalidView         Code = "invalid_view"
	UnknownClass        Code = "unknown_class"
	JarClash            Code = "jar_clash"
	MissingJar          Code = "missing_jar"
	BadInput            Code = "bad_input"
	RefusedByFlink      Code = "refused_by_flink"
)

// Codes for using tables, and for scripts as a whole.
const (
	InvalidInsert    Code = "invalid_insert"
	InvalidTableHint Code = "invalid_table_hint"
	InvalidSetting   Code = "invalid_setting"
	UnknownSetting   Code = "unknown_setting"
	// WrongMode marks a statement that the runtime mode, or the kind of request, does not allow.
	WrongMode Code = "wrong_mode"

	ForwardReference Code = "forward_reference"
	ShadowsStored    Code = "shadows_stored"
	OneJob           Code = "one_job"
	ReadsOwnOutput   Code = "reads_own_output"
	SwappedColumns   Code = "swapped_columns"
	NoEffect         Code = "no_effect"
)
