#!/usr/bin/env bash
# usage: generate.sh
#
# Rewrites what is committed but not written by hand: the OpenAPI file, the
# references in docs/, the runner's classes, and the console's API types and build.
. "$(dirname "$0")/lib.sh"

need npm
cd "$scripts/.."
scripts/java.sh
go run ./scripts/reference
cd web
npm ci --no-audit --no-fund
npm run -s types
npm run -s build
