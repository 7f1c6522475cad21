#!/usr/bin/env bash
# usage: mysql.sh DIR [PORT]
#
# Runs a MySQL server on loopback in the foreground, with its data in DIR.
# The user root has no password. MYSQL_SERVER chooses which:
#
#   8.4      the default
#   hostile  8.4, with defaults that lose data unless a client sets its own
#   5.7      with its own defaults, such as latin1 and packets of 4 MiB
#   mariadb  Debian's
. "$(dirname "$0")/lib.sh"

[ $# -ge 1 ] || usage
package=mysql
options=()
case ${MYSQL_SERVER:=8.4} in
8.4) ;;
hostile)
  export TZ=Europe/Berlin
  options=(--autocommit=0 "--sql-mode=NO_BACKSLASH_ESCAPES,ANSI_QUOTES,PAD_CHAR_TO_FULL_LENGTH" --max-allowed-packet=1M
    --character-set-server=latin1 --transaction-isolation=READ-UNCOMMITTED --completion-type=RELEASE
    "--init-connect=SET NAMES latin1, sql_select_limit = 1, sql_safe_updates = 1, sql_auto_is_null = 1, sql_quote_show_create = 0")
  ;;
5.7) package=mysql-5.7 ;;
mariadb) package=mariadb ;;
*) usage ;;
esac
home=$("$scripts/install.sh" "$package")
[ "$MYSQL_SERVER" != 5.7 ] || options=(--lc-messages-dir="$home/share/mysql")
mkdir -p "$1"
dir=$(cd "$1" && pwd)
port=${2:-$(free_port)}

[ -d "$dir/data" ] || cp -r "$home/empty" "$dir/data"
echo "MySQL: mysql://root@127.0.0.1:$port"
exec "$home/bin/mysqld" --no-defaults --user="$(id -un)" --datadir="$dir/data" \
  --bind-address=127.0.0.1 --port="$port" --socket=mysql.sock --loose-mysqlx=OFF \
  --skip-log-bin --performance-schema=OFF --innodb-flush-log-at-trx-commit=2 \
  --innodb-doublewrite=OFF --loose-innodb-redo-log-capacity=128M --max-connections=500 "${options[@]}"
