#!/usr/bin/env bash
source "$(dirname "$0")/common.sh"
# Superset pins old versions of SQLAlchemy and pandas, so it has an environment of its own.
venv=$STRATAD_TOOLS/superset
cmp -s "$here/superset.txt" "$venv/superset.txt" && exit
rm -rf "$venv"
python3 -m venv "$venv"
"$venv/bin/pip" install -q --disable-pip-version-check uv
"$venv/bin/uv" pip install -q --python "$venv/bin/python" -r "$here/superset.txt"
cp "$here/superset.txt" "$venv/"
