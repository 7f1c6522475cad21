package planner

import (
	"sluice/internal/mask/scriptmask"
	"sluice/planner/flinksql"
)

// These have moved to packages scriptmask and flinksql.
var (
	MaskScript   = scriptmask.Mask
	BlankSecrets = scriptmask.Blank
	UnmaskScript = scriptmask.Unmask
	FillsSecret  = scriptmask.FillsSecret
	DDL          = flinksql.DDL
	ClearDDL     = flinksql.ClearDDL
	InOrder      = flinksql.InOrder
)
