#!/usr/bin/env bash
# usage: postgres.sh DIR [PORT]
#
# Runs a PostgreSQL server on loopback in the foreground, with its data in DIR.
# The user postgres needs no password. Its defaults are unusual on purpose, so
# that a client which relies on one is found out.
. "$(dirname "$0")/lib.sh"

[ $# -ge 1 ] || usage
home=$("$scripts/install.sh" postgres)
mkdir -p "$1"
dir=$(cd "$1" && pwd)
port=${2:-$(free_port)}

as_user=()
if [ "$(id -u)" = 0 ]; then # PostgreSQL refuses to run as root.
  chown nobody "$dir"
  as_user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups --pdeathsig=keep)
fi

cd "$dir"
if [ ! -d data ]; then
  "${as_user[@]}" "$home/bin/initdb" --no-sync --username=postgres --encoding=UTF8 --locale=C data >/dev/null
  printf '%s\n' 'host all postgres 127.0.0.1/32 trust' 'host all all 127.0.0.1/32 scram-sha-256' >data/pg_hba.conf
fi
echo "PostgreSQL: postgresql://postgres@127.0.0.1:$port"
exec "${as_user[@]}" "$home/bin/postgres" -D data -h 127.0.0.1 -p "$port" -k '' -c fsync=off -c max_connections=200 \
  -c timezone=America/New_York -c datestyle='SQL, DMY' -c extra_float_digits=-3 -c standard_conforming_strings=off \
  -c bytea_output=escape
