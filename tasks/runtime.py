"""What the executions in one process share."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from onceward.adapters.loop import Loop
from onceward.core.agents import Agent, Fleet
from onceward.core.errors import NotMigrated, Unavailable
from onceward.core.outcomes import Declined, NotStarted, Replied, Returned
from onceward.core.runs import RunRecord
from onceward.models.shortcuts import Shortcuts
from onceward.service import decisions
from onceward.service.backend import Backend
from onceward.tasks.attempts import Attempt
from onceward.tasks.observer import Observer

if TYPE_CHECKING:
    from onceward.tasks.builtins import Builtin
    from onceward.tasks.execution import Execution

log = logging.getLogger("onceward.tasks")

T = TypeVar("T")

# Threads are made on demand and reused. A tool that hangs keeps its own, and must block no other.
_MOST_THREADS = 10_000
_TRUE_OUTCOMES = (Returned, Declined, Replied, NotStarted)


class Runtime:
    def __init__(
        self,
        fleet: Fleet,
        backend: Backend,
        name: str,
        builtins: Callable[[Agent, RunRecord], Sequence["Builtin[Any]"]],
    ) -> None:
        self.builtins = builtins
        self.fleet = fleet
        self.backend = backend
        self.settings = backend.settings
        self.name = name
        self.shortcuts = Shortcuts(backend.database)
        self.threads = ThreadPoolExecutor(_MOST_THREADS, thread_name_prefix="onceward-tool")
        self.loop = Loop("onceward-tools")
        self.draining = threading.Event()
        self.executions: dict[str, Execution] = {}
        """By claim token."""
        self.stragglers: dict[Attempt, str] = {}
        """Attempts that no execution awaits any more but whose threads live, with their run ids."""
        self.cooldowns: dict[str, float] = {}
        """When each model may be asked again, on the monotonic clock."""
        self.observer = Observer()
        self.may_take_over: Callable[[], bool] = lambda: True
        self.isolate: Callable[[str, str], None] | None = None
        """Executes a claimed run in a child process, given its id and token, until that exits."""

    def observe(self, observer: Observer) -> None:
        self.observer, self.backend.on_written = observer, observer.committed

    def disturb(self, run_id: str) -> None:
        """Have whoever executes the run read it again: it may be stopped, or no longer theirs."""
        for execution in list(self.executions.values()):
            if execution.run_id == run_id:
                execution.disturb()

    def leave(self, run_id: str, attempt: Attempt) -> None:
        """Stop awaiting an attempt. If its true outcome ever comes, it is still recorded."""

        def record() -> None:
            try:
                outcome = attempt.future.result()
                if isinstance(outcome, _TRUE_OUTCOMES):
                    arguments = (run_id, attempt.effect, attempt.number, attempt.epoch, outcome)
                    self.persist(lambda: decisions.record_late(self.backend, *arguments))
            finally:
                del self.stragglers[attempt]

        self.stragglers[attempt] = run_id
        attempt.abandon()
        attempt.future.add_done_callback(lambda _: self.threads.submit(record))

    def persist(self, work: Callable[[], T]) -> T:
        """Keep trying through an outage of the database, however long. A result may be in hand."""
        while True:
            try:
                return work()
            except (Unavailable, NotMigrated) as error:
                log.debug("Waiting for the database: %s", error)
            self.breathe()

    def breathe(self) -> None:
        time.sleep(min(self.settings.lease_seconds / 20, 0.5))
