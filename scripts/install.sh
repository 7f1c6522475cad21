#!/usr/bin/env bash
# usage: install.sh NAME...
#
# Installs what the tests run against, once, under the user's cache folder (or
# SLUICE_SERVICES), and prints the folder of each. The names are:
#
#   mysql mysql-5.7 postgres dbt schemathesis                which need micromamba
#   flink-2.2 flink-1.20                                     which need pip
#   kafka connectors-2.2 connectors-1.20 hadoop sql-gateway  which need Maven
#   mariadb                                                  which needs Debian's apt
. "$(dirname "$0")/lib.sh"

cache=${SLUICE_SERVICES:-${XDG_CACHE_HOME:-$HOME/.cache}/sluice/services}

# install_mysql DIR PACKAGE...
install_mysql() {
  need micromamba
  micromamba create -q -y -p "$1" -c conda-forge "${@:2}"
  # Initialising takes seconds, so each server starts from a copy of this.
  "$1/bin/mysqld" --no-defaults --initialize-insecure --user="$(id -un)" --datadir="$1/empty" \
    --loose-innodb-redo-log-capacity=8M
}

install_mariadb() {
  need_debian mariadb-install-db mariadb-server-core
  need_debian my_print_defaults mariadb-client-core
  mkdir -p "$1/bin"
  ln -s /usr/sbin/mariadbd "$1/bin/mysqld"
  mariadb-install-db --no-defaults --datadir="$1/empty" --auth-root-authentication-method=normal \
    --skip-test-db --skip-name-resolve --force
}

install_postgres() {
  need micromamba
  micromamba create -q -y -p "$1" -c conda-forge "postgresql=$2"
}

install_flink() {
  need python3
  local dir=$1 package
  shift
  for package; do # One has the jars, and the other the scripts.
    python3 -m pip install -q --disable-pip-version-check --no-deps --target "$dir/python" "$package"
    cp -r "$dir"/python/pyflink/*/ "$dir"
    rm -r "$dir/python"
  done
  find "$dir" -mindepth 1 -maxdepth 1 ! -name bin ! -name conf ! -name lib ! -name opt -exec rm -r {} +
  mkdir "$dir/log" "$dir/plugins"
}

# install_python DIR PYTHON_VERSION PACKAGE...
install_python() {
  need micromamba
  micromamba create -q -y -p "$1" -c conda-forge "python=$2" pip
  "$1/bin/python" -m pip install -q --disable-pip-version-check --no-compile --no-warn-script-location --root-user-action ignore "${@:3}"
}

# install_jars DIR TRANSITIVE GROUP:ARTIFACT:VERSION...
install_jars() {
  need mvn
  local dir=$1 transitive=$2 coordinates group artifact version
  shift 2
  mkdir -p "$dir"
  {
    echo '<project><modelVersion>4.0.0</modelVersion><groupId>sluice</groupId>'
    echo '<artifactId>services</artifactId><version>1</version><dependencies>'
    for coordinates; do
      IFS=: read -r group artifact version <<<"$coordinates"
      echo "<dependency><groupId>$group</groupId><artifactId>$artifact</artifactId><version>$version</version>"
      [ "$transitive" = yes ] || echo '<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>'
      echo '</dependency>'
    done
    echo '</dependencies></project>'
  } >"$dir/pom.xml"
  mvn -q -B -f "$dir/pom.xml" dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$dir"
  rm -rf "$dir/pom.xml" "$dir/target"
}

install() {
  local flink=org.apache.flink cache=$cache recipe
  local drivers=(com.mysql:mysql-connector-j:8.4.0 org.postgresql:postgresql:42.7.4)
  case $1 in
  mysql) recipe=(install_mysql mysql-{server,client}=8.4.2) ;;
  mysql-5.7) recipe=(install_mysql mysql=5.7.20) ;;
  mariadb) recipe=(install_mariadb) ;;
  postgres)
    recipe=(install_postgres 17.10)
    [ "$(id -u)" != 0 ] || cache=/var/cache/sluice/services # It will run as another user, who cannot read root's home.
    ;;
  kafka) recipe=(install_jars yes org.apache.kafka:kafka_2.13:4.1.1 org.slf4j:slf4j-simple:1.7.36) ;;
  flink-2.2) recipe=(install_flink apache-flink{,-libraries}==2.2.0) ;;
  flink-1.20) recipe=(install_flink apache-flink{,-libraries}==1.20.1) ;;
  connectors-2.2)
    recipe=(install_jars no "$flink:flink-sql-connector-kafka:5.0.0-2.2" "$flink:flink-sql-avro:2.1.0"
      "$flink":flink-connector-jdbc-{core,mysql,postgres}:4.0.0-2.0 "${drivers[@]}")
    ;;
  connectors-1.20)
    recipe=(install_jars no "$flink:flink-sql-connector-kafka:3.2.0-1.19" "$flink:flink-sql-avro:1.20.0"
      "$flink:flink-connector-jdbc:3.3.0-1.20" "${drivers[@]}")
    ;;
  hadoop) # Maven would choose a Jackson that is older than Hadoop needs.
    recipe=(install_jars yes org.apache.hadoop:hadoop-minicluster:3.4.1 junit:junit:4.13.2 com.fasterxml.jackson.core:jackson-{core,annotations}:2.12.7)
    ;;
  sql-gateway) recipe=(install_jars no "$flink:flink-sql-gateway:2.2.0") ;; # Flink's SQL client needs it.
  dbt) recipe=(install_python 3.10 dbt-flink-adapter==1.3.11) ;; # Its dbt does not start on a later Python.
  schemathesis) recipe=(install_python 3.10 schemathesis==4.30.1) ;;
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
