"""Private servers: child processes on loopback that end when their parent does."""

import contextlib
import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self

from onceward.core.errors import ConfigurationError, Unavailable

LOOPBACK = "127.0.0.1"

# Below the range that systems give to outgoing connections, one of which could otherwise take the
# port before the server binds it, or while the server restarts.
_PORTS = range(12_000, 32_000)

# The read ends when the parent does, however it dies. Unlike Linux's parent-death signal, this
# works on macOS, and does not fire when only the thread that started the child ends.
_WATCHDOG = 'read _; kill -s "$1" -- "-$2"; kill -s CONT -- "-$2"'


def free_port() -> int:
    """Return a loopback port that nothing uses at this moment."""
    for _ in range(100):
        port = secrets.choice(_PORTS)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind((LOOPBACK, port))
            return port
    raise Unavailable(f"No port on {LOOPBACK} could be bound.", code="server_failed")


class ChildProcess:
    """A program, started at once in a process group of its own, that writes to a log file.

    `env` replaces the environment. `user` and `group` need root. The group gets `orphan_signal`
    if this process dies first.
    """

    _spawn: Callable[..., "subprocess.Popen[bytes]"] = subprocess.Popen

    def __init__(
        self,
        command: Sequence[str | Path],
        log: Path,
        *,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        user: int | None = None,
        group: int | None = None,
        orphan_signal: signal.Signals = signal.SIGKILL,
    ) -> None:
        self.name = Path(command[0]).name
        self.log = log
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("ab") as output:
            self._log_start = output.tell()
            self._process = self._spawn(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env=env,
                cwd=cwd,
                user=user,
                group=group,
                extra_groups=None if user is None else [],
                start_new_session=True,
            )
        self.pid = self._process.pid
        signal_name = orphan_signal.name.removeprefix("SIG")
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, "onceward-watchdog", signal_name, str(self.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def running(self) -> bool:
        return self.wait(0) is None

    def output(self) -> str:
        """What the program has written so far, without earlier runs that used the same log."""
        with self.log.open("rb") as log:
            log.seek(self._log_start)
            return log.read().decode(errors="replace")

    def wait(self, timeout: float | None = None) -> int | None:
        """Return the exit status, or None if the program still runs after `timeout` seconds."""
        try:
            status = self._process.wait(timeout)
        except subprocess.TimeoutExpired:
            return None
        self._release_group()
        return status

    def wait_until(self, ready: Callable[[], object], timeout: float = 60) -> None:
        """Wait for start-up. If it fails, end the program and raise with the end of its log."""
        deadline = time.monotonic() + timeout
        while not ready():
            status = self.wait(0.02)
            if status is None and time.monotonic() < deadline:
                continue
            self.kill()
            what = f"was not ready in {timeout:g} s" if status is None else f"exited with {status}"
            raise Unavailable(
                f"{self.name} {what}. Its log, {self.log}, ends:\n{self.output()[-2000:]}",
                code="server_failed",
            )

    def send_signal(self, number: signal.Signals) -> None:
        """Signal the program alone, as a service manager would."""
        self._process.send_signal(number)

    def stop(self, timeout: float = 10, *, first: signal.Signals = signal.SIGTERM) -> None:
        """Ask the program to end, and kill it if it has not within `timeout` seconds."""
        self.send_signal(first)
        self.thaw()
        if self.wait(timeout) is None:
            self.kill()

    def kill(self) -> None:
        """End the whole group with no warning."""
        self._signal_group(signal.SIGKILL)
        self.wait()

    def freeze(self) -> None:
        """Suspend the whole group. Its sockets stay open and answer nothing."""
        self._signal_group(signal.SIGSTOP)

    def thaw(self) -> None:
        self._signal_group(signal.SIGCONT)

    def _signal_group(self, number: signal.Signals) -> None:
        # Once the group is released, its id may be given to a stranger.
        if self._watchdog.returncode is None:
            # macOS says "not permitted" of a group that holds only dead processes.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, number)

    def _release_group(self) -> None:
        self._signal_group(signal.SIGKILL)
        with self._watchdog:
            self._watchdog.kill()


def find_redis() -> str | None:
    """Return the path of `redis-server` or `valkey-server`, if PATH has one."""
    return shutil.which("redis-server") or shutil.which("valkey-server")


class RedisServer:
    """A Redis that saves nothing, so each `start` gives an empty one on the same port."""

    def __init__(self, directory: Path, *, port: int | None = None, databases: int = 16) -> None:
        self.directory = directory.absolute()
        self.port = port or free_port()
        self.databases = databases
        self._child: ChildProcess | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def url(self) -> str:
        return self.database_url(0)

    @property
    def process(self) -> ChildProcess:
        """The latest process, for its `pid`, `freeze()` and `thaw()`."""
        if self._child is None:
            raise RuntimeError("This Redis has not been started.")
        return self._child

    def database_url(self, number: int) -> str:
        return f"redis://{LOOPBACK}:{self.port}/{number}"

    def start(self) -> None:
        """Return once the server accepts connections. Does nothing if it is running."""
        if self._child is not None and self._child.running:
            return
        program = find_redis()
        if program is None:
            raise ConfigurationError(
                "Neither redis-server nor valkey-server is on PATH. Install one of them."
            )
        options = {
            "bind": LOOPBACK,
            "port": str(self.port),
            "databases": str(self.databases),
            "maxmemory-policy": "noeviction",
            "save": "",
            "appendonly": "no",
        }
        arguments = [word for name, value in options.items() for word in (f"--{name}", value)]
        child = ChildProcess(
            [program, *arguments], self.directory / "redis.log", cwd=self.directory
        )
        self._child = child
        # The log, not a PING, which another server on the same port would answer too.
        child.wait_until(lambda: "ready to accept connections" in child.output().lower())

    def stop(self) -> None:
        if self._child is not None:
            self._child.stop()

    def kill(self) -> None:
        self.process.kill()

    def restart(self) -> None:
        """Kill the server and start an empty one."""
        self.kill()
        self.start()
