#!/usr/bin/env bash
# Apache Kafka's broker and tools, as the jars that its makers publish to Maven Central.
source "$(dirname "$0")/common.sh"
kafka=$STRATAD_TOOLS/kafka
cmp -s "$here/kafka.pom.xml" "$kafka/pom.xml" && exit
rm -rf "$kafka"
mvn -q -B -f "$here/kafka.pom.xml" dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$kafka/libs"
cp "$here/kafka.pom.xml" "$kafka/pom.xml"
