#!/usr/bin/env bash
source "$(dirname "$0")/common.sh"
debian postgresql-15
# DuckDB's postgres extension is built for one version of DuckDB, so the two have an environment of their own.
venv=$STRATAD_TOOLS/duckdb-postgres
version=1.5.5
[ -e "$venv/$version" ] && exit
python3 -m venv "$venv"
"$venv/bin/pip" install -q --disable-pip-version-check "duckdb==$version" "duckdb-extension-postgres-scanner==$version"
touch "$venv/$version"
