"""Faults, and the points at which they strike.

A point is whatever `Database.probe` reports, so a new commit or dispatch is one by itself.
"""

import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from typing import Any, Literal

from onceward.core.errors import OutcomeUnknown
from onceward.service.backend import Backend

Actor = Literal["worker", "client"]


class Crash(BaseException):
    """Stands for the death of a process."""


class LostReply(OutcomeUnknown):
    """The commit happened, and its maker was not told."""


@dataclass(frozen=True, slots=True)
class Point:
    """The `nth` time since the previous fault that `actor` gets to `name`."""

    actor: Actor
    name: str
    nth: int = 1

    def __str__(self) -> str:
        return self.name if self.nth == 1 else f"{self.name} (#{self.nth})"


@dataclass(frozen=True, slots=True)
class Fault:
    point: Point
    kind: Literal["crash", "lost reply", "nothing"] = "crash"
    stop: bool = False
    """Whether a Stop is recorded at that moment too."""

    def __str__(self) -> str:
        actor = self.point.actor
        what = {
            "crash": f"the {actor} dies",
            "lost reply": f"the {actor} loses the database's reply",
            "nothing": "",
        }[self.kind]
        stop = "a Stop comes" if self.stop else ""
        return f"{' and '.join(filter(None, (what, stop)))} {self.point}"


def faults_at(point: Point, *, stop: bool) -> Iterator[Fault]:
    yield Fault(point, "crash", stop)
    if point.name.startswith("after commit"):
        yield Fault(point, "lost reply", stop)
    # Inside a transaction, a Stop would wait for its locks, and so come after the commit.
    if stop and not point.name.startswith("before commit"):
        yield Fault(point, "nothing", stop)


class Plan:
    """Faults that strike one after another."""

    def __init__(self, stop: Callable[[], None] = lambda: None) -> None:
        self.faults: deque[Fault] = deque()
        self.points: list[Point] = []
        """Those passed since the latest fault."""
        self._counts: Counter[tuple[Actor, str]] = Counter()
        self._lock = threading.Lock()
        self._stop = stop
        self._stop_owed = self._struck = False

    def reset(self, *faults: Fault) -> None:
        self.faults = deque(faults)
        self.points = []
        self._counts.clear()

    def reach(self, actor: Actor, name: str) -> None:
        with self._lock:
            self._counts[actor, name] += 1
            point = Point(actor, name, self._counts[actor, name])
            if not self.faults or self.faults[0].point != point:
                self.points.append(point)
                return
            fault = self.faults.popleft()
            self.reset(*self.faults)
            self._struck = True
        if fault.kind == "crash":
            self._stop_owed = fault.stop
            raise Crash
        if fault.stop:
            self._stop()
        if fault.kind == "lost reply":
            raise LostReply("The database did not confirm the commit.")

    def take_struck(self) -> bool:
        """Whether a fault has struck since this was last asked."""
        struck, self._struck = self._struck, False
        return struck

    def after_crash(self) -> None:
        """Call it once the dead process has let go of its locks."""
        if self._stop_owed:
            self._stop_owed = False
            self._stop()


class Process:
    """An imagined process. Its backend shares the connections of others, but not their probe."""

    def __init__(self, shared: Backend, actor: Actor, plan: Plan) -> None:
        self.dead = False
        self._actor = actor
        self._plan = plan
        self.backend = copy(shared)
        database = self.backend.database = copy(shared.database)
        database.probe = self._probe

    def _probe(self, name: str) -> None:
        if self.dead:  # Its other threads, and its `finally` blocks, commit nothing either.
            raise Crash
        try:
            self._plan.reach(self._actor, name)
        except Crash:
            self.dead = self._actor == "worker"
            raise


class Insisting:
    """A client whose caller does as it is told to: with no receipt, it sends the command again."""

    def __init__(self, client: object, plan: Plan) -> None:
        self._client = client
        self._plan = plan

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._client, name)
        if name.startswith("_") or not callable(found):
            return self._wrapped(found)

        def insist(*args: Any, **kwargs: Any) -> Any:
            while True:
                try:
                    return self._wrapped(found(*args, **kwargs))
                except (Crash, LostReply):
                    self._plan.after_crash()

        return insist

    def _wrapped(self, value: object) -> object:
        """`for_owner`, `plans` and their like give clients too."""
        return Insisting(value, self._plan) if hasattr(value, "_scope") else value
