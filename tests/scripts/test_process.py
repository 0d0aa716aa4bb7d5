"""Whatever a script does to its own process, its run ends by name and the worker is unharmed."""

import subprocess
from pathlib import Path

import pytest

from onceward import Limits
from tests.scripts.phone import body, is_running
from tests.support.waiting import until

CHANNEL = "import os, sys, time; channel = int(sys.argv[1])\n"


@pytest.mark.parametrize(
    ("source", "code", "said"),
    [
        ("exit(2)", "script_error", "SystemExit on line 2"),
        ("input()", "script_error", "EOFError"),
        ("raise ValueError('\\0\\ud800' * 9999)", "script_error", "more characters"),
        ("main(ctx, inputs)", "script_error", "RecursionError"),
        ("return {1, 2}", "script_error", "as its result was encoded"),
        ("ctx.checkpoint('a', float('nan'))", "script_error", "ValueError"),
        ("import onceward", "script_error", "ModuleNotFoundError"),
        ("import os; os.fork()", "script_error", "may not start a process"),
        ("import subprocess; subprocess.run('true')", "script_error", "may not start a process"),
        ("f = open('f', 'wb', 0); f.seek(2**27); f.write(b'x')", "script_error", "too large"),
        ("import os; os._exit(0)", "child_crashed", "status 0"),
        ("import os; os.abort()", "child_crashed", "signal 6"),
        ("import os; os.killpg(0, 9)", "child_crashed", "was killed"),
        ("bytearray(2**30)", "memory_limit", "line 2"),
        ("while True: print('x' * 9999)", "output_limit", "Print less"),
        ("return 'x' * 5 * 2**20", "message_limit", "Send less"),
        ("ctx.checkpoint('')", "invalid_request", "name"),
        ("ctx.checkpoint('a', eval('[' * 70 + ']' * 70))", "invalid_request", "nests deeper"),
        (CHANNEL + "os.write(channel, b'\\xff\\0junk\\n')", "invalid_request", "JSON"),
        (CHANNEL + "os.write(channel, b'[' * 99999 + b'\\n')", "invalid_request", "JSON"),
        (CHANNEL + "while True: os.write(channel, b'x' * 65536)", "message_limit", "Send less"),
        (CHANNEL + "os.close(channel)", "child_crashed", "status 1"),
    ],
    ids=lambda value: value.removeprefix(CHANNEL)[:24],
)
def test_a_misbehaving_script_fails_by_name(phone, source, code, said):
    error = phone.run(body(source)).error
    assert (error.code, said in error.message) == (code, True), error


@pytest.mark.parametrize(
    "source",
    [
        "while True: pass",
        "import os, signal; os.killpg(0, signal.SIGSTOP)",
        "n = 0\nwhile True: ctx.checkpoint('again', n := n + 1)",
    ],
)
def test_a_script_that_never_ends_meets_its_time_limit(phone, monkeypatch, source):
    monkeypatch.setattr("onceward.tasks.scripts.process._EXIT_SECONDS", 0.05)
    assert phone.run(body(source), limits=Limits(seconds=0.2)).error.code == "time_limit"


def test_what_a_script_prints_is_kept_and_does_not_reach_the_worker(phone, capfd):
    status = phone.run(body("import os; print('é', end=''); os.write(2, b'\\xff')"))
    assert phone.rig.client.read_artifact(status.output.id) == "é".encode() + b"\xff"
    assert (status.status, capfd.readouterr()) == ("completed", ("", ""))


def test_a_script_has_no_credentials_and_nothing_of_onceward(phone, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    source = "import os, sys; return [dict(os.environ), list(sys.modules), os.getcwd()]"
    environment, modules, folder = phone.scripts.result(phone.run(body(source)).script_id)
    assert "secret" not in environment.values() and "PATH" not in environment
    assert not [name for name in modules if name.startswith(("onceward", "pydantic", "site"))]
    assert not Path(folder).exists()


def test_nothing_of_a_script_outlives_its_run(phone):
    source = """
        import ctypes, os, threading, time
        threading.Thread(target=time.sleep, args=[600]).start()
        forked = ctypes.PyDLL(None).fork()
        if forked == 0:
            time.sleep(600)
        return [forked, os.getpid(), os.getppid()]
    """
    pids = phone.scripts.result(phone.run(body(source)).script_id)
    until(lambda: not any(map(is_running, pids)))


def test_a_run_leaves_no_descriptor_open(phone):
    node = phone.node()
    phone.execute(phone.start(), node=node)
    before = len(list(Path("/dev/fd").iterdir()))
    for _ in range(3):
        phone.execute(phone.start(body("exit()")), node=node)
    assert len(list(Path("/dev/fd").iterdir())) <= before


def test_a_process_that_cannot_be_started_fails_the_run_by_name(phone, monkeypatch):
    def no_room(*_, **__):
        raise BlockingIOError(11, "Resource temporarily unavailable")

    monkeypatch.setattr(subprocess, "Popen", no_room)
    error = phone.run().error
    assert (error.code, "temporarily unavailable" in error.message) == ("child_crashed", True)
