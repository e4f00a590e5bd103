#!/usr/bin/env bash
source "$(dirname "$0")/common.sh"
debian unixodbc odbc-postgresql
venv=$STRATAD_TOOLS/drivers
cmp -s "$here/drivers.txt" "$venv/drivers.txt" && exit
python3 -m venv "$venv"
"$venv/bin/pip" install -q --disable-pip-version-check --no-compile -r "$here/drivers.txt"
cp "$here/drivers.txt" "$venv/"
