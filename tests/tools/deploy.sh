#!/usr/bin/env bash
source "$(dirname "$0")/common.sh"
debian systemd curl iproute2 procps
make -s -C "$here/../.." nfpm
[ -x "$STRATAD_TOOLS/bin/promtool" ] && exit
# Unpacked, since installing Debian's package would start a Prometheus server.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
apt-cache show prometheus >/dev/null 2>&1 || $([ $EUID = 0 ] || echo sudo) apt-get -qq update
apt-get -qq download "$(apt-cache show promtool 2>/dev/null | grep -q '^Version' && echo promtool || echo prometheus)" 2>/dev/null
dpkg-deb -x ./*.deb .
install usr/bin/promtool "$STRATAD_TOOLS/bin/"
