#!/usr/bin/env bash
# usage: yarn.sh DIR WEB_PORT PORT PORT PORT PORT PORT
#
# Runs Hadoop's YARN mini cluster on loopback in the foreground, and writes DIR/yarn-site.xml for its clients.
. "$(dirname "$0")/lib.sh"

[ $# -eq 7 ] || usage
need java
home=$("$scripts/install.sh" hadoop)
cd "$1"
exec java "${jvm_flags[@]}" -Xmx512m --add-opens=java.base/java.lang=ALL-UNNAMED "-Djava.io.tmpdir=$1" -cp "$home/*" "$scripts/MiniYarn.java" "$@"
