package sqlgateway

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sluice/catalog"
	"sluice/control/reconciler"
	"sluice/internal/base/fault"
	"sluice/internal/connector/spec"
	"sluice/planner"
)

// keepSecrets gives an object the typed passwords that it had before, wherever its options or its query's
// hints hold the mask. Either object may be nil.
func keepSecrets(o, before *catalog.Object) error {
	if o == nil {
		return nil
	}
	before = cmp.Or(before, &catalog.Object{})
	if o.View != nil {
		view := *o.View
		query, err := planner.UnmaskScript(view.Query, cmp.Or(before.View, &catalog.View{}).Query)
		if err != nil {
			return fault.Invalid.New("the query of %s, %v", o.ID, err)
		}
		view.Query = query
		o.View = &view
	}
	o.Options = spec.Unmask(o.Options, before.Options)
	return refuseMasks("option", o.Options)
}

// refuseMasks is for values that are about to be stored, once they have got back the secrets that they had.
func refuseMasks(what string, values map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if strings.Contains(values[key], spec.Masked) {
			return fault.Invalid.New("the %s '%s' holds the mask, and Sluice has no secret for it there; write the secret itself", what, key)
		}
	}
	return nil
}

// maskedVariables gives a program's variables as they are shown.
func maskedVariables(p *reconciler.Program) map[string]string {
	shown := spec.Mask(p.Variables)
	for name, value := range shown {
		shown[name] = p.Scrub(value)
		// Part of a secret is no less one.
		if value != "" && (planner.FillsSecret(p.SQL, name) || slices.ContainsFunc(p.Secrets, func(secret string) bool { return strings.Contains(secret, value) })) {
			shown[name] = spec.Masked
		}
	}
	return shown
}

// keepVariables gives each variable that is as it was shown the value that it has in a program.
func keepVariables(given map[string]string, p *reconciler.Program) map[string]string {
	kept := maps.Clone(given)
	for name, shown := range maskedVariables(p) {
		if value, ok := given[name]; ok && value == shown {
			kept[name] = p.Variables[name]
		}
	}
	return kept
}
