"""`demo` and `dev`, as real processes."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from onceward import Client
from onceward.cli import run
from onceward.cli.demo import scenes, shop
from onceward.workers.servers import ChildProcess, free_port
from tests.support.waiting import until

APP = """
from onceward import Agent, Fleet
from onceward.testing import ScriptedModel

fleet = Fleet([Agent("support", model=ScriptedModel(["Hello."]))])
"""


@pytest.fixture
def start(no_settings, tmp_path_factory):
    with ExitStack() as processes:

        def start(*arguments, **variables):
            log = tmp_path_factory.mktemp("logs") / "log"
            command = [sys.executable, "-m", "onceward", *map(str, arguments)]
            return processes.enter_context(ChildProcess(command, log, env=os.environ | variables))

        yield start


def living():
    """The parent of each process, by its id."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = [line.split() for line in listing.splitlines()]
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def children(process):
    return {pid for pid, parent in living().items() if parent == process.pid}


def test_the_demo_needs_no_redis_ignores_settings_and_leaves_nothing(start, tmp_path):
    for name in ("models", "tasks", "workers"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported by mistake')")
    before = set(tmp_path.iterdir())
    demo = start(
        "demo",
        PATH="",
        TMPDIR=str(tmp_path),
        ONCEWARD_DATABASE_URL="nonsense",
        ONCEWARD_LEASE_SECONDS="nonsense",
    )
    demo.wait_until(lambda: "A worker dies" in demo.output(), 90)
    started = children(demo)

    assert demo.wait(90) == 0, demo.output()
    for expected in ("made of files", "from the reconciler", "refunded exactly once"):
        assert expected in demo.output()
    assert started and not started & living().keys()
    assert set(tmp_path.iterdir()) == before


def test_the_demo_fails_if_the_refund_is_repeated(no_settings, tmp_path, monkeypatch, capsys):
    """The same shop, but its refund claims to be safe to run again."""
    source = Path(shop.__file__).read_text()
    careless = source.replace("@tool\ndef refund", '@tool(recovery="idempotent")\ndef refund')
    careless = careless.replace("@refund.reconciler", "").replace("time.sleep(10)", "time.sleep(2)")
    (app := tmp_path / "careless.py").write_text(careless)
    monkeypatch.setattr(scenes, "APP", str(app))

    assert run(["demo", "--json"]) == 1
    error = json.loads(capsys.readouterr().err)["error"]
    assert error["code"] == "demo_failed" and "instead of repeating it" in error["message"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_dev_serves_its_folder_and_leaves_no_process(start, tmp_path, monkeypatch, capsys, number):
    (folder := tmp_path / "my shop %41 #1?").mkdir()
    monkeypatch.chdir(folder)
    (folder / "shop.py").write_text(APP)
    port = free_port()
    without_redis = {"PATH": ""} if number == signal.SIGTERM else {}
    dev = start("dev", "shop:fleet", "--flower-port", port, **without_redis)
    dev.wait_until(lambda: "Onceward is running" in dev.output(), 90)
    started = children(dev)
    assert 'onceward submit support "Hello" --wait' in dev.output()
    assert ("filesystem://" in dev.output()) == bool(without_redis)

    with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/healthcheck") as page:
        assert page.status == 200
    with Client("alice") as client:
        assert client._scope.backend.settings.broker_url in dev.output()
        assert client.wait(client.submit("support", "Hi", key="k").run_id, 60).text == "Hello."
    assert run(["submit", "support", "Hi", "--timeout", "60"]) == 0
    assert run(["dev", "shop:fleet"]) == 4
    out, err = capsys.readouterr()
    assert out == "Hello.\n" and "already running" in err and "warning" not in err

    dev.send_signal(number)
    assert dev.wait(60) == (-number if number == signal.SIGKILL else 0)
    assert len(started) >= 2
    until(lambda: not started & living().keys())


def test_dev_reports_an_app_that_does_not_import(start):
    dev = start("dev", "missing:fleet", "--flower-port", free_port())
    assert dev.wait(90) == 6
    (line,) = dev.output().splitlines()
    assert "Cannot import 'missing'" in line
