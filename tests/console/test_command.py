import os
import re
import socket
import sys

import httpx2
import pytest

from onceward import cli
from onceward.cli.common import ExitCode
from tests.support.forking import PythonProcess

VARIABLE = "ONCEWARD_CONSOLE_TOKEN"


def test_with_no_token_it_makes_one_and_serves_on_loopback(sqlite_url, redis_url, tmp_path):
    urls = ["--database-url", sqlite_url, "--broker-url", redis_url]
    arguments, env = ["console", "--port", "0", *urls], {**os.environ, VARIABLE: ""}
    with PythonProcess("onceward", arguments, tmp_path / "log", env=env) as process:
        process.wait_until(lambda: "sign in with" in process.output())
        said = r"is at (http://127\.0\.0\.1:\d+)\n.*sign in with: (\S+)"
        url, token = re.search(said, process.output()).groups()
        with httpx2.Client(
            base_url=url, follow_redirects=True, timeout=60, trust_env=False
        ) as site:
            assert site.get("/").status_code == 401
            page = site.post("/sign-in", data={"name": "me", "token": token})
            assert "Nothing needs a person." in page.text


@pytest.mark.parametrize("token", ["", "short"])
def test_beyond_loopback_it_needs_a_long_token(token, monkeypatch, capsys):
    monkeypatch.setenv(VARIABLE, token)
    assert cli.run(["console", "--address", "0.0.0.0"]) == ExitCode.MISCONFIGURED
    assert VARIABLE in capsys.readouterr().err


def test_without_the_extra_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert cli.run(["console"]) == ExitCode.MISCONFIGURED
    assert "onceward[web]" in capsys.readouterr().err


def test_a_port_in_use_is_named(sqlite_url, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        status = cli.run(["console", "--port", port, "--database-url", sqlite_url])
    assert status == ExitCode.MISCONFIGURED and port in capsys.readouterr().err
