"""Kinds of wait. Each class says who may answer it, how it expires and how it is shown.

A feature defines its own beside its other values, and is listed in `core.kinds`.
"""

from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal

from pydantic import ValidationError

from onceward.core import codec, quoting

Answer = Literal["approved", "denied", "answered"]

_OFFERED = ((), ("approved", "denied"), ("answered",))
"""The choices that the console and `onceward show` can put to a person."""
_BY_KIND: dict[str, type["WaitFor"]] = {}


@dataclass(frozen=True)
class WaitFor:
    """What a run pauses for. A subclass's fields, which are plain JSON, are the wait's `data`."""

    kind: ClassVar[str]
    answers: ClassVar[tuple[Answer, ...]] = ()
    """What a person may say. With none, only Onceward's own code or time ends the wait."""
    ends_by_time: ClassVar[bool] = False
    """Whether expiring is its usual end, so that a test harness may skip ahead to that."""
    outlasts_stop: ClassVar[bool] = False
    """Whether a stopped run still needs the answer."""

    expires_in: float | None = field(default=None, kw_only=True)
    """Seconds. After them the wait ends as `elapsed`."""

    def __init_subclass__(cls) -> None:
        taken = _BY_KIND.get(cls.kind, cls)
        # By name, since `dataclass(slots=True)` makes its class a second time.
        if (taken.__module__, taken.__name__) != (cls.__module__, cls.__name__):
            raise TypeError(f"The kind of wait {cls.kind!r} is already {taken.__name__}'s.")
        if cls.answers not in _OFFERED:
            raise TypeError(f"{cls.__name__}.answers must be one of {_OFFERED}.")
        _BY_KIND[cls.kind] = cls

    @property
    def data(self) -> dict[str, Any]:
        """An optional field that is not set is left out."""
        return {
            it.name: value
            for it in fields(self)
            if it.name != "expires_in"
            and ((value := getattr(self, it.name)) is not None or it.default is not None)
        }

    def accept(self, value: Any) -> Any:
        """A person's answer, as it is recorded. An `InvalidCommand` leaves the wait open."""
        return value

    def describe(self) -> str:
        """What is awaited, for operators. It may quote users' text."""
        return quoting.fields(self.data)


@dataclass(frozen=True)
class Approval(WaitFor):
    """A call that a person must allow. Expiring denies it."""

    kind = "approval"
    answers = ("approved", "denied")

    tool: str
    arguments: dict[str, Any] | str
    problem: str | None = None
    """Why the tool refused the changes with which the call was last approved."""

    def describe(self) -> str:
        problem = f", again. {self.problem}" if self.problem else ""
        return quoting.call(self.tool, self.arguments, None) + problem


@dataclass(frozen=True)
class JobWait(WaitFor):
    """A call whose tool returned `Pending`. Expiring makes its outcome unknown."""

    kind = "job"
    outlasts_stop = True

    tool: str
    arguments: dict[str, Any] | str
    effect_key: str

    def describe(self) -> str:
        return f"{quoting.call(self.tool, self.arguments, None)}, effect key {self.effect_key}"


@dataclass(frozen=True)
class BackOff(WaitFor):
    """The pause before another attempt."""

    kind = "backoff"
    ends_by_time = True

    reason: str


@dataclass(frozen=True)
class WorkerWait(WaitFor):
    """No live worker can execute the run. It is never stored: readers work it out."""

    kind = "worker"

    reason: str

    def describe(self) -> str:
        return self.reason


@dataclass(frozen=True)
class StartWait(WaitFor):
    """The run was accepted with `at`. Readers work it out from the run's timer."""

    kind = "start"

    def describe(self) -> str:
        return "the time at which it is to start"


def is_known(kind: str) -> bool:
    return kind in _BY_KIND


def answers_to(kind: str) -> tuple[Answer, ...]:
    return _BY_KIND[kind].answers if kind in _BY_KIND else ()


def kinds_taking(*answers: Answer) -> list[str]:
    """The kinds that a person may give one of these answers, or with none named, any answer."""
    return [
        kind
        for kind, wait in _BY_KIND.items()
        if any(not answers or answer in answers for answer in wait.answers)
    ]


def kinds_ending_by_time() -> list[str]:
    return [kind for kind, wait in _BY_KIND.items() if wait.ends_by_time]


def read_wait(kind: str, data: dict[str, Any]) -> WaitFor | None:
    """None for a wait that another version wrote, and that this one cannot read."""
    if kind in _BY_KIND:
        with suppress(ValidationError):
            return codec.decode(_BY_KIND[kind], codec.encode(data))
    return None


def describe(kind: str, data: dict[str, Any]) -> str:
    wait = read_wait(kind, data)
    return wait.describe() if wait else quoting.fields(data, None)
