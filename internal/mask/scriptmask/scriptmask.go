// Package scriptmask applies the rules of package mask to scripts, job files and their variables.
//
// It reads tokens and not trees, since a script that is shown need not be valid.
package scriptmask

import (
	"fmt"
	"slices"
	"strings"

	"sluice/catalog"
	"sluice/internal/mask"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/translate"
)

// Mask hides the secrets in the options, hints and settings of a script or a job file.
func Mask(text string) string {
	if format := translate.FormatOf(text); format != nil {
		return format.Mask(text)
	}
	return replaceSecrets(text, func(s secret) string { return ast.QuoteString(s.masked) })
}

// Blank is Mask for text whose lines and columns must not move.
func Blank(text string) string {
	if format := translate.FormatOf(text); format != nil {
		return format.Blank(text)
	}
	star := func(r rune) rune {
		if r == '\n' || r == '\r' || r == '\'' {
			return r
		}
		return '*'
	}
	return replaceSecrets(text, func(s secret) string { return strings.Map(star, text[s.Start:s.End]) })
}

// Unmask undoes Mask in an edited copy of before. A value that is left masked gets the secret that
// before had in the same place. In SQL, any other masked option is an error.
func Unmask(edited, before string) (string, error) {
	if !strings.Contains(edited, mask.Placeholder) {
		return edited, nil
	}
	if format := translate.FormatOf(edited); format != nil {
		return format.Unmask(edited, before), nil
	}
	return unmaskSQL(edited, before)
}

// UnmaskObject puts the secrets of before back into the options and the query of o, and refuses a
// mask that is left. Either object may be nil.
func UnmaskObject(o, before *catalog.Object) error {
	if o == nil {
		return nil
	}
	if before == nil {
		before = &catalog.Object{}
	}
	if o.View != nil {
		oldQuery := ""
		if before.View != nil {
			oldQuery = before.View.Query
		}
		query, err := Unmask(o.View.Query, oldQuery)
		if err != nil {
			return fmt.Errorf("the query of %s, %w", o.ID, err)
		}
		view := *o.View
		view.Query = query
		o.View = &view
	}
	o.Options = mask.UnmaskOptions(o.Options, before.Options)
	return mask.Refuse("option", o.Options)
}

// FillsSecret reports whether a script uses a variable as a secret, or as part of one.
func FillsSecret(text, variable string) bool {
	const marker = "SluiceMarksThisVariable"
	marked := strings.ReplaceAll(text, "${"+variable+"}", marker)
	return marked != text && strings.Count(Mask(marked), marker) < strings.Count(marked, marker)
}

// Variables gives a script's variables as they are shown. Secrets are those that planning the script
// found: a variable that is part of one is hidden whole. Hidden are others, which are only scrubbed.
func Variables(text string, variables map[string]string, secrets, hidden []string) map[string]string {
	shown := mask.Options(variables)
	for name, value := range shown {
		partOfSecret := slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(secret, value) })
		if value != "" && (partOfSecret || FillsSecret(text, name)) {
			shown[name] = mask.Placeholder
		} else {
			shown[name] = mask.Scrub(value, secrets, hidden)
		}
	}
	return shown
}

// UnmaskVariables undoes Variables, which gave shown for before, in an edited copy.
func UnmaskVariables(edited, shown, before map[string]string) map[string]string {
	return mask.Restore(edited, shown, before)
}
