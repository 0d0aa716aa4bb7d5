"""A whole stack on one machine: SQLite, a private broker, a worker, Flower and the console."""

import fcntl
import os
import re
import secrets
import signal
import socket
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import IO

from onceward.core.errors import ConfigurationError, Conflict, Unavailable
from onceward.core.settings import DEV_BROKER_FILE, DEV_FOLDER
from onceward.workers.dev.reloading import DevWorker, Terminal
from onceward.workers.dev.source_watch import SourceWatch, source_folder
from onceward.workers.dev.stack import LocalStack
from onceward.workers.servers import LOOPBACK, ChildProcess, free_port

_FLOWER_PORT = 5555
_CONSOLE_PORT = 5556
_TOKEN = "ONCEWARD_CONSOLE_TOKEN"


@dataclass(frozen=True, slots=True, kw_only=True)
class DevStack:
    agents: Sequence[str]
    database_url: str
    broker_url: str
    flower_url: str
    console_url: str | None
    """None without the extra `web`."""
    console_token: str | None
    """Unless the user set one."""
    logs: Path
    env_file: Path | None
    reloads: bool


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
    env_file: Path,
    reload: bool,
    patterns: Sequence[str],
    on_ready: Callable[[DevStack], None],
    terminal: Terminal,
) -> int:
    """Serve until interrupted, and return 0; or until the worker ends, and return its status.

    With `reload`, a worker that ends is replaced at the next save, unless APP names no code.
    """
    with interruptible(), suppress(KeyboardInterrupt), ExitStack() as closing:
        stack = _start_stack(closing)
        source, watch = source_folder(app), None
        if reload:
            watch = SourceWatch([Path.cwd(), *filter(None, [source])], env_file, patterns)
            closing.callback(watch.close)
        worker = DevWorker(stack, app, env_file, terminal, patient=reload and source is not None)
        closing.callback(worker.close)
        worker.start()

        port = flower_port or _available(_FLOWER_PORT)
        flower = stack.start("flower", "flower", "--port", str(port), defaults=worker.settings)
        servers = [flower, *([stack.redis.process] if stack.redis else [])]
        console, console_token = _start_console(stack, worker.settings)
        servers += [console] if console else []
        try:
            announced = False
            while (status := worker.tend()) is None:
                _check_running(servers)
                if (
                    not announced
                    and worker.agents is not None
                    and "Flower is at" in flower.output()
                    and (console is None or _address_of(console))
                ):
                    on_ready(
                        DevStack(
                            agents=worker.agents,
                            database_url=stack.database_url,
                            broker_url=stack.broker_url,
                            flower_url=f"http://{LOOPBACK}:{port}",
                            console_url=_address_of(console) if console else None,
                            console_token=console_token,
                            logs=stack.folder,
                            env_file=env_file if worker.variables else None,
                            reloads=reload,
                        )
                    )
                    announced = True
                if watch is None:
                    time.sleep(0.1)
                elif changed := watch.changes():
                    worker.reload(changed)
            return status
        except KeyboardInterrupt:
            worker.stop()  # A second Ctrl-C cuts the drain short.
    return 0


def _start_console(
    stack: LocalStack, settings: Mapping[str, str]
) -> tuple[ChildProcess | None, str | None]:
    if not all(map(find_spec, ("fastapi", "jinja2", "uvicorn"))):
        return None, None
    given = {**settings, **os.environ}.get(_TOKEN, "").strip()
    token = given or secrets.token_urlsafe(12)
    port = str(_CONSOLE_PORT if _available(_CONSOLE_PORT) == _CONSOLE_PORT else 0)
    console = stack.start(
        "console", "console", "--port", port, defaults=settings, ONCEWARD_CONSOLE_TOKEN=token
    )
    return console, None if given else token


def _address_of(console: ChildProcess) -> str | None:
    found = re.search(r"The console is at (\S+)\n", console.output())
    return found[1] if found else None


def _start_stack(closing: ExitStack) -> LocalStack:
    lock = closing.enter_context(_exclusive())
    # The same port as last time, so that a running backend finds the broker again.
    last_port = lock.read()
    redis_port = _available(int(last_port)) if last_port.isdecimal() else free_port()
    lock.truncate(0)
    print(redis_port, end="", file=lock, flush=True)
    stack = LocalStack(DEV_FOLDER, closing, redis_port=redis_port)
    closing.callback(DEV_BROKER_FILE.unlink, missing_ok=True)
    DEV_BROKER_FILE.write_text(stack.broker_url)
    return stack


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


def _check_running(servers: list[ChildProcess]) -> None:
    for server in servers:
        if not server.running:
            last_line = server.output().strip().rpartition("\n")[2]
            raise Unavailable(
                f"{server.name} has exited. Its log, {server.log}, ends: {last_line}",
                code="server_failed",
            )
