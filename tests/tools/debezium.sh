#!/usr/bin/env bash
# Debezium's embedded engine and its PostgreSQL connector, as the jars that its makers publish to Maven Central.
source "$(dirname "$0")/common.sh"
debezium=$STRATAD_TOOLS/debezium
cmp -s "$here/debezium.pom.xml" "$debezium/pom.xml" && exit
rm -rf "$debezium"
mvn -q -B -f "$here/debezium.pom.xml" dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$debezium/libs"
cp "$here/debezium.pom.xml" "$debezium/pom.xml"
