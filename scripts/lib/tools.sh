# shellcheck shell=bash
# Installs the tools that come from npm, PyPI and crates.io. Needs common.sh and debian.sh.

CARGO_DENY_VERSION=0.19.0

need_node_modules() {
  need node "install Node.js 20.19 or later"
  need npm "install it with Node.js"
  printf '%s\n' v20.19.0 "$(node --version)" | sort -CV || die "Node.js $(node --version) is older than 20.19"
  # npm writes this file at the end of each install.
  if [[ package-lock.json -nt node_modules/.package-lock.json ]]; then
    step npm ci --no-audit --no-fund
  fi
}

# Exports TEST_PYTHON, an interpreter that has e2e/requirements.txt.
need_python() {
  local venv=$TARGET_DIR/venv
  export TEST_PYTHON=$venv/bin/python
  if [[ -x $TEST_PYTHON ]] && cmp -s e2e/requirements.txt "$venv/requirements.txt"; then return; fi

  need_packages python3-venv
  step python3 -m venv --clear "$venv"
  step "$TEST_PYTHON" -m pip install --quiet --disable-pip-version-check -r e2e/requirements.txt
  cp e2e/requirements.txt "$venv/"
}

need_cargo_deny() {
  local root=${XDG_CACHE_HOME:-$HOME/.cache}/auth-platform/cargo-deny-$CARGO_DENY_VERSION
  PATH=$PATH:$root/bin
  if has cargo-deny; then return; fi

  # conda-forge's build saves several minutes of compiling.
  if has micromamba &&
    micromamba create -q -y -p "$root" --override-channels -c conda-forge "cargo-deny=$CARGO_DENY_VERSION"; then
    return
  fi
  step cargo install --locked --root "$root" "cargo-deny@$CARGO_DENY_VERSION"
}
