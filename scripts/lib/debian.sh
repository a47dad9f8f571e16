# shellcheck shell=bash
# Installs system packages. Needs common.sh and postgres.sh.

# Whether the machine has what a Debian package provides, from any source.
provides() {
  case $1 in
    apache2) has apache2 ;;
    build-essential) has cc ;;
    chromium) [[ -n ${CHROMIUM_BIN:-} ]] || has chromium || has chromium-browser || has google-chrome ;;
    fonts-noto-cjk) has fc-list && [[ -n $(fc-list :lang=ja) ]] ;;
    libapache2-mod-auth-openidc) [[ -e /usr/lib/apache2/modules/mod_auth_openidc.so ]] ;;
    postgresql) postgres_bin >/dev/null ;;
    python3-venv) has python3 && python3 -c 'import ensurepip, venv' 2>/dev/null ;;
    *) has "$1" ;;
  esac
}

as_root() {
  if is_root; then "$@"; else sudo "$@"; fi
}

# The tests start servers of their own, so a policy file keeps apt from starting the system's.
apt_install() (
  policy=/usr/sbin/policy-rc.d
  if [[ ! -e $policy ]]; then
    trap 'as_root rm -f "$policy"' EXIT
    printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin "$policy" || exit
  fi
  as_root apt-get update -qq &&
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=300 "$@"
)

need_packages() {
  local package missing=()
  for package; do
    provides "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  has apt-get || die "missing, and there is no apt-get to install them: ${missing[*]}"
  is_root || has sudo || die "missing, and installing them needs root or sudo: ${missing[*]}"
  step apt_install "${missing[@]}"
  for package in "${missing[@]}"; do
    provides "$package" || die "$package is still missing after apt-get installed it"
  done
}
