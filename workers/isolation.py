"""Executing a run that keeps killing its worker in a child process, away from its neighbours."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from onceward.core import codec
from onceward.models.db.tx import Tx
from onceward.models.engine import commits, runs
from onceward.tasks.engine.runtime import Runtime, log
from onceward.workers.monitoring.logs import LogFormat, LogLevel

MOST_CHILDREN = 4
"""Each loads the whole application. After two crashes, every run of a worker may need one."""
_POLL_SECONDS = 0.1


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    """The child's first line of input. URLs hold passwords, so they stay off its command line."""

    app: str
    path: list[str]
    settings: dict[str, Any]
    worker: str
    log_level: LogLevel
    log_format: LogFormat
    run_id: str = ""
    token: str = ""


class Isolation:
    """A `Runtime.isolate`. Make it before `on_start`, which each child runs again from scratch.

    The child's input stays open: a further line asks it to drain, and its end means that this
    process has died.
    """

    def __init__(
        self,
        app: str,
        runtime: Runtime,
        *,
        log_level: LogLevel = "info",
        log_format: LogFormat = "text",
    ) -> None:
        self._runtime = runtime
        self._job = Job(
            app=app,
            path=sys.path.copy(),
            settings=runtime.settings.model_dump(mode="json"),
            worker=runtime.name,
            log_level=log_level,
            log_format=log_format,
        )
        self._folder, self._environment = Path.cwd(), os.environ.copy()
        self._room = threading.Semaphore(MOST_CHILDREN)

    def __call__(self, run_id: str, token: str) -> None:
        """The worker's heartbeat keeps the lease while the run waits for room."""
        runtime = self._runtime
        while not runtime.draining.is_set():
            if self._room.acquire(timeout=_POLL_SECONDS):
                try:
                    self._supervise(replace(self._job, run_id=run_id, token=token))
                finally:
                    self._room.release()
                return
        runtime.persist(
            lambda: runtime.backend.commit("hand back", lambda tx: _hand_back(tx, run_id, token))
        )

    def _supervise(self, job: Job) -> None:
        log.warning("Run %s keeps losing its worker, so it gets a process of its own", job.run_id)
        with subprocess.Popen(
            [sys.executable, "-m", "onceward.workers.isolated"],
            stdin=subprocess.PIPE,
            bufsize=0,
            cwd=self._folder,
            env=self._environment,
            # Ctrl-C is for the worker, which drains. And the child's group is its own to kill.
            start_new_session=True,
        ) as child:
            _tell(child, codec.encode(job))
            while child.poll() is None:
                if self._runtime.draining.wait(_POLL_SECONDS):
                    _tell(child, "drain")
                    child.wait()
        if child.returncode:
            log.error("The process of run %s died with status %d", job.run_id, child.returncode)


def _tell(child: "subprocess.Popen[bytes]", line: str) -> None:
    assert child.stdin is not None
    with suppress(BrokenPipeError):
        child.stdin.write(f"{line}\n".encode())


def _hand_back(tx: Tx, run_id: str, token: str) -> None:
    """Letting the lease expire instead would count the drain as one more death."""
    draft = runs.load(tx, run_id, lock=True)
    if draft and draft.run.claim == token and draft.run.lease_until is not None:
        draft.release("reconciling" if draft.progress.is_held else "queued", wake_in=0)
        commits.write(tx, draft)
