"""Delegates: what a parent launches, what the child hands back, and the parent's verdict on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from onceward.core import codec
from onceward.core.api.views import Usage
from onceward.core.conversation.history import BYTES_PER_TOKEN
from onceward.core.engine import needs
from onceward.core.engine.artifacts import Artifact
from onceward.core.engine.runs import RunRecord, Status
from onceward.core.engine.waits import WaitFor
from onceward.core.errors import Conflict, Failure
from onceward.core.limits import INPUT_BYTES, KIB, MIB, Limits

CHILD_FALLBACKS = needs.declare("child-fallbacks")
"""A child's package may have replies from other models than the one that it is pinned to."""

DELEGATE_LIMITS = Limits(steps=24, tool_calls=120, seconds=900)
ANSWER_BYTES = 4 * MIB
INLINE_ANSWER_BYTES = 48 * KIB
DEPTH = 4
"""Generations below a run that has no parent."""
FAN_OUT = 256
"""Children of one run, over its whole life."""
LONGEST_DEADLINE = timedelta(days=3650)

Delivery = Literal["auto", "inline", "artifact"]
Outcome = Literal["committed", "failed", "cancelled", "rejected"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Route:
    """The model that a child must use."""

    provider: str
    model: str
    context_window: int | None
    thinking: str | bool | None
    inherited: bool

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}" if self.provider else self.model

    @property
    def seed_budget(self) -> int:
        """In bytes. A quarter of the window is left for instructions, tools and the answer."""
        if self.context_window is None:
            return INPUT_BYTES
        return min(self.context_window * BYTES_PER_TOKEN * 3 // 4, INPUT_BYTES)


@dataclass(frozen=True, slots=True)
class ModelSource:
    """Where a worker finds a model that was given as an object: its agent, and who chose it."""

    agent: str
    run_id: str
    session: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Directive:
    """The terms that a child runs under. Each side keeps a copy."""

    agent: str
    route: Route | None = None
    """None for a ticket's assignment, whose model is pinned at its first claim."""
    model_source: ModelSource | None = None
    limits: Limits | None
    tools: tuple[str, ...] | None
    """The tools granted, or None for its agent's own."""
    deadline: datetime | None
    depth: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Orders:
    """The child's copy of its launch, which its run is accepted with."""

    nonce: str
    directive_text: str
    """Kept as it was encoded, so that its hash is the same to every version."""
    wait_id: str | None = None
    ticket_id: str | None = None

    @property
    def directive(self) -> Directive:
        return codec.decode(Directive, self.directive_text)


def orders_of(run: RunRecord) -> Orders | None:
    given = run.spec.details.get("orders")
    return Orders(**given) if given else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Launch:
    """The parent's record of a child."""

    child_id: str
    parent_id: str | None
    nonce: str
    seed_size: int
    seed_sha256: str
    directive: Directive
    directive_sha256: str


@dataclass(frozen=True, slots=True)
class Block:
    """One part of an answer. The answer is its blocks' bytes, end to end."""

    media_type: str
    size: int
    sha256: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Counts:
    steps: int
    tool_calls: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Package:
    """The child's record of what it did, committed with its end."""

    schema_version: Literal[1] = 1
    child_id: str
    parent_id: str | None
    nonce: str
    seed_sha256: str
    directive_sha256: str
    routes: tuple[str, ...]
    """The model of each reply, in order."""
    stop_reason: Literal["completed", "failed", "interrupted"]
    error: Failure | None
    counts: Counts
    usage: Usage
    blocks: tuple[Block, ...]
    artifacts: tuple[Artifact, ...]
    fallbacks: tuple[str, ...] = ()
    """Every model that its configuration let answer, if there was more than one."""
    finish_reason: str | None = None
    """That of its last reply. With `length`, the answer is cut off."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """Something that was preserved. `id` is the artifact's, or else the child's."""

    kind: Literal["seed", "journal", "package", "verdict", "artifact"]
    id: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """The parent's record of what it found. A `rejected` package did not pass verification."""

    schema_version: Literal[1] = 1
    child_id: str
    seed_sha256: str
    observed_status: Status
    outcome: Outcome
    error: Failure | None
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Delegate:
    """A child as a client sees it."""

    id: str
    status: Status
    launch: Launch
    package: Package | None
    verdict: Verdict | None


@dataclass(frozen=True, slots=True, kw_only=True)
class DelegateResult:
    """A verified answer: `text` if it is inline, else `artifact`."""

    child_id: str
    status: Literal["committed"] = "committed"
    delivery: Literal["inline", "artifact"]
    text: str | None
    output: Any
    """The inline answer as data, if the child's agent has an `output_type`."""
    artifact: Artifact | None
    size: int
    sha256: str
    counts: Counts
    usage: Usage


class DelegateError(Conflict):
    """A child's result cannot be given. `evidence` lists what was preserved."""

    code = "result_unavailable"

    def __init__(
        self, message: str, *, code: str | None = None, evidence: Sequence[Evidence] = ()
    ) -> None:
        self.evidence = tuple(evidence)
        super().__init__(f"{message} {describe_evidence(evidence)}", code=code)


def describe_evidence(evidence: Sequence[Evidence]) -> str:
    if not evidence:
        return "Nothing was preserved."
    records = ", ".join(item.kind for item in evidence if item.kind != "artifact")
    artifacts = "".join(f"; artifact {item.id}" for item in evidence if item.kind == "artifact")
    return f"Preserved for child {evidence[0].id}: {records}{artifacts}."


def deadline_after(now: datetime, seconds: float | None) -> datetime | None:
    if seconds is None:
        return None
    return now + timedelta(seconds=min(seconds, LONGEST_DEADLINE.total_seconds()))


@dataclass(frozen=True)
class ChildWait(WaitFor):
    """The child's end answers it. A stopped parent still hears what its child did."""

    kind = "child"
    outlasts_stop = True

    child_id: str
    agent: str
