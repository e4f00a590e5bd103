#!/usr/bin/env bash
source "$(dirname "$0")/common.sh"
command -v javac >/dev/null || debian default-jdk-headless
debian libpostgresql-jdbc-java
ln -sf /usr/share/java/postgresql.jar "$STRATAD_TOOLS/postgresql.jar"
