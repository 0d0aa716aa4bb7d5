"""One attempt at one effect, from its admission to its outcome."""

from abc import ABC, abstractmethod
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from math import inf

from onceward.core import clock
from onceward.core.engine.notes import Note
from onceward.core.engine.outcomes import NotStarted, Outcome, Unknown
from onceward.core.engine.progress import Effect
from onceward.tasks.engine.reports import Reports


class Attempt(ABC):
    """Times are on `core.clock`."""

    def __init__(self, effect: Effect, name: str, recovery: str, timeout: float) -> None:
        self.effect = effect.id
        self.number = effect.attempt + 1
        self.epoch = 0
        self.seconds_before = 0.0
        """The time that the run had used when the attempt was admitted."""
        self.name = name
        self.recovery = recovery
        self.timeout = timeout
        self.dispatch_by = -inf
        self.times_out_at = inf
        self._dispatched_at = self._finished_at = inf
        self.alone = True
        """Whether its run makes one call at a time."""
        self.dispatched = False
        self.left = False
        """Whether its execution has stopped awaiting it."""
        self.future: Future[Outcome] = Future()
        self.outcome: Outcome | None = None
        """What the execution has taken the outcome to be. It is kept until it is committed."""
        self.response_id: str | None = None
        self.note: Note | None = None
        """Where it failed or was stuck."""
        self.reports: Reports | None = None
        """A tool's, once it is admitted."""

    def dispatch(self) -> None:
        self.dispatched, self._dispatched_at = True, clock.now()
        self.times_out_at = self._dispatched_at + self.timeout
        self._launch()

    @property
    def seconds(self) -> float:
        """How long it took, or has taken so far."""
        return max(min(clock.now(), self._finished_at) - self._dispatched_at, 0)

    @property
    def expired(self) -> bool:
        """Checked last thing before the effect: a process may have been frozen for any time."""
        return clock.now() > self.dispatch_by

    @property
    def alive(self) -> bool:
        """Whether anything that it started is known to be at work, even after its outcome."""
        return not self.future.done()

    def time_out(self) -> Outcome | None:
        """The outcome, now that `times_out_at` has come. None if that has been put off."""
        return Unknown("timeout", f"No answer in {self.timeout:g} s")

    def finish(self, outcome: Outcome) -> None:
        """The first outcome stands."""
        self._finished_at = min(self._finished_at, clock.now())
        with suppress(InvalidStateError):
            self.future.set_result(outcome)

    def stop(self) -> None:
        """The run was stopped. What has not been dispatched now never will be."""
        if not self.dispatched:
            self.dispatched = True
            self.finish(NotStarted())

    def abandon(self) -> None:
        """Nobody awaits the attempt any more. Cut it short, if that can be done."""
        Attempt.stop(self)

    @abstractmethod
    def _launch(self) -> None:
        """Start the effect without blocking, and see that `finish` is called."""
