#!/usr/bin/env bash
# usage: release.sh DIR [OS/ARCH...]
#
# Writes to DIR an archive for each platform (by default, all that are
# released), and SHA256SUMS for them. VERSION names the release; by default it
# is what "git describe" says. GOFLAGS and CGO_ENABLED override the build's.
. "$(dirname "$0")/lib.sh"

[ $# -ge 1 ] || usage
need go
mkdir -p "$1"
out=$(cd "$1" && pwd)
shift
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
cd "$scripts/.."
version=${VERSION:-$(git describe --tags --always --dirty)}
[[ $version =~ ^[A-Za-z0-9.+_-]+$ ]] || die "the version \"$version\" cannot be part of a file's name"
export GOFLAGS=${GOFLAGS--trimpath} CGO_ENABLED=${CGO_ENABLED:-0}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# build OS ARCH FILE
build() {
  GOOS=$1 GOARCH=$2 go build -ldflags "-s -w -X sluice/internal/base/version.release=$version" -o "$3" .
}

# notices OS ARCH prints the licences of the Go modules that are linked in.
notices() {
  local module dir file
  {
    echo "Go $(go env GOROOT)"
    GOOS=$1 GOARCH=$2 go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' . | sort -u
  } | while read -r module dir; do
    find "$dir/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' -o -iname 'copying*' \) | sort | while read -r file; do
      printf '\n==== %s: %s\n\n' "$module" "$(basename "$file")"
      cat "$file"
    done
  done
}

common=$work/common
mkdir -p "$common/completions" "$common/examples"
cp -R LICENSE README.md configs docs "$common"
cp -R examples/* "$common/examples"
find "$common" -name '*.go' -delete
build "$(go env GOHOSTOS)" "$(go env GOHOSTARCH)" "$work/host"
for shell in bash:sluice.bash zsh:_sluice fish:sluice.fish powershell:sluice.ps1; do
  "$work/host" completion "${shell%:*}" >"$common/completions/${shell#*:}"
done

archives=()
for platform; do
  os=${platform%/*} arch=${platform#*/}
  name=sluice-$version-$os-$arch
  cp -R "$common" "$work/$name"
  notices "$os" "$arch" >"$work/$name/THIRD-PARTY.txt"
  if [ "$os" = windows ]; then
    need zip
    build "$os" "$arch" "$work/$name/sluice.exe"
    archives+=("$name.zip")
    rm -f "$out/$name.zip"
    (cd "$work" && zip -qrX "$out/$name.zip" "$name")
  else
    cp "$work/host" "$work/$name/sluice" # Go links nothing anew if this is the same platform.
    build "$os" "$arch" "$work/$name/sluice"
    archives+=("$name.tar.gz")
    tar -C "$work" --owner=0 --group=0 --numeric-owner -czf "$out/$name.tar.gz" "$name"
  fi
done
cd "$out"
sha256sum "${archives[@]}" | tee SHA256SUMS
