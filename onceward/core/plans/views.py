"""Plans, as a client sees them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Any, Literal

from onceward.core.definitions.names import AGENT_NAME, AGENT_NAME_RULE
from onceward.core.engine.runs import derived_id, session_id
from onceward.core.errors import ConfigurationError
from onceward.core.limits import NAME_BYTES, Limits

EXECUTION_KIND = "plan"
"""The kind of the runs that carry plans out."""
GRANTED_TOOLS = 1000

ProposalStatus = Literal["pending", "approved", "sent_back", "abandoned"]
ExecutionStatus = Literal["awaiting_admission", "active", "completed", "interrupted", "cancelled"]
StepStatus = Literal["pending", "in_progress", "done", "skipped", "failed"]
Halt = Literal["interrupt", "cancel"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Grant:
    """Who carries an approved plan out, and with what."""

    agent: str
    tools: Sequence[str] = ()
    """Names of the agent's tools. It gets no others."""
    model: str | None = None
    """A model's name. By default, the agent's own model."""
    limits: Limits | None = None
    language: str | None = None
    """The language to reply in."""

    def __post_init__(self) -> None:
        if not (isinstance(self.agent, str) and AGENT_NAME.fullmatch(self.agent)):
            raise ConfigurationError(f"Grant.agent is an agent's name: {AGENT_NAME_RULE}.")
        listed = isinstance(self.tools, list | tuple | set | frozenset)
        if not (listed and len(self.tools) <= GRANTED_TOOLS and all(map(_is_label, self.tools))):
            raise ConfigurationError(
                f"Grant.tools is a list of at most {GRANTED_TOOLS} tools' names, such as ['edit']."
            )
        # In one order, so that a retry which lists them in another is the same command.
        object.__setattr__(self, "tools", tuple(sorted(set(self.tools))))
        for name in ("model", "language"):
            if (value := getattr(self, name)) is not None and not _is_label(value):
                raise ConfigurationError(
                    f"Grant.{name} is one line of 1 to {NAME_BYTES} characters, or None."
                )
        if not isinstance(self.limits, Limits | None):
            raise ConfigurationError("Grant.limits must be a Limits.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposal:
    id: str
    revision: int
    status: ProposalStatus
    title: str
    steps: tuple[str, ...]
    digest: str
    """The SHA-256 of the title and steps, as the executing agent reads them."""
    run_id: str | None
    """The turn that proposed it, unless the application did."""


@dataclass(frozen=True, slots=True, kw_only=True)
class PlanStep:
    number: int
    text: str
    status: StepStatus = "pending"
    note: str | None = None

    @property
    def finished(self) -> bool:
        return self.status in ("done", "skipped")


@dataclass(frozen=True, slots=True)
class UnconfirmedCall:
    """A call that was abandoned with its outcome unknown."""

    tool: str
    arguments: dict[str, Any] | str


@dataclass(frozen=True, slots=True, kw_only=True)
class PlanExecution:
    id: str
    status: ExecutionStatus
    run_id: str
    """The latest run. Each resumption has a new one."""
    grant: Grant
    steps: tuple[PlanStep, ...]
    stopping: Halt | None = None
    """What was asked for, while the run has effects still to account for."""
    reason: str | None = None
    """Why it was interrupted or cancelled."""
    unconfirmed: tuple[UnconfirmedCall, ...] = ()
    """No later run of this execution may repeat these."""

    @property
    def live(self) -> bool:
        """Whether its run has yet to end."""
        return self.status in ("awaiting_admission", "active")


@dataclass(frozen=True, slots=True)
class PlanAddress:
    """A planner has one plan in each session."""

    owner: str
    planner: str
    session: str

    @property
    def session_id(self) -> str:
        return session_id(self.owner, self.session)

    @property
    def id(self) -> str:
        return derived_id(self.session_id, f"plan:{self.planner}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """A plan at one revision. `action`, `at`, `by`, `reason` and `run_id` say what made that."""

    owner: str
    planner: str
    session: str
    revision: int
    proposal: Proposal
    execution: PlanExecution | None
    action: str
    at: datetime
    by: str | None
    reason: str | None
    run_id: str | None
    """The run that made this revision, or that it started or stopped."""


def document(title: str, steps: Sequence[str]) -> str:
    """What is approved. Stored digests depend on every byte of this form."""
    numbered = {str(number): text for number, text in enumerate(steps, 1)}
    return json.dumps({"title": title, "steps": numbered}, ensure_ascii=False, indent=1)


def digest_of(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def _is_label(value: object) -> bool:
    return (
        isinstance(value, str)
        and len(value) <= NAME_BYTES
        and value.isprintable()
        and bool(value.strip())
    )
