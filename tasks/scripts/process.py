"""A script's process, from the worker's side. Nothing that it does can block the caller."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import Executor, wait
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Literal

from onceward.core.errors import Failure
from onceward.core.scripts.limits import FILE_BYTES, MEMORY_BYTES, MESSAGE_BYTES, OUTPUT_BYTES
from onceward.core.scripts.programs import Program
from onceward.core.scripts.requests import Request, crashed, read_request

Form = Literal["json", "text", "bytes"]

_CHILD = str(Path(__file__).with_name("child.py"))
# No site packages, no folder of ours on the path, no bytecode, unbuffered.
_COMMAND = (sys.executable, "-S", "-P", "-B", "-u", _CHILD)
_LINE_BYTES = MESSAGE_BYTES + 1024
_EXIT_SECONDS = 2.0


class ScriptProcess:
    """It has one request at a time, which stands until it is answered."""

    def __init__(self, threads: Executor, on_news: Callable[[], None]) -> None:
        """Raises `OSError` if the machine has no room for another process."""
        self.heard = 0
        """The last action whose result the script knows."""
        self._on_news = on_news
        self._request: Request | None = None
        self._output = bytearray()
        self._overflowed = self._closed = False
        self._replies: SimpleQueue[tuple[bytes, bytes] | None] = SimpleQueue()
        with ExitStack() as kept, ExitStack() as given:
            folder = tempfile.mkdtemp(prefix="onceward-script-")
            kept.callback(shutil.rmtree, folder, ignore_errors=True)
            # Sockets, as shutting one down frees its reader whoever else holds the other end.
            self._channel, channel = _socket_pair(kept, given)
            self._printed, printed = _socket_pair(kept, given)
            self._process = subprocess.Popen(
                [*_COMMAND, str(channel), str(os.getpid()), folder],
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=printed,
                pass_fds=[channel],
                cwd=folder,
                env=_environment(folder),
                start_new_session=True,
            )
            self._resources = kept.pop_all()
        self._pumps = [threads.submit(self._converse), threads.submit(self._listen)]

    @property
    def request(self) -> Request | None:
        return self.overflow or self._request

    @property
    def overflow(self) -> Failure | None:
        message = f"The script printed more than {OUTPUT_BYTES} bytes. Print less."
        return Failure("output_limit", message) if self._overflowed else None

    @property
    def output(self) -> bytes:
        """Whole once the process has been closed."""
        return bytes(self._output)

    def begin(self, script_id: str, program: Program, state: object, heard: int) -> None:
        job = {
            "script_id": script_id,
            "target": program.target,
            "source": program.source,
            "entry": program.entry,
            "inputs": program.inputs,
            "state": state,
            "memory_bytes": MEMORY_BYTES,
            "file_bytes": FILE_BYTES,
        }
        self.heard = heard
        self.answer(json.dumps(job).encode(), "json")

    def answer(self, data: bytes = b"", form: Form = "bytes", error: str | None = None) -> None:
        header = json.dumps({"size": len(data), "form": form, "error": error})
        self._request = crashed("was killed") if self._closed else None
        self._replies.put((f"{header}\n".encode(), data))

    def close(self) -> None:
        """End the script and whatever it started. Its request stands, should the end not commit."""
        if self._closed:
            return
        self._closed = True
        self._process.terminate()  # The warden reaps the script, so that no zombie is left.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._replies.put(None)
        wait(self._pumps, _EXIT_SECONDS)
        for end in (self._channel, self._printed):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        wait(self._pumps)
        self._resources.close()

    def _converse(self) -> None:
        with self._channel.makefile("rb") as reader:
            while reply := self._replies.get():
                with suppress(OSError):  # If the process is gone, its last line says why.
                    for part in filter(None, reply):
                        self._channel.sendall(part)
                line = b""
                with suppress(OSError):
                    line = reader.readline(_LINE_BYTES)
                if not self._closed:  # Else this is only the news of our own kill.
                    self._request = _understand(line)
                    self._on_news()

    def _listen(self) -> None:
        with suppress(OSError):
            while data := self._printed.recv(64 * 1024):
                if len(self._output) + len(data) > OUTPUT_BYTES:
                    self._output += data[: OUTPUT_BYTES - len(self._output)]
                    self._overflowed = True
                    self._on_news()
                    return
                self._output += data


def _understand(line: bytes) -> Request:
    if line.endswith(b"\n"):
        return read_request(line)
    if len(line) < _LINE_BYTES:
        return crashed("was killed")
    return Failure(
        "message_limit",
        f"A call's arguments, a checkpoint or the result is larger than {MESSAGE_BYTES} bytes "
        "as JSON. Send less.",
    )


def _socket_pair(kept: ExitStack, given: ExitStack) -> tuple[socket.socket, int]:
    ours, theirs = socket.socketpair()
    for end in (kept.enter_context(ours), given.enter_context(theirs)):
        end.settimeout(None)  # The application may have set a default.
    return ours, theirs.fileno()


def _environment(folder: str) -> dict[str, str]:
    environment = {
        "HOME": folder,
        "TMPDIR": folder,
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",  # A set is then in the same order when the script is entered again.
        "MALLOC_ARENA_MAX": "1",  # Each further arena would take 64 MiB of the address space.
    }
    if "LD_LIBRARY_PATH" in os.environ:  # Some builds of Python do not start without it.
        environment["LD_LIBRARY_PATH"] = os.environ["LD_LIBRARY_PATH"]
    return environment
