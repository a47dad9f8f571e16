# shellcheck shell=bash
# A throwaway PostgreSQL on loopback. Needs common.sh.

# Prints the folder of PostgreSQL's server programs: PG_BIN, the one on PATH, or Debian's newest.
postgres_bin() {
  local initdb
  if [[ -n ${PG_BIN:-} ]]; then
    initdb=$PG_BIN/initdb
  elif has initdb; then
    initdb=$(realpath "$(command -v initdb)")
  else
    initdb=$(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -n 1)
  fi
  [[ -x $initdb ]] && dirname "$initdb"
}

# PostgreSQL refuses to run as root.
as_postgres() {
  if is_root; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi
}

# Runs a command with TEST_DATABASE_URL set to a new server, which is gone afterwards whatever happens.
with_postgres() (
  bin=$(postgres_bin) || die "PostgreSQL's initdb is missing: install postgresql, or set PG_BIN"
  folder=$(as_postgres mktemp -d /tmp/auth-platform-postgres.XXXXXX) || exit
  trap 'as_postgres "$bin/pg_ctl" stop -s -D "$folder/data" -m immediate 2>/dev/null; rm -rf "$folder"' EXIT
  trap 'exit 1' HUP INT TERM

  as_postgres "$bin/initdb" -D "$folder/data" -U postgres -A trust -E UTF8 --no-locale --no-sync >/dev/null || exit

  # Only binding a port shows that it is free. These are below the range that the kernel hands out.
  for _ in 1 2 3 4 5; do
    port=$((20000 + RANDOM % 10000))
    options="-p $port -k $folder -c listen_addresses=127.0.0.1 -c max_connections=400"
    # This server never crashes under test, and syncing each test's schema makes the files slow to write and delete.
    options+=" -c fsync=off"
    if as_postgres "$bin/pg_ctl" start -s -w -t 120 -D "$folder/data" -l "$folder/log" -o "$options"; then
      TEST_DATABASE_URL="postgres://postgres@127.0.0.1:$port/postgres" "$@"
      exit
    fi
  done
  die "PostgreSQL did not start: $(cat "$folder/log")"
)
