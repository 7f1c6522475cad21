# shellcheck shell=bash
# Shared by the scripts in this folder; not run by itself.
set -euo pipefail

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# Test JVMs live for a minute or two, so they start fast rather than run fast.
# A benchmark sets SLUICE_JVM_FLAGS to the empty string.
read -ra jvm_flags <<<"${SLUICE_JVM_FLAGS--XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData}"

die() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# usage prints the comment at the top of the running script.
usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "$0" >&2
  exit 2
}

need() {
  command -v "$1" >/dev/null || die "$1 is needed, and is not on the PATH"
}

# need_debian COMMAND PACKAGE installs a package of Debian's, unless its command is there.
need_debian() {
  command -v "$1" >/dev/null && return
  need apt-get
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$2" >/dev/null
}

# free_port prints a loopback port that nothing listens on.
free_port() {
  python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}
