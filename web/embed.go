// Package web holds the built console, so that running Sluice needs no Node.
package web

import (
	"embed"
	"io/fs"
)

//go:embed all:dist
var build embed.FS

// Files returns the console, with index.html at its root.
func Files() fs.FS {
	files, err := fs.Sub(build, "dist")
	if err != nil {
		panic(err) // Only a malformed name fails.
	}
	return files
}
