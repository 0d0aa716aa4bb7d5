"""The commands that go on from earlier runs, and their receipts."""

from dataclasses import dataclass, field
from typing import Literal

from onceward.core.api.commands import Command, DecisionCommand, Id, Name, RunLimits
from onceward.core.errors import Failure


class RetryCommand(DecisionCommand):
    action = "retry"
    limits: RunLimits | None = None


class ForkCommand(Command):
    action = "fork"
    source: Name
    session: Name
    before: Id | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Retried:
    """Both are by the id of the run that failed."""

    retried: dict[str, str] = field(default_factory=dict)
    """The id of each new run."""
    skipped: dict[str, Failure] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class ForkReceipt:
    key: str
    session: str
    turns: int
    run_id: str | None
    """That of the last turn in the new session, if it has any."""
    status: Literal["accepted"] = "accepted"
