"""Checking a script's syntax at a bounded cost to the caller.

Python's compiler holds the GIL and cannot be interrupted. It takes quadratic time over a long
f-string, call or pattern, and exponential time over nested `finally` blocks, which it copies.
"""

import json
import signal
import subprocess
import sys
from pathlib import Path

from onceward.core.errors import InputTooLarge, Unavailable
from onceward.core.limits import KIB
from onceward.core.scripts import syntax
from onceward.core.scripts.limits import COMPILE_SECONDS, MEMORY_BYTES

_HARMLESS_CHARACTERS = 8 * KIB


def find_problem(source: str, entry: str) -> str | None:
    if len(source) <= _HARMLESS_CHARACTERS and "finally" not in source:
        return syntax.find_problem(source, entry)
    # The syntax tree takes more room than the script's own process will need.
    limits = {"seconds": COMPILE_SECONDS, "memory_bytes": 2 * MEMORY_BYTES}
    job = json.dumps({"source": source, "entry": entry, **limits}).encode()
    try:
        child = subprocess.run(
            [_python(), "-I", "-S", "-B", syntax.__file__], input=job, capture_output=True
        )
    except OSError as error:
        raise _unchecked(f"could not be started ({error.strerror})") from None
    if child.returncode == -signal.SIGPROF:
        raise InputTooLarge(
            f"The source takes more than the limit of {COMPILE_SECONDS:g} seconds to compile. "
            "Split its longest f-string or statement, or pass its data as inputs."
        )
    if not child.stdout:
        raise _unchecked(f"ended with status {child.returncode}")
    problem: str | None = json.loads(child.stdout)
    return problem


def _python() -> str:
    """Under uWSGI or mod_wsgi, `sys.executable` may be the server."""
    name = f"python{sys.version_info.major}.{sys.version_info.minor}"
    installed = Path(sys.base_exec_prefix, "bin", name)
    return str(installed) if installed.is_file() else sys.executable


def _unchecked(how: str) -> Unavailable:
    message = f"The process that checks a script's syntax {how}. Nothing was stored. Try again."
    return Unavailable(message, code="syntax_check_failed")
