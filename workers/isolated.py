"""The child process that `isolation` starts. It executes one run, under its parent's claim."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import BinaryIO, NoReturn

from onceward.core import codec
from onceward.core.errors import OncewardError
from onceward.core.settings import load_settings
from onceward.service.backend import Backend
from onceward.tasks.engine.runtime import log
from onceward.tasks.handlers import TaskHandlers
from onceward.workers.heartbeat import Heartbeat
from onceward.workers.isolation import Job
from onceward.workers.loading import load_fleet
from onceward.workers.monitoring.logs import configure_logs
from onceward.workers.monitoring.observers import observe
from onceward.workers.periodic import Periodic
from onceward.workers.signal_handlers import set_handlers
from onceward.workers.worker import await_stragglers, close_tool_sources, start_fleet


def main() -> NoReturn:
    # Moved aside, so that neither a tool nor a tool's child reads it.
    parent = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    job = codec.decode(Job, parent.readline().decode())
    drains: SimpleQueue[None] = SimpleQueue()
    # A service manager may signal every process of the worker's.
    set_handlers([signal.SIGTERM], lambda *_: drains.put(None))
    _in_background(lambda: _listen(parent, drains))
    sys.path[:] = job.path
    configure_logs(job.log_level, job.log_format, job.app)
    status = 1
    try:
        _execute(job, drains)
        status = 0
    except Exception as error:
        cause = error.code if isinstance(error, OncewardError) else type(error).__name__
        log.error("The process of run %s failed: %s", job.run_id, cause)
    finally:
        try:
            sys.stdout.flush()
        finally:
            os._exit(status)  # Python would wait for a tool's thread, which may never return.


def _execute(job: Job, drains: "SimpleQueue[None]") -> None:
    fleet = load_fleet(job.app)
    backend = Backend(load_settings(**job.settings), connections=2, primary_only=True)
    handlers = TaskHandlers(fleet, backend, job.worker)
    runtime = handlers.runtime
    start_fleet(fleet)
    flush_spans = observe(runtime)

    def drain_when_asked() -> None:
        drains.get()
        handlers.drain()
        log.info("The process of run %s is draining", job.run_id)

    _in_background(drain_when_asked)
    heartbeat = Heartbeat(runtime, None)
    Periodic("heartbeat", heartbeat.interval, heartbeat.beat).start()
    backend.broker.on_stop(runtime.request_reload)
    # An outage of the database is no death of this run's making.
    runtime.persist(lambda: handlers.execute(job.run_id, job.token))
    await_stragglers(runtime)
    close_tool_sources(fleet)
    backend.close()
    flush_spans()


def _listen(parent: BinaryIO, drains: "SimpleQueue[None]") -> None:
    for _ in parent:
        drains.put(None)
    os.killpg(os.getpid(), signal.SIGKILL)  # The parent made this process its group's leader.


def _in_background(work: Callable[[], None]) -> None:
    threading.Thread(target=work, name="onceward-isolated", daemon=True).start()


if __name__ == "__main__":
    main()
