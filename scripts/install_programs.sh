#!/bin/sh
# Usage: install_programs.sh [redis] [postgresql] [pgbouncer] [chromium] [docker-compose] [npm]
# Installs those that are missing, with apt or Homebrew. The tests start private servers, so no
# system service is left running. A program found under another name gets its usual one in
# .tools/bin, which the Makefile puts on PATH.
set -eu
cd "$(dirname "$0")/.."
tools=$PWD/.tools
PATH=$tools/bin:$PATH:/usr/sbin

have() { command -v "$1" >/dev/null 2>&1; }

# Usage: wrap NAME PROGRAM [ARGUMENT]
wrap() {
    mkdir -p "$tools/bin"
    printf '#!/bin/sh\nexec "%s" %s "$@"\n' "$2" "${3:-}" >"$tools/bin/$1"
    chmod +x "$tools/bin/$1"
}

found() {
    case $1 in
    redis) have redis-server || have valkey-server ;;
    postgresql) .venv/bin/python -c \
        'from tests.support.postgres import find_postgres; raise SystemExit(not find_postgres())' ;;
    pgbouncer | npm) have "$1" ;;
    chromium)
        have chromium && return
        for other in chromium-browser google-chrome \
            "/Applications/Chromium.app/Contents/MacOS/Chromium" \
            "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
            have "$other" && wrap chromium "$other" && return
        done
        return 1
        ;;
    docker-compose)
        docker-compose version >/dev/null 2>&1 && return
        docker compose version >/dev/null 2>&1 && wrap docker-compose docker compose
        ;;
    *) echo "Unknown program: $1" >&2 && exit 2 ;;
    esac
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

with_apt() {
    # Debian starts a server as it installs it, unless this file says not to.
    policy=/usr/sbin/policy-rc.d
    if [ ! -e $policy ]; then
        trap 'as_root rm -f $policy' EXIT
        trap 'exit 130' HUP INT TERM
        printf '#!/bin/sh\nexit 101\n' | as_root tee $policy >/dev/null
        as_root chmod +x $policy
    fi
    packages=$(echo "$*" | sed 's/redis/redis-server/')
    # One unreachable source fails the update, though the others may have all that we need.
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends $packages >/dev/null
    # Nor should they start at the next boot.
    if [ -d /run/systemd/system ]; then
        for package in $packages; do
            case $package in
            redis-server | postgresql | pgbouncer) as_root systemctl disable --quiet "$package" ;;
            esac
        done
    fi
}

with_brew() {
    for program; do
        case $program in
        postgresql) brew install postgresql@17 ;;
        chromium) brew install --cask google-chrome ;;
        npm) brew install node ;;
        *) brew install "$program" ;;
        esac
    done
}

missing=
for program; do
    found "$program" && continue
    # Debian 12 has only Compose 1, which predates parts of the Compose specification.
    if [ "$program" = docker-compose ] && have micromamba; then
        echo "Installing docker-compose from conda-forge into .tools/compose"
        if micromamba create --yes --quiet --prefix "$tools/compose" \
            --override-channels --channel conda-forge docker-compose; then
            wrap docker-compose "$(find "$tools/compose" -type f -name docker-compose | head -n 1)"
            continue
        fi
    fi
    missing="$missing $program"
done
[ -n "$missing" ] || exit 0

if have apt-get && { [ "$(id -u)" = 0 ] || have sudo; }; then
    echo "Installing with apt-get, as root:$missing"
    with_apt $missing
elif have brew; then
    echo "Installing with Homebrew:$missing"
    with_brew $missing
fi

for program in $missing; do
    found "$program" && continue
    echo "Could not install $program. Install these and try again:$missing" >&2
    exit 1
done
