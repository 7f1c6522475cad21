// Package version says which build of Sluice this is.
package version

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"strings"
)

// release is set by scripts/release.sh and the Dockerfile.
var release string

// Info describes a build.
type Info struct {
	Version  string `json:"version"`
	Commit   string `json:"commit,omitempty"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// Current describes this build. One that is no release has the version that Go derives from git, if any.
func Current() Info {
	info := Info{Version: release, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if build, ok := debug.ReadBuildInfo(); ok {
		info.Version = cmp.Or(info.Version, strings.Trim(build.Main.Version, "()"))
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				info.Commit = setting.Value
			}
		}
	}
	info.Version = cmp.Or(info.Version, "devel")
	return info
}
