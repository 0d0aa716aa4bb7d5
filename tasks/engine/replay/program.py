"""One pass of the application's code over a run's journal, as the run's thread sees it."""

import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any, TypeVar

from onceward.core import clock
from onceward.core.engine import events as ev
from onceward.core.errors import ConfigurationError
from onceward.core.limits import REPLAYED_CALLS
from onceward.tasks.engine.application.event_loop import Started, current
from onceward.tasks.engine.replay.asks import Ask
from onceward.tasks.engine.replay.matching import Matching

T = TypeVar("T")

MOST_REFUSALS = 100
"""Code that swallows so many refusals of one call as it is unwound is left waiting for ever."""


class Unwinding(BaseException):
    """The run pauses or stops here. Catching this achieves nothing."""


@dataclass(frozen=True, slots=True)
class Code:
    label: str
    """Names the code for people, as in "workflow fulfil"."""
    function: Callable[[Any], Any]
    """It is given its `AsyncProgram`, or if it is not async its `SyncProgram`."""
    is_async: bool = True


@dataclass(frozen=True, slots=True)
class Ending:
    value: Any = None
    error: BaseException | None = None


@dataclass(frozen=True, slots=True)
class Occupation:
    """What else than its asks could make quiet code go on."""

    thread: bool = False
    timer_in: float = inf
    unsure: bool = False
    """It awaits something that is not known here, such as a socket."""


class Program(ABC):
    started: Started

    def __init__(self, code: Code, seconds: float) -> None:
        """`seconds` is how long the code may run between two asks."""
        self.code, self.seconds = code, seconds
        self.matching = Matching()
        self.lock = threading.Lock()
        self.on_news: Callable[[], None] = lambda: None
        self.busy = True
        """False once the code can do no more with the results that it may have."""
        self.moves = 0
        self.moved_at = self.busy_since = clock.now()
        self.occupation = Occupation()
        self.ending: Ending | None = None
        self.spoiled: str | None = None
        """Why this pass cannot go on, though another might."""
        self.closed = False
        self.entries_read = 0
        """How much of the journal the run's thread has added to `matching`."""
        self.results_read = self.results_at_start = 0
        self._refusals: Counter[object] = Counter()

    # For the run's thread.

    @abstractmethod
    def start(self) -> None: ...

    def resume(self) -> None:
        """Give the code whatever results it may have now."""
        with self.lock:
            if not (self.busy or self.closed) and self.matching.deliverable:
                self.busy, self.busy_since = True, clock.now()
                self._wake()

    def examine(self) -> None:  # noqa: B027
        """Bring `occupation` up to date. Until it is, the program is busy."""

    @property
    def is_kept_waiting(self) -> bool:
        """Whether it is busy only because other code blocks the loop."""
        return False

    def patience(self, if_unsure: float, *, with_timers: bool) -> float:
        """How long after its last move the code may still go on by itself."""
        busy_with = self.occupation
        rings_in_time = clock.now() + busy_with.timer_in < self.moved_at + self.seconds
        if busy_with.thread or (rings_in_time and with_timers):
            return self.seconds
        return min(if_unsure, self.seconds) if busy_with.unsure or rings_in_time else 0

    def end(self, ending: Ending) -> None:
        self._close(ending, None)

    def spoil(self, reason: str) -> None:
        self._close(None, reason)

    def unwind(self) -> None:
        """From now on every ask is refused, those that are waiting first."""
        self._close(None, None)

    # For the code.

    def remember(self, name: str, make: Callable[[], T]) -> T:
        """A value, which must be plain JSON, that is made once and is the same on every replay."""
        self.check_caller()
        with self.lock:
            known: list[T] = self.matching.recall(name)
        if known:
            return known[0]
        value = make()
        with self.lock:
            self.matching.new_values.append(ev.ValueRecorded(name, value))
        return value

    def check_caller(self) -> None:
        if current.get() is not self.started:
            raise ConfigurationError(
                f"Only the {self.code.label} itself may make its calls: not one of its steps or "
                "tools, nor a thread that it starts."
            )

    def _take(self, ask: Ask) -> None:
        """The caller has the lock."""
        self.matching.ask(ask)
        self._moved()

    def _count_refusal(self, ask: Ask | None, task: object = None) -> bool:
        """Whether the code is in a loop that no refusal will end."""
        key = (task, ask and (ask.name, hash(repr(ask.arguments))))
        self._refusals[key] += 1
        return self._refusals[key] > MOST_REFUSALS or len(self._refusals) > REPLAYED_CALLS

    def _moved(self) -> None:
        self.moves += 1
        self.moved_at = self.busy_since = clock.now()
        self.started.deadline = self.moved_at + self.seconds

    def _rest(self) -> None:
        self.busy, self.started.deadline = False, inf
        self.on_news()

    def _close(self, ending: Ending | None, spoiled: str | None) -> None:
        with self.lock:
            if self.closed:
                return
            self.ending, self.spoiled, self.closed, self.busy = ending, spoiled, True, False
            self.moves += 1
            self._unwind()
        self.on_news()

    @abstractmethod
    def _wake(self) -> None: ...

    @abstractmethod
    def _unwind(self) -> None: ...
