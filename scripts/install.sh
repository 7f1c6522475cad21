#!/usr/bin/env bash
# usage: install.sh mysql|flink-2.2 ...
#
# Installs what the tests run against, once, under the user's cache folder (or
# SLUICE_SERVICES), and prints the folder of each. MySQL needs micromamba,
# and Flink needs pip.
. "$(dirname "$0")/lib.sh"

cache=${SLUICE_SERVICES:-${XDG_CACHE_HOME:-$HOME/.cache}/sluice/services}

install_mysql() {
  need micromamba
  micromamba create -q -y -p "$1" -c conda-forge "mysql-server=$2" "mysql-client=$2"
  # Initialising takes seconds, so each server starts from a copy of this.
  "$1/bin/mysqld" --no-defaults --initialize-insecure --user="$(id -un)" --datadir="$1/empty" \
    --innodb-redo-log-capacity=8M
}

install_flink() {
  need python3
  python3 -m pip install -q --disable-pip-version-check --no-deps --target "$1/python" "apache-flink-libraries==$2"
  mv "$1"/python/pyflink/{lib,opt} "$1"
  rm -r "$1/python"
}

install() {
  local recipe
  case $1 in
  mysql) recipe=(install_mysql 8.4.2) ;;
  flink-2.2) recipe=(install_flink 2.2.0) ;;
  *) usage ;;
  esac

  # The recipe is part of the folder's name, so a changed version installs anew.
  local dir
  dir=$cache/$1-$(cksum <<<"${recipe[*]}" | cut -d' ' -f1)
  mkdir -p "$cache"
  (
    flock 9
    [ -e "$dir/.installed" ] && exit
    echo "installing $1 in $dir"
    rm -rf "$dir"
    "${recipe[0]}" "$dir" "${recipe[@]:1}"
    touch "$dir/.installed"
  ) 9>"$dir.lock" >&2
  echo "$dir"
}

[ $# -gt 0 ] || usage
for name; do
  install "$name"
done
