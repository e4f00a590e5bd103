# Sourced by each script here. They install what the test suites need into STRATAD_TOOLS, and are safe to run again.
set -euo pipefail
: "${STRATAD_TOOLS:=$HOME/.cache/stratad-tools}"
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
mkdir -p "$STRATAD_TOOLS/bin"

# debian PACKAGE... installs those that are missing.
debian() {
  local missing=() package sudo=
  for package; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=sudo
  $sudo apt-get -qq -o DPkg::Lock::Timeout=300 update
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "${missing[@]}" >/dev/null
}

# conda NAME=VERSION PROGRAM installs a conda-forge package, and links one of its programs into bin.
conda() {
  local prefix=$STRATAD_TOOLS/conda/${1/=/-}
  [ -x "$prefix/bin/$2" ] || micromamba create -q -y -p "$prefix" -c conda-forge "$1"
  ln -sf "$prefix/bin/$2" "$STRATAD_TOOLS/bin/$2"
}
