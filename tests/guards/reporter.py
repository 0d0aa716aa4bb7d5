"""The pytest plugin through which a run in a copy of the source tells how each test ended."""

import json
import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

_endings = {}


def pytest_sessionstart(session):
    """The checkout is installed too, and must not be what is tested."""
    for name in ("onceward.core", "onceward.models", "onceward.tasks", "onceward.workers", "tests"):
        origin = Path(find_spec(name).origin).resolve()
        if not origin.is_relative_to(session.config.rootpath.resolve()):
            raise pytest.UsageError(f"{name} comes from {origin}, and not from the copy.")


def pytest_runtest_makereport(item, call):
    if call.when == "call":
        error = call.excinfo
        _endings[item.nodeid] = {
            "symptom": error and _symptom(error),
            "message": str(error.value).partition("\n")[0] if error else "",
            "seconds": call.duration,
        }


def _symptom(error):
    if error.errisinstance(pytest.fail.Exception):
        return "Timeout" if str(error.value).startswith("Timeout") else "AssertionError"
    return error.typename


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    (config.rootpath / "endings.json").write_text(json.dumps(_endings))
    sys.stdout.flush()
    # The servers have stopped. Python would now wait for the threads that a failed test left.
    os._exit(0)
