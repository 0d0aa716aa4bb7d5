"""What the executions in one process share."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from typing import TypeVar

from onceward.core.clock import Pauses
from onceward.core.definitions.agents import Fleet
from onceward.core.engine.outcomes import Declined, NotStarted, Replied, Returned
from onceward.core.errors import NotMigrated, Unavailable
from onceward.core.outages import Outage
from onceward.models.engine.shortcuts import Shortcuts
from onceward.service import decisions
from onceward.service.backend import Backend
from onceward.tasks.engine.application.caller import Caller
from onceward.tasks.engine.application.shares import Share
from onceward.tasks.engine.attempts import Attempt
from onceward.tasks.engine.borrowed import Borrowed
from onceward.tasks.engine.notifications import Notifier
from onceward.tasks.engine.observer import Executing, Observer
from onceward.tasks.engine.turnstiles import Turnstiles
from onceward.tasks.engine.warm import Warm

log = logging.getLogger("onceward.tasks")

T = TypeVar("T")

DEFAULT_SLOTS = 32
_TRUE_OUTCOMES = (Returned, Declined, Replied, NotStarted)


class Runtime:
    def __init__(
        self,
        fleet: Fleet,
        backend: Backend,
        name: str,
        slots: int = DEFAULT_SLOTS,
    ) -> None:
        self.fleet = fleet
        self.backend = backend
        self.settings = backend.settings
        self.name = name
        self.shortcuts = Shortcuts(backend.database)
        self.caller = Caller()
        self.borrowed = Borrowed(self.caller.threads.submit)
        self.notifier = Notifier(self.caller, self.settings.hook_seconds)
        self.look_ups = Share(total=slots * 3 // 4, each=slots // 2)
        self.silent_reconcilers: set[str] = set()
        """The tools whose latest look-up timed out."""
        self.outage = Outage(log, "Recording runs")
        self.draining = threading.Event()
        self.executions: dict[str, Executing] = {}
        """By claim token."""
        self._stragglers: dict[Attempt, str] = {}
        self._unrecorded: set[Attempt] = set()
        self.cooldowns: dict[str, float] = {}
        """When each model may be asked again, on the monotonic clock."""
        self.pauses = Pauses()
        self.warm = Warm()
        self.skipped_seconds = 0.0
        """How far a test harness has moved time on."""
        self.paced: dict[str, float] = {}
        """Until when each model is asked only at its pace, by the id of its gate."""
        self._paced_lock = threading.Lock()
        self.turnstiles = Turnstiles()
        self.observer = Observer()
        self.may_take_over: Callable[[], bool] = lambda: True
        self.isolate: Callable[[str, str], None] | None = None
        """Executes a claimed run in a child process, given its id and token, until that exits."""

    def observe(self, observer: Observer) -> None:
        self.observer, self.backend.on_written = observer, observer.committed

    def learn_paced(self, seconds: Mapping[str, float]) -> None:
        now = time.monotonic()
        with self._paced_lock:
            known = {gate: until for gate, until in self.paced.items() if until > now}
            self.paced = known | {gate: now + left for gate, left in seconds.items()}

    def request_reload(self, run_id: str) -> None:
        """Have whoever executes the run read it again: it may be stopped, or no longer theirs."""
        for execution in list(self.executions.values()):
            if execution.run_id == run_id:
                execution.request_reload()

    @property
    def stragglers(self) -> dict[Attempt, str]:
        """Attempts that no execution awaits any more but that still live, with their run ids."""
        for attempt in list(self._stragglers):
            if attempt not in self._unrecorded and not attempt.alive:
                self._stragglers.pop(attempt, None)
        return self._stragglers.copy()

    def leave(self, run_id: str, attempt: Attempt) -> None:
        """Stop awaiting an attempt. If its true outcome ever comes, it is still recorded."""

        def record() -> None:
            try:
                outcome = attempt.future.result()
                if isinstance(outcome, _TRUE_OUTCOMES):
                    arguments = (run_id, attempt.effect, attempt.number, attempt.epoch, outcome)
                    self.persist(lambda: decisions.record_late(self.backend, *arguments))
            finally:
                self._unrecorded.discard(attempt)

        attempt.left = True
        self._unrecorded.add(attempt)
        self._stragglers[attempt] = run_id
        attempt.abandon()
        attempt.future.add_done_callback(lambda _: self.caller.threads.submit(record))

    def persist(self, work: Callable[[], T]) -> T:
        """Keep trying through an outage of the database, however long. A result may be in hand."""
        while True:
            try:
                return work()
            except (Unavailable, NotMigrated) as error:
                self.outage.failed(error)
            self.pause_before_retry()

    def pause_before_retry(self) -> None:
        time.sleep(min(self.settings.lease_seconds / 20, 0.5))
