#!/usr/bin/env bash
# Builds a .deb and a tarball for this machine's architecture into DIST. Run it through `make package`.
set -euo pipefail
cd "$(dirname "$0")/.."
: "${DIST:=dist}"
if [ -z "${VERSION:-}" ]; then
  # With no tag, the commit's time leads, so that a later build is an upgrade.
  VERSION=$(git describe --tags --match 'v[0-9]*' 2>/dev/null || TZ=UTC git log -1 --date=format-local:%Y%m%d%H%M --format=0.0.0+%cd.%h)
fi
VERSION=${VERSION#v} ARCH=$(go env GOARCH) GLIBC=$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)
export DIST VERSION ARCH GLIBC

tree=$DIST/stratad
rm -rf "$tree"
mkdir -p "$tree/completions" "$tree/deploy"
go build -ldflags "-s -w -X github.com/stratad/stratad/internal/api.release=$VERSION" -o "$tree/stratad" ./cmd/stratad
for shell in bash zsh fish; do
  "$tree/stratad" completion $shell >"$tree/completions/stratad.$shell"
done
cp deploy/{stratad.service,stratad.yaml,alerts.yaml} "$tree/deploy/"
cp -r README.md docs "$tree/"

tarball=$DIST/stratad_${VERSION}_linux_$ARCH.tar.gz
tar -C "$DIST" --owner=0 --group=0 --mode=u+rw,go=rX -czf "$tarball" stratad &
nfpm package --config deploy/nfpm.yaml --packager deb --target "$DIST/"
wait $!
echo "created tarball: $tarball"
rm -r "$tree"
