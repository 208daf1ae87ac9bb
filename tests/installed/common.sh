# Each script here takes the prefix of an installed gtune, and works in a folder of its own.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
prefix=$(realpath "$1")
examples=$prefix/share/gtune/examples
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
families=(smooth conv reduce histogram add enhance)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export PATH=$prefix/bin:$PATH GTUNE_DB=$work/results.db CMAKE_GENERATOR=Ninja
echo "== $(basename "$0"), from $prefix"

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# quietly COMMAND... shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || fail "$* failed:"$'\n'"$output"
}

has_gpu() { [[ $(gtune list --json) == *'"gpu"'* ]]; }

# build SOURCE FOLDER OPTION...
build() {
  quietly cmake -S "$1" -B "$2" "${@:3}"
  quietly cmake --build "$2"
}

# picture FILE SEED writes noise, of a size that no vector divides.
picture() { python3 -c "
import random, sys
sys.stdout.buffer.write(b'P5 203 101 255\n' + random.Random($2).randbytes(203 * 101))" >"$1"; }
