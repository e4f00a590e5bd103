#!/usr/bin/env bash
# Confluent's Python serializers, and protoc.
source "$(dirname "$0")/common.sh"
venv=$STRATAD_TOOLS/serializers
cmp -s "$here/serializers.txt" "$venv/serializers.txt" && exit
python3 -m venv "$venv"
"$venv/bin/pip" install -q --disable-pip-version-check --no-compile -r "$here/serializers.txt"
cp "$here/serializers.txt" "$venv/"
