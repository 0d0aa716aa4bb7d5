"""A whole stack on one machine: SQLite, a private broker, workers and Flower."""

import fcntl
import os
import signal
import socket
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from urllib.parse import quote

from onceward.core.errors import ConfigurationError, Conflict, Unavailable
from onceward.core.settings import DEV_BROKER_FILE, DEV_FOLDER
from onceward.models.database import Database
from onceward.models.fleet import served_agents
from onceward.models.migrate import migrate
from onceward.workers.servers import LOOPBACK, ChildProcess, RedisServer, find_redis, free_port

URL_VARIABLES = ("ONCEWARD_DATABASE_URL", "ONCEWARD_BROKER_URL", "ONCEWARD_ARTIFACT_URL")
_FLOWER_PORT = 5555


class LocalStack:
    """A migrated database and a broker in a folder. What it starts ends with `closing`."""

    def __init__(self, folder: Path, closing: ExitStack, *, redis_port: int | None = None) -> None:
        self.folder, self._closing = folder.absolute(), closing
        self.database_url = "sqlite:///" + quote(str(self.folder / "onceward.db"))
        self.redis: RedisServer | None = None
        migrate(self.database_url)
        if find_redis():
            self.redis = closing.enter_context(RedisServer(self.folder, port=redis_port))
            self.broker_url = self.redis.url
        else:
            self.broker_url = "filesystem://" + quote(str(self.folder / "broker"))

    def start(
        self, name: str, *arguments: str, cwd: Path | None = None, **variables: str
    ) -> ChildProcess:
        """Start `onceward ARGUMENTS` on this stack, logging to NAME.log."""
        inherited = {key: value for key, value in os.environ.items() if key not in URL_VARIABLES}
        own = {
            "ONCEWARD_DATABASE_URL": self.database_url,
            "ONCEWARD_BROKER_URL": self.broker_url,
            "PYTHONUNBUFFERED": "1",
        }
        log = self.folder / f"{name}.log"
        log.unlink(missing_ok=True)
        # -P, or a module in the working folder could stand in for one that Onceward imports.
        command = [sys.executable, "-P", "-m", "onceward", *arguments]
        process = ChildProcess(command, log, env=inherited | own | variables, cwd=cwd)
        process.name = name
        self._closing.callback(process.kill)
        return process


@dataclass(frozen=True, slots=True, kw_only=True)
class DevStack:
    agents: Sequence[str]
    database_url: str
    broker_url: str
    flower_url: str
    logs: Path


def is_ready(worker: ChildProcess) -> bool:
    return "is ready" in worker.output()


@contextmanager
def interruptible() -> Iterator[None]:
    """Treat SIGTERM as Ctrl-C, so that both unwind the stack."""
    numbers = (signal.SIGINT, signal.SIGTERM)
    before = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def run_dev(
    app: str,
    *,
    flower_port: int | None,
    on_ready: Callable[[DevStack], None],
    on_log: Callable[[str], None],
) -> int:
    """Serve until interrupted, and return 0; or until the worker ends, and return its status."""
    with interruptible(), suppress(KeyboardInterrupt), ExitStack() as closing:
        lock = closing.enter_context(_exclusive())
        # The same port as last time, so that a running backend finds the broker again.
        last_port = lock.read()
        redis_port = _available(int(last_port)) if last_port.isdecimal() else free_port()
        lock.truncate(0)
        print(redis_port, end="", file=lock, flush=True)
        stack = LocalStack(DEV_FOLDER, closing, redis_port=redis_port)
        closing.callback(DEV_BROKER_FILE.unlink, missing_ok=True)
        DEV_BROKER_FILE.write_text(stack.broker_url)

        port = flower_port or _available(_FLOWER_PORT)
        worker = stack.start("worker", "worker", app)
        flower = stack.start("flower", "flower", "--port", str(port))
        servers = [flower, *([stack.redis.process] if stack.redis else [])]
        with _relaying(worker.log, on_log) as relay:
            try:
                announced = False
                while (status := worker.wait(0.1)) is None:
                    relay()
                    _check_running(servers)
                    if not announced and is_ready(worker) and "Flower is at" in flower.output():
                        on_ready(_describe(stack, port))
                        announced = True
                return status if status >= 0 else 128 - status
            except KeyboardInterrupt:
                worker.stop()  # A second Ctrl-C cuts the drain short.
    return 0


def _describe(stack: LocalStack, flower_port: int) -> DevStack:
    database = Database(stack.database_url)
    try:
        agents = database.read(served_agents)
    finally:
        database.close()
    return DevStack(
        agents=agents,
        database_url=stack.database_url,
        broker_url=stack.broker_url,
        flower_url=f"http://{LOOPBACK}:{flower_port}",
        logs=stack.folder,
    )


@contextmanager
def _exclusive() -> Iterator[IO[str]]:
    try:
        DEV_FOLDER.mkdir(mode=0o700, exist_ok=True)
        (DEV_FOLDER / ".gitignore").write_text("*\n")
        lock = (DEV_FOLDER / "dev.lock").open("a+")
    except OSError as error:
        raise ConfigurationError(
            f"Cannot write to {DEV_FOLDER.absolute()}: {error.strerror}. Use another folder."
        ) from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(
                "`onceward dev` is already running in this folder. Stop it first.",
                code="dev_running",
            ) from None
        lock.seek(0)
        yield lock


def _available(port: int) -> int:
    """This port, or another if it is taken."""
    with suppress(OSError, OverflowError), socket.create_server((LOOPBACK, port)):
        return port
    return free_port()


@contextmanager
def _relaying(log: Path, on_log: Callable[[str], None]) -> Iterator[Callable[[], None]]:
    with log.open(errors="replace") as file:

        def relay() -> None:
            for line in file:
                on_log(line.rstrip("\n"))

        yield relay
        relay()


def _check_running(servers: list[ChildProcess]) -> None:
    for server in servers:
        if not server.running:
            last_line = server.output().strip().rpartition("\n")[2]
            raise Unavailable(
                f"{server.name} has exited. Its log, {server.log}, ends: {last_line}",
                code="server_failed",
            )
