#!/usr/bin/env bash
source "$(dirname "$0")/common.sh"
venv=$STRATAD_TOOLS/python
cmp -s "$here/requirements.txt" "$venv/requirements.txt" && exit
python3 -m venv "$venv"
"$venv/bin/pip" install -q --disable-pip-version-check -r "$here/requirements.txt"
cp "$here/requirements.txt" "$venv/"
