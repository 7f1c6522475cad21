package sqlgateway

import (
	"fmt"
	"maps"
	"slices"

	"sluice/catalog"
	"sluice/control/access"
	"sluice/internal/base/fault"
	"sluice/internal/sql/settings"
	"sluice/planner"
)

// checkCode needs the jars right of a script that brings code to a cluster, or a function to the catalog.
// Without it a script still uses stored functions, and gets its connectors from the library.
func (w *Workspace) checkCode(p *planned, use purpose) error {
	if w.Require(access.Jars) == nil || !p.Valid() {
		return nil
	}
	if slices.ContainsFunc(p.Changes, func(c catalog.Change) bool { return c.New != nil && c.New.Function != nil }) {
		return lacksJars("storing a function")
	}
	switch {
	case p.cluster == nil || use.mode == planner.Validate && !use.deep:
		return nil
	case p.Code != nil:
		return lacksJars(fmt.Sprintf("line %d: %s", p.locator.Position(p.Code.Span.Start).Line, p.Code.What))
	case len(p.request.Jars) > 0:
		return lacksJars("naming jars")
	}
	return w.checkCodeSettings(p.request.Settings)
}

func (w *Workspace) checkCodeSettings(config map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(config)) {
		if settings.MayRunCode(key, config[key]) && w.Require(access.Jars) != nil {
			return lacksJars(fmt.Sprintf("the setting %q", key))
		}
	}
	return nil
}

func lacksJars(what string) error {
	return fault.Forbidden.New("%s can run code on a cluster, which needs the jars right in this workspace", what)
}
