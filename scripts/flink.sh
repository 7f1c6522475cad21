#!/usr/bin/env bash
# usage: flink.sh configure   DIR [REST_PORT [RPC_PORT]]
#        flink.sh jobmanager  DIR [-Dkey=value...]
#        flink.sh taskmanager DIR [-Dkey=value...]
#        flink.sh application DIR BUNDLE [-Dkey=value...]
#
# Runs one process of a Flink cluster on loopback, in the foreground. The
# cluster's configuration, logs and working files are in DIR. "application"
# stands in for "jobmanager", and runs the jar that "sluice bundle" wrote.
# FLINK_VERSION is 2.2 (the default) or 1.20; FLINK_HEAP is the TaskManager's.
. "$(dirname "$0")/lib.sh"

[ $# -ge 2 ] || usage
need java
action=$1
mkdir -p "$2/conf" "$2/tmp"
dir=$(cd "$2" && pwd)
shift 2

configure() {
  local rest=${1:-$(free_port)} rpc=${2:-$(free_port)}
  cat >"$dir/conf/config.yaml" <<END
rest.address: 127.0.0.1
rest.bind-address: 127.0.0.1
rest.port: $rest
jobmanager.rpc.address: 127.0.0.1
jobmanager.bind-host: 127.0.0.1
jobmanager.rpc.port: $rpc
taskmanager.host: 127.0.0.1
taskmanager.bind-host: 127.0.0.1
taskmanager.numberOfTaskSlots: 8
io.tmp.dirs: $dir/tmp
web.tmpdir: $dir/tmp
# An application is copied here, and a copy of the same name is never replaced.
user.artifacts.base-dir: $dir/artifacts
web.refresh-interval: 200
metrics.fetcher.update-interval: 500
cluster.registration.error-delay: 500
cluster.registration.refused-registration-delay: 500
cluster.registration.max-timeout: 1000
heartbeat.interval: 1000
heartbeat.timeout: 30000
# Flink's own start scripts would derive these from a total.
taskmanager.cpu.cores: 2
taskmanager.memory.framework.heap.size: 128m
taskmanager.memory.framework.off-heap.size: 128m
taskmanager.memory.task.heap.size: 512m
taskmanager.memory.task.off-heap.size: 0m
taskmanager.memory.managed.size: 512m
taskmanager.memory.network.min: 128m
taskmanager.memory.network.max: 128m
taskmanager.memory.jvm-metaspace.size: 256m
taskmanager.memory.jvm-overhead.min: 192m
taskmanager.memory.jvm-overhead.max: 192m
END
  cat >"$dir/conf/log4j.properties" <<'END'
rootLogger.level = INFO
rootLogger.appenderRef.file.ref = file
appender.file.name = file
appender.file.type = File
appender.file.fileName = ${sys:log.file}
appender.file.layout.type = PatternLayout
appender.file.layout.pattern = %d{yyyy-MM-dd HH:mm:ss,SSS} %-5p %c [%X{flink-job-id}] - %m%n
END
  echo "Flink: http://127.0.0.1:$rest"
}

# run NAME HEAP CLASS ARGUMENT...
run() {
  local name=$1 heap=$2 class=$3 home
  shift 3
  [ -f "$dir/conf/config.yaml" ] || die "run \"flink.sh configure $dir\" first"
  home=$("$scripts/install.sh" "flink-${FLINK_VERSION:-2.2}")
  exec java "${jvm_flags[@]}" "-Xmx$heap" -Duser.timezone=UTC \
    --add-opens=java.base/java.{util,lang,time,util.concurrent.atomic}=ALL-UNNAMED \
    "-Dlog.file=$dir/$name.log" "-Dlog4j.configurationFile=file:$dir/conf/log4j.properties" \
    -cp "$home/lib/*" "org.apache.flink.$class" --configDir "$dir/conf" "$@"
}

case $action in
configure) configure "$@" ;;
jobmanager) run jobmanager 768m runtime.entrypoint.StandaloneSessionClusterEntrypoint "$@" ;;
taskmanager) run taskmanager "${FLINK_HEAP:-768m}" runtime.taskexecutor.TaskManagerRunner "$@" ;;
application)
  [ $# -ge 1 ] || usage
  run jobmanager 768m container.entrypoint.StandaloneApplicationClusterEntryPoint --jars "$@"
  ;;
*) usage ;;
esac
