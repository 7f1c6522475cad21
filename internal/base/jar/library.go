package jar

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Ref names one version of a jar, and its content.
type Ref struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	Digest  string `json:"digest" doc:"The SHA-256 of the file."`
}

// String spells the reference as a script can.
func (r Ref) String() string { return r.Name + "@" + strconv.Itoa(r.Version) }

// File is a jar in a library.
type File struct {
	Ref
	Size  int64  `json:"size"`
	Flink string `json:"flink,omitempty" doc:"The release of Flink that it is built for, such as 2.2; absent for any."`
	Info  Info   `json:"info" gorm:"serializer:json"`
}

// Library holds jars, the newest first.
type Library []*File

// Find resolves "name" to its newest version, and "name@2" to that one. It gives nil if there is none.
func (l Library) Find(reference string) *File {
	for _, f := range l {
		if f.Name == reference || f.String() == reference {
			return f
		}
	}
	return nil
}

// Newest leaves out the versions that have been replaced.
func (l Library) Newest() (newest Library) {
	for _, f := range l {
		if newest.Find(f.Name) == nil {
			newest = append(newest, f)
		}
	}
	return newest
}

// Supplier finds the jar that meets a need on a version of Flink. One that is built for that release comes
// before one for any, and that before one for an earlier release of the same major version.
func (l Library) Supplier(need Need, flink string) *File {
	wanted := ParseRelease(flink)
	var best *File
	bestRank := 0
	for _, f := range l.Newest() {
		rank := 0
		switch own := ParseRelease(f.Flink); {
		case !f.Info.Meets(need):
		case f.Flink == "":
			rank = 1000
		case own.Major == wanted.Major && own.Minor == wanted.Minor:
			rank = 1001
		case own.Major == wanted.Major && own.Minor < wanted.Minor:
			rank = 1 + own.Minor
		}
		if rank > bestRank {
			best, bestRank = f, rank
		}
	}
	return best
}

// A connector's file ends with the release that it is for, and a format's with Flink's own version.
var releaseInName = regexp.MustCompile(`^flink-(?:.*\d-([12]\.\d+)|(?:sql-)?(?:avro|orc|parquet|protobuf)[a-z-]*-([12]\.\d+)\.\d+)\.jar$`)

// ReleaseOf reads the release of Flink from the name of one of its published jars, or gives "".
func ReleaseOf(name string) string {
	m := releaseInName.FindStringSubmatch(name)
	if m == nil {
		return ""
	}
	return m[1] + m[2]
}

// Merge adds what another jar on the same class path offers to tables.
func (i *Info) Merge(other *Info) {
	i.Factories = append(i.Factories, other.Factories...)
	i.Drivers = append(i.Drivers, other.Drivers...)
	i.Dialects = append(i.Dialects, other.Dialects...)
}

// Meets reports whether the jar has what is needed.
func (i *Info) Meets(need Need) bool {
	mentions := func(class string) bool { return strings.Contains(strings.ToLower(class), need.Name) }
	switch need.Kind {
	case Driver:
		return slices.ContainsFunc(i.Drivers, mentions)
	case Dialect:
		return slices.ContainsFunc(i.Dialects, mentions)
	}
	return slices.Contains(i.Factories, need.Name)
}

// Digest names a jar's content.
func Digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
