# shellcheck shell=bash
# Shared by the scripts, which run from the repository's root.

TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}")
export TARGET_DIR

# Debian keeps nginx and apache2 here, off an ordinary user's PATH.
PATH=$PATH:/usr/sbin

die() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

is_root() { [[ $EUID -eq 0 ]]; }

# need PROGRAM ADVICE
need() { has "$1" || die "$1 is missing: $2"; }

need_rust() { need cargo "install Rust from https://rustup.rs"; }

# Runs a command under a heading, and says how long it took.
step() {
  local started=$SECONDS
  printf '\n==> %s\n' "$*"
  "$@" || die "failed: $*"
  printf '<== %d s\n' $((SECONDS - started))
}
