package jar

import (
	"fmt"
	"strconv"
	"strings"
)

// FlinkGroup starts the Maven coordinates of Flink's own artifacts.
const FlinkGroup = "org.apache.flink:"

// Release is a version of Flink.
type Release struct {
	// Version is the whole of it, such as 2.2.0.
	Version      string
	Major, Minor int
}

// ParseRelease reads a version. A number that it lacks is zero.
func ParseRelease(version string) Release {
	parts := append(strings.Split(version, "."), "")
	major, _ := strconv.Atoi(parts[0])
	minor, _ := strconv.Atoi(parts[1])
	return Release{Version: version, Major: major, Minor: minor}
}

// ConnectorArtifact names one of Flink's connectors, which have versions of their own, in a build for this release.
func (r Release) ConnectorArtifact(name string) string {
	return fmt.Sprintf("%s%s, in its newest version that ends in -%d.%d or an earlier -%d.x", FlinkGroup, name, r.Major, r.Minor, r.Major)
}
