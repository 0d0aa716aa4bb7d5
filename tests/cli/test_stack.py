"""`demo` and `dev`, as real processes."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import httpx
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


@pytest.mark.long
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


@pytest.mark.parametrize(
    "number",
    [
        signal.SIGINT,
        *(pytest.param(it, marks=pytest.mark.long) for it in (signal.SIGTERM, signal.SIGKILL)),
    ],
)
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
    console, token = re.search(r"Console +(\S+)  \(sign in with (\S+)\)", dev.output()).groups()
    with httpx.Client(base_url=console, follow_redirects=True, trust_env=False) as browser:
        assert "The fleet is" in browser.post("/sign-in", data={"name": "me", "token": token}).text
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


@pytest.mark.long
def test_dev_reports_an_app_that_does_not_import(start):
    dev = start("dev", "missing:fleet", "--flower-port", free_port())
    assert dev.wait(90) == 6
    (line,) = dev.output().splitlines()
    assert "Cannot import 'missing'" in line


RELOADED_APP = """
import os, pathlib, time
from onceward import Agent, Fleet, tool
from onceward.testing import Call, ScriptedModel

@tool
def refund() -> str:
    with open("refunds", "a") as file:
        file.write("one\\n")
    while not pathlib.Path("release").exists():
        time.sleep(0.05)
    return "Refunded."

words = ["first", os.environ.get("SHOP_KEY", "-")[-1], os.environ["SHOP_REGION"]]
model = ScriptedModel([Call(refund), " ".join(words)])
fleet = Fleet([Agent("support", model=model, tools=[refund])])
"""
ENV_FILE = """
ONCEWARD_APP=shop:fleet
ONCEWARD_CONCURRENCY=3
ONCEWARD_DATABASE_URL=sqlite:///hunter2.db
export SHOP_KEY="hunter2-a"
SHOP_REGION=hunter2

hunter2
"""


def test_dev_reads_its_env_file_and_follows_each_save_with_no_effect_repeated(start, tmp_path):
    app, env_file = tmp_path / "shop.py", tmp_path / ".env"
    app.write_text(RELOADED_APP + "def broken(:")
    env_file.write_text(ENV_FILE)
    dev = start("dev", "--flower-port", free_port(), SHOP_REGION="real")

    def said(text, times=1):
        dev.wait_until(lambda: dev.output().count(text) >= times, 90)

    said("Waiting for the next save")
    assert "SyntaxError" in dev.output() and "line 8." in dev.output()
    assert "wins over .env for SHOP_REGION." in dev.output()
    app.write_text(RELOADED_APP)
    said("Onceward is running")
    said("3 slots")

    with Client("alice") as client:
        run_id = client.submit("support", "Refund", key="1").run_id
        until((tmp_path / "refunds").exists)
        app.write_text(RELOADED_APP.replace("first", "second"))
        said("The old worker is finishing")
        (tmp_path / "release").touch()
        assert client.wait(run_id, 90).text == "second a real"
        assert not {"effect/unknown", "run/takeover"} & {it.type for it in client.events(run_id)}
        assert (tmp_path / "refunds").read_text() == "one\n"

        said("Reloaded.")
        env_file.write_text("ONCEWARD_LOG_LEVEL=error", encoding="utf-16")
        said("not UTF-8")
        run_id = client.submit("support", "Refund", key="2").run_id
        env_file.write_text("ONCEWARD_LOG_LEVEL=error")
        said("Reloaded.", 2)
        assert client.wait(run_id, 90).text == "second - real"

    dev.send_signal(signal.SIGINT)
    assert dev.wait(60) == 0
    assert "hunter2" not in dev.output() and not (tmp_path / "hunter2.db").exists()


@pytest.mark.long
def test_dev_without_reloading_ends_with_its_worker(start, tmp_path):
    (tmp_path / "shop.py").write_text("import os\nraise SystemExit(os.environ['WHY'])")
    (tmp_path / ".env").write_text("WHY=default")
    (tmp_path / "other.env").write_text("WHY=chosen")
    dev = start("dev", "shop", "--no-reload", "--env-file=other.env", "--flower-port", free_port())
    assert dev.wait(90) == 6 and "chosen" in dev.output()


@pytest.mark.parametrize("arguments", [[], ["shop", "--env-file=none"], ["shop", "--watch="]])
def test_dev_refuses_bad_arguments_before_it_starts_anything(no_settings, tmp_path, arguments):
    assert run(["dev", *arguments]) == 2
    assert not list(tmp_path.iterdir())
