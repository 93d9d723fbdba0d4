# Sourced by every script here.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export PATH="$PATH:$HOME/.cargo/bin"
target="${CARGO_TARGET_DIR:-$PWD/target}"
cache="${XDG_CACHE_HOME:-$HOME/.cache}/fanfold"

has() { command -v "$1" >/dev/null; }

step() { printf '\n== %s (%d s)\n' "$1" "$SECONDS" >&2; }

fail() {
  echo "error: $1" >&2
  exit 1
}

# Installs Debian packages, or says which are needed on a system without apt.
install_packages() {
  has apt-get || fail "install these with your system's package manager, then try again: $*"
  local sudo=()
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  step "Installing $*"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

need_java() {
  has javac && has mvn || install_packages default-jdk-headless maven
}

need_curl_and_jq() {
  has curl && has jq || install_packages curl jq
}

# The tests of alerts send to a real SMTP server, with TLS.
need_smtp() {
  has openssl || install_packages openssl
  python3 -c 'import aiosmtpd' 2>/dev/null || /usr/bin/python3 -c 'import aiosmtpd' 2>/dev/null ||
    install_packages python3-aiosmtpd
}

# Runs Maven on the Java SDK.
maven() { mvn -q -B -f sdk/java "$@"; }

# Puts PostgreSQL's programs on PATH. Debian keeps them in a folder for each version.
need_postgres() {
  has initdb && return
  compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || install_packages postgresql
  PATH="$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1):$PATH"
}

# Starts a PostgreSQL in a temporary folder, with the settings in $1, and sets postgres_port.
start_postgres() {
  step "Starting PostgreSQL"
  postgres_folder="$(mktemp -d)"
  [ "$(id -u)" != 0 ] || chown nobody "$postgres_folder"
  as_postgres initdb --no-sync --auth=trust --username=postgres --encoding=UTF8 --no-locale data
  for _ in 1 2 3 4 5; do
    postgres_port=$((20000 + RANDOM % 10000))
    as_postgres pg_ctl -D data -l log -o "-h 127.0.0.1 -k '' $1 -p $postgres_port" start && return
  done
  fail "PostgreSQL does not start: $(tail "$postgres_folder/log")"
}

stop_postgres() {
  as_postgres pg_ctl -D data -m immediate stop || true
  rm -rf "$postgres_folder"
}

# PostgreSQL refuses to run as root.
as_postgres() {
  [ "$(id -u)" != 0 ] || set -- runuser -u nobody -- "$@"
  (cd "$postgres_folder" && "$@" >/dev/null)
}

# Debian keeps nginx off an ordinary user's PATH.
need_nginx() {
  PATH="$PATH:/usr/sbin"
  has nginx && has openssl || install_packages nginx openssl
}
