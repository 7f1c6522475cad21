package spec

import "sluice/internal/mask"

// These have moved to package mask.
const (
	Masked         = mask.Placeholder
	ReferenceStart = mask.ReferenceStart
)

// These have moved to package mask.
var (
	MaskValue       = mask.Value
	Mask            = mask.Options
	Unmask          = mask.UnmaskOptions
	Secrets         = mask.Secrets
	Scrub           = mask.Scrub
	References      = mask.References
	IsReference     = mask.IsReference
	IsSecretName    = mask.IsSecretName
	NamesLogin      = mask.NamesLogin
	Resolve         = mask.Resolve
	CheckReferences = mask.CheckReferences
	LoginField      = mask.LoginField
)
