#!/usr/bin/env bash
# usage: mysql.sh DIR [PORT]
#
# Runs a MySQL server on loopback in the foreground, with its data in DIR.
# The user root has no password.
. "$(dirname "$0")/lib.sh"

[ $# -ge 1 ] || usage
home=$("$scripts/install.sh" mysql)
mkdir -p "$1"
dir=$(cd "$1" && pwd)
port=${2:-$(free_port)}

[ -d "$dir/data" ] || cp -r "$home/empty" "$dir/data"
echo "MySQL: mysql://root@127.0.0.1:$port"
exec "$home/bin/mysqld" --no-defaults --user="$(id -un)" --datadir="$dir/data" \
  --bind-address=127.0.0.1 --port="$port" --socket=mysql.sock --mysqlx=OFF \
  --skip-log-bin --performance-schema=OFF --innodb-flush-log-at-trx-commit=2 \
  --innodb-doublewrite=OFF --innodb-redo-log-capacity=128M --max-connections=500
