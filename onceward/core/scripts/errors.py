"""The one shape of a script's errors, whether raised or stored."""

from dataclasses import dataclass, field
from typing import Literal

from onceward.core.errors import Conflict, InvalidCommand, NotFound, OncewardError

RecordKind = Literal["start", "marker", "receipt", "checkpoint", "replacement", "resume", "result"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    """A script's latest sound record."""

    id: str
    run_id: str
    revision: int
    kind: RecordKind
    action: int
    name: str | None
    """The tool of a marker or receipt, or the name of a checkpoint."""
    checksum: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Timings:
    """The seconds that a script has spent in each phase, over all of its runs."""

    queued: float = 0.0
    script: float = 0.0
    actions: float = 0.0
    waiting: float = 0.0
    reconciling: float = 0.0


@dataclass(frozen=True, slots=True, kw_only=True)
class ScriptFailure:
    code: str
    message: str
    reason: str | None = None
    """Narrows `ambiguous` and `not_resumable`."""
    action: int | None = None
    """The number of the action that stands in the way."""
    persisted: bool = False
    """Whether the journal holds this error. A refusal stores nothing."""
    evidence: Evidence | None = None
    timings: Timings = field(default_factory=Timings)


class ScriptError(OncewardError):
    """Has the fields of `ScriptFailure`, as `status.error` does."""

    def __init__(self, failure: ScriptFailure) -> None:
        super().__init__(failure.message, code=failure.code)
        self.args = (failure,)  # What unpickling passes back.
        self.failure = failure
        self.reason = failure.reason
        self.action = failure.action
        self.persisted = failure.persisted
        self.evidence = failure.evidence
        self.timings = failure.timings

    def __str__(self) -> str:
        return self.message


class InvalidScript(ScriptError, InvalidCommand):
    """The script is malformed. Nothing was stored."""


class UnknownScript(ScriptError, NotFound):
    """This owner has no record of such a script."""


class ScriptConflict(ScriptError, Conflict):
    """The command does not fit the script's state. Nothing was stored."""
