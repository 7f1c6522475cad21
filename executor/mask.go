package executor

import (
	"slices"
	"strings"
)

// Mask hides every secret in text that came from an engine, also where it is
// quoted as a SQL literal.
func Mask(text string, secrets []string) string {
	var spellings []string
	for _, secret := range secrets {
		if secret != "" {
			spellings = append(spellings, secret, strings.ReplaceAll(secret, "'", "''"))
		}
	}
	// The longest goes first, so that a secret that holds another is hidden whole.
	slices.SortFunc(spellings, func(a, b string) int { return len(b) - len(a) })
	pairs := make([]string, 0, 2*len(spellings))
	for _, spelling := range spellings {
		pairs = append(pairs, spelling, "******")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// Mask hides the secrets in every text of d.
func (d *Details) Mask(secrets []string) {
	for i := range d.Graph {
		v := &d.Graph[i]
		v.Name, v.Description = Mask(v.Name, secrets), Mask(v.Description, secrets)
	}
	for i := range d.Checkpoints {
		d.Checkpoints[i].Failure = Mask(d.Checkpoints[i].Failure, secrets)
	}
	for i := range d.Exceptions {
		e := &d.Exceptions[i]
		e.Task, e.Message, e.Trace = Mask(e.Task, secrets), Mask(e.Message, secrets), Mask(e.Trace, secrets)
	}
}
