# The folders and the messages that all scripts share.
# shellcheck shell=bash disable=SC2034

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
deps_dir=$root/.deps
build_dir=$(realpath -m "${GTUNE_BUILD_DIR:-$root/build}")

say() { printf 'gtune: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

have() { command -v "$1" >/dev/null; }
