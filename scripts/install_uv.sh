#!/bin/sh
# Usage: install_uv.sh PYTHON DIRECTORY
# Installs uv with pip into a virtual environment of its own, and changes nothing outside it.
set -eu
python=$1
directory=$2

fail() {
    echo "$*" >&2
    exit 1
}

"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
    fail "Onceward needs Python 3.11 or later, and '$python' is not that." \
        "Name another: make PYTHON=python3.12 ..."

echo "Installing uv into $directory"
# Debian and Ubuntu ship Python without ensurepip. Another pip or uv can stand in for it.
if "$python" -c 'import ensurepip' 2>/dev/null; then
    "$python" -m venv --clear "$directory"
    set -- "$directory/bin/python" -m pip install --disable-pip-version-check
else
    "$python" -m venv --clear --without-pip "$directory"
    if "$python" -m pip --python "$directory" --version >/dev/null 2>&1; then
        set -- "$python" -m pip --python "$directory" install --disable-pip-version-check
    elif uv --version >/dev/null 2>&1; then
        set -- uv pip install --python "$directory"
    else
        fail "'$python' has neither ensurepip nor a recent pip, so uv cannot be installed." \
            "On Debian or Ubuntu, run 'sudo apt-get install python3-venv' and try again."
    fi
fi
"$@" --quiet 'uv>=0.9,<1'
