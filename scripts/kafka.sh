#!/usr/bin/env bash
# usage: kafka.sh DIR [PORT [CONTROLLER_PORT]]
#
# Runs one Kafka broker on loopback in the foreground, with its data in DIR.
# The lines of DIR/extra.properties, if there is one, override the defaults.
# A broker that was killed can start again only after KAFKA_SESSION_MS, which by default is long enough for a busy machine.
. "$(dirname "$0")/lib.sh"

[ $# -ge 1 ] || usage
need java
home=$("$scripts/install.sh" kafka)
mkdir -p "$1"
dir=$(cd "$1" && pwd)
port=${2:-$(free_port)}
controller=${3:-$(free_port)}

cat >"$dir/server.properties" <<END
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:$controller
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:$port,CONTROLLER://127.0.0.1:$controller
advertised.listeners=PLAINTEXT://127.0.0.1:$port
log.dirs=$dir/data
auto.create.topics.enable=false
group.initial.rebalance.delay.ms=0
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.max.timeout.ms=3600000
log.cleaner.dedupe.buffer.size=8388608
log.retention.ms=-1
transaction.abort.timed.out.transaction.cleanup.interval.ms=500
broker.session.timeout.ms=${KAFKA_SESSION_MS:-60000}
END
[ ! -f "$dir/extra.properties" ] || cat "$dir/extra.properties" >>"$dir/server.properties"

java=(java "${jvm_flags[@]}" -Xmx512m -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -cp "$home/*")
[ -d "$dir/data" ] ||
  "${java[@]}" kafka.tools.StorageTool format --cluster-id c2x1aWNlLXRlc3Qta2Fma2E --config "$dir/server.properties"
echo "Kafka: 127.0.0.1:$port"
exec "${java[@]}" kafka.Kafka "$dir/server.properties"
