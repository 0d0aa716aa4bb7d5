"""Runs as a client sees them."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from onceward.core.engine import waits
from onceward.core.engine.artifacts import Artifact
from onceward.core.engine.events import HoldReason
from onceward.core.engine.priorities import Priority
from onceward.core.engine.runs import ENDED, Status
from onceward.core.errors import Failure

HOLD_REASONS: dict[HoldReason, str] = {
    "no_reconciler": "There is no reconciler to find out whether it happened.",
    "cannot_tell": "The reconciler cannot tell whether it happened.",
    "too_early": "The reconciler finds no trace, but the attempt could still land.",
    "worker_lost": "The run keeps killing its worker, so nothing looks it up.",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Usage:
    """Tokens are None where no provider reported any."""

    requests: int = 0
    """Model requests sent, the lost ones among them."""
    lost_requests: int = 0
    """Requests that gave no whole reply. Their tokens are not known, but may be billed."""
    tool_calls: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    """The part of the input that the provider read from its cache."""
    reasoning_tokens: int | None = None
    """The part of the output that was thinking."""
    cost: Decimal | None = None
    """In US dollars, at list prices. These three are None unless known of every whole reply."""
    descendants: "Usage | None" = None
    """The sum over all the runs below this one, if there are any."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Held:
    """An attempt whose outcome is unknown. `tool` is None for a model request.

    With the reason `diverged` it is no attempt, but the recorded call that the code did not make.
    """

    id: str
    tool: str | None
    arguments: dict[str, Any] | str | None
    effect_key: str
    reason: HoldReason | Literal["diverged"]
    message: str
    since: datetime
    quiet_at: datetime
    """Until then the attempt could still land, so `not_done` is refused."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Wait:
    """Something that the run needs: an approval, an answer, a child, a back-off or a worker."""

    id: str
    kind: str
    data: dict[str, Any] = field(default_factory=dict)
    since: datetime
    expires_at: datetime | None = None

    @property
    def answers(self) -> tuple[waits.Answer, ...]:
        """What a person may say to it, if anything."""
        return waits.answers_to(self.kind)

    @property
    def summary(self) -> str:
        return waits.describe(self.kind, self.data)


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    id: str
    owner: str
    session: str
    agent: str
    kind: str
    status: Status
    parent_id: str | None
    text: str | None
    output: Any
    error: Failure | None
    held: list[Held]
    waits: list[Wait]
    artifacts: list[Artifact]
    usage: Usage
    metadata: dict[str, Any]
    created_at: datetime
    stop_requested_at: datetime | None
    ended_at: datetime | None
    blocked_by: list[str] = field(default_factory=list)
    """While the run waits: the ids of the runs below it that need a person."""
    finish_reason: str | None = None
    """Once the run has ended, how its last reply did. With `length`, the text is cut off."""
    model: str | None = None
    """Once the run has ended, the model that gave its last reply."""
    priority: Priority = "normal"

    @property
    def ended(self) -> bool:
        return self.status in ENDED

    @property
    def needs_person(self) -> bool:
        """Whether the run is paused on something that time alone is not expected to end."""
        if self.status == "reconciling":
            return any(held.reason != "too_early" for held in self.held)
        asks = any(wait.answers for wait in self.waits)
        return self.status == "waiting" and (asks or bool(self.blocked_by))


@dataclass(frozen=True, slots=True, kw_only=True)
class SentRequest:
    """One attempt at a model request, rebuilt from the journal."""

    step: int
    attempt: int
    model: str
    body: dict[str, Any] = field(repr=False)
    gaps: list[str]
    """Each way in which `body` may differ from what was sent. With none, it is exact."""


@dataclass(frozen=True, slots=True, kw_only=True)
class AdmissionRecord:
    effect: str
    attempt: int
    name: str
    recovery: str
    epoch: int
    worker: str
    dispatch_by: datetime
    quiet_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Refusal:
    """A broker-only command that was not accepted. Its content is not kept."""

    at: datetime
    action: str
    owner: str | None
    key: str | None
    run_id: str | None
    code: str
    message: str
