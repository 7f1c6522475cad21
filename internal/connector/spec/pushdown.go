package spec

// Pushdown says that Flink's connector hands a table's filters to the outside system. The embedded engine never does.
type Pushdown struct {
	// CollatedOperators are those with which that system may compare text otherwise than Flink does.
	CollatedOperators []string
	// Cure says how to turn it off.
	Cure string
}

// PushdownOf gives a table's, or nil.
func PushdownOf(options Options) *Pushdown {
	if find := declarationOf(options).Pushdown; find != nil {
		return find(options)
	}
	return nil
}
