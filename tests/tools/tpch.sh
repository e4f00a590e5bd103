#!/usr/bin/env bash
# TPC-H's data generator, and the jar that has its 22 queries.
source "$(dirname "$0")/common.sh"
tpch=$STRATAD_TOOLS/tpch
[ -f "$tpch/tpch-1.2.jar" ] && exit
python3 -m venv "$tpch"
"$tpch/bin/pip" install -q --disable-pip-version-check tpchgen-cli==4.0.0
mvn -q -B dependency:copy -Dartifact=io.trino.tpch:tpch:1.2 -DoutputDirectory="$tpch"
