#!/usr/bin/env bash
source "$(dirname "$0")/common.sh"
debian chromium fonts-inter fonts-dejavu-core
command -v npm >/dev/null || debian nodejs npm
[ -d "$STRATAD_TOOLS/node/node_modules/playwright-core" ] || npm install --silent --prefix "$STRATAD_TOOLS/node" playwright-core@1.64.1
