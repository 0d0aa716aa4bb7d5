"""Removing one guard at a time from a copy of the source, and running the test that must notice."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.guards.entries import ROOT, Guard

_COPIED = ("onceward", "models", "tasks", "workers", "tests")
_TEST_SECONDS = 120
_LEAST_PATIENCE_SECONDS = 8
_PATIENCE = 4
"""A test hangs once it has taken this many times as long as it did with the guard in place."""


@dataclass(frozen=True)
class Verdict:
    guard: Guard
    word: str
    """Either "noticed", "UNNOTICED", or "UNCLEAR" when the run shows neither."""
    detail: str


def check(guards, jobs=1):
    """Give a verdict on each guard, in order."""
    with TemporaryDirectory(prefix="onceward-guards-") as folder:
        intact = Path(folder, "intact")
        for name in _COPIED:
            # The links in onceward/ are relative, so in the copy they lead to the copy.
            shutil.copytree(ROOT / name, intact / name, symlinks=True)
        shutil.copy(ROOT / "pyproject.toml", intact)
        before = _run(intact, dict.fromkeys(it.test for it in guards), _TEST_SECONDS)
        pool = ThreadPoolExecutor(jobs)
        try:
            yield from pool.map(partial(_judge, intact, *before), guards)
        finally:
            pool.shutdown(cancel_futures=True)


def _judge(intact, endings, output, guard):
    before = endings.get(guard.test)
    if before is None or before["symptom"]:
        why = _describe(before) if before else output
        return Verdict(guard, "UNCLEAR", f"Its test does not pass with the guard in place. {why}")
    try:
        text = guard.removed_from(intact)
    except (LookupError, FileNotFoundError) as error:
        return Verdict(guard, "UNCLEAR", str(error))
    seconds = _TEST_SECONDS
    if guard.symptom == "Timeout":
        seconds = max(_PATIENCE * before["seconds"], _LEAST_PATIENCE_SECONDS)
    with TemporaryDirectory(dir=intact.parent) as folder:
        copy = Path(folder, "copy")
        shutil.copytree(intact, copy, symlinks=True, copy_function=os.link)
        _replace(copy / guard.file, text)
        endings, output = _run(copy, [guard.test], seconds)
    if (after := endings.get(guard.test)) is None:
        return Verdict(guard, "UNCLEAR", f"Its test did not run. {output}")
    if after["symptom"] is None:
        return Verdict(guard, "UNNOTICED", f"{guard.test} still passes.")
    if after["symptom"] != guard.symptom:
        return Verdict(guard, "UNCLEAR", f"Expected {guard.symptom}, not {_describe(after)}")
    return Verdict(guard, "noticed", _describe(after))


def _replace(path, text):
    """The file is a hard link, which other copies share. So is its bytecode."""
    for shared in (path, *path.parent.glob(f"__pycache__/{path.stem}.*")):
        shared.unlink()
    path.write_text(text)


def _describe(ending):
    return f"{ending['symptom']}: {ending['message'][:100]}"


def _run(root, tests, seconds):
    """How each test that got past its set-up ended, and the last of what pytest said."""
    ignored = ("PYTEST_", "PYTHONDONTWRITEBYTECODE")
    env = {name: value for name, value in os.environ.items() if not name.startswith(ignored)}
    # Workers and the fork server inherit the path. Other plugins would double the time to start.
    env |= {"PYTHONPATH": str(root), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [
        *(sys.executable, "-m", "pytest", "-q", "--tb=line", "--show-capture=no"),
        *("-p", "pytest_timeout", "-p", "tests.guards.reporter", "-p", "no:cacheprovider"),
        *(f"--timeout={seconds:.0f}", "-o", "timeout_func_only=true"),
        *(f"--basetemp={root.with_name('scratch')}", *tests),
    ]
    log, report = root.with_name("pytest.log"), root / "endings.json"
    with log.open("w") as output:
        try:
            limit = (len(tests) + 1) * _TEST_SECONDS
            subprocess.run(command, cwd=root, env=env, stdout=output, stderr=output, timeout=limit)
        except subprocess.TimeoutExpired:
            return {}, "pytest did not end."
    endings = json.loads(report.read_text()) if report.exists() else {}
    report.unlink(missing_ok=True)
    return endings, log.read_text()[-1000:].strip()
