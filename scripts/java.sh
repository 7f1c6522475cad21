#!/usr/bin/env bash
# usage: java.sh
#
# Compiles the runner, which Sluice embeds and packs with each job for Flink, and the tests' functions.
# They are built against Flink 2.2, for Java 8, and keep to what Flink 1.20 has too. A warning fails the build.
. "$(dirname "$0")/lib.sh"

need javac
home=$("$scripts/install.sh" flink-2.2)
cd "$scripts/.."

# compile SOURCES CLASSES PACKAGE
compile() {
  rm -rf "${2:?}/$3"
  javac --release 8 -g:source,lines -proc:none -Xlint:all,-options,-classfile,-path,-try,-serial -Werror -cp "$home/lib/*" -d "$2" "$1/$3"/*.java
}

compile executor/flink/runner/src executor/flink/runner/jar sluice/runner
for part in common v1 v2; do
  compile "testdata/udf/src/$part" "testdata/udf/$part" demo
done
