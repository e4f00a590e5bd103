#!/usr/bin/env bash
# Debian's ClickHouse server, which is unpacked because installing it would start it, and ZooKeeper for its clusters.
source "$(dirname "$0")/common.sh"
debian clickhouse-common libjemalloc2 libzookeeper-java
server=$STRATAD_TOOLS/clickhouse
[ -x "$server/usr/sbin/clickhouse-server" ] && exit
mkdir -p "$server"
cd "$server"
apt-get -qq download clickhouse-server
dpkg -x clickhouse-server_*.deb .
