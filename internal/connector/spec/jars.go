package spec

import (
	"fmt"
	"slices"

	"sluice/internal/base/jar"
)

// Needs lists what a table with these modern options needs on Flink's class path, and Flink does not ship.
func Needs(options Options) []jar.Need {
	c := declarationOf(options)
	needs := []jar.Need{{Kind: jar.Connector, Name: ConnectorName.Get(options)}}
	if c.Jars != nil {
		needs = c.Jars(options)
	}

	for _, key := range sortedKeys(options) {
		if o, declared := find(c.Options, key); declared && o.Type == formatType {
			needs = append(needs, jar.Need{Kind: jar.Format, Name: options[key]})
		}
	}
	return slices.DeleteFunc(needs, func(need jar.Need) bool { return need.Name == "" || Shipped(need) })
}

// Shipped reports whether every Flink has what is needed.
func Shipped(need jar.Need) bool {
	switch need.Kind {
	case jar.Connector:
		c := Named(need.Name)
		return c != nil && c.Shipped
	case jar.Format:
		f := formatNamed(need.Name)
		return f != nil && f.Artifact == "" && !f.ThirdParty
	case jar.Catalog:
		return need.Name == "generic_in_memory"
	}
	return false
}

// JarSource says where to get a jar that meets a need on a version of Flink.
func JarSource(need jar.Need, flinkVersion string) string {
	release := jar.ParseRelease(flinkVersion)
	if artifact := artifactFor(need, release); artifact != "" {
		return "Maven Central's " + artifact
	}
	return fmt.Sprintf("its maker's jar for Flink %d.%d", release.Major, release.Minor)
}

func artifactFor(need jar.Need, release jar.Release) string {
	if f := formatNamed(need.Name); need.Kind == jar.Format && f != nil && f.Artifact != "" {
		return f.Artifact + ":" + release.Version
	}
	for _, c := range connectors {
		if c.Artifact == nil {
			continue
		}
		if artifact := c.Artifact(need, release); artifact != "" {
			return artifact
		}
	}
	for _, c := range unchecked {
		if c.Name == need.Name {
			return c.Artifact
		}
	}
	return ""
}
