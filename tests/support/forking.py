"""Python programs that start at once, as forks of a process that has the libraries loaded.

Each is a real process with a group, an environment and a log of its own, which a test may kill or
freeze. Only the imports are saved, which are most of what a short-lived worker costs. A test of
what happens at import, or of differing hash seeds, needs a plain `ChildProcess`.
"""

import json
import os
import select
import socket
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from onceward.workers.servers import ChildProcess

ROOT = Path(__file__).parents[2]


def _interpreter_settings(env):
    return {name: value for name, value in env.items() if name.startswith("PYTHON")}


_ENVIRONMENT = _interpreter_settings(os.environ)


class PythonProcess(ChildProcess):
    """`python -m MODULE ARGUMENTS`, in the repository's root."""

    def __init__(self, module, arguments, log, *, env=None):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        super().__init__(command, log, env=dict(os.environ if env is None else env), cwd=ROOT)

    @staticmethod
    def _spawn(command, *, stdout, env, **options):
        # On macOS, the system's libraries do not survive a fork.
        if sys.platform == "linux" and _interpreter_settings(env) == _ENVIRONMENT:
            return _Fork(command, stdout, env)
        return subprocess.Popen(command, stdout=stdout, env=env, **options)


class _Fork:
    """What `ChildProcess` uses of `subprocess.Popen`."""

    def __init__(self, command, log, env):
        self._command, self._status = command, None
        ours, theirs = socket.socketpair()
        with ours, theirs:
            socket.send_fds(_server()[0], [b"."], [theirs.fileno(), log.fileno()])
            request = {"module": command[2], "arguments": command[3:], "env": env}
            ours.sendall(f"{json.dumps(request)}\n".encode())
            self._replies = ours.makefile("rb", buffering=0)
        if not (pid := self._replies.readline()):
            raise RuntimeError("The fork server has died. Its error is in the captured output.")
        self.pid = int(pid)

    def wait(self, timeout=None):
        if self._status is None:
            replies = select.poll()
            replies.register(self._replies, select.POLLIN)
            if not replies.poll(None if timeout is None else timeout * 1000):
                raise subprocess.TimeoutExpired(self._command, timeout)
            with self._replies:
                self._status = int(self._replies.readline())
        return self._status

    def send_signal(self, number):
        try:
            self.wait(0)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)


@cache
def _server():
    ours, theirs = socket.socketpair()
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    with theirs:
        return ours, subprocess.Popen(
            [sys.executable, "-m", "tests.support.fork_server"],
            stdin=theirs,
            env=inherited | _ENVIRONMENT,
            cwd=ROOT,
            start_new_session=True,
        )
