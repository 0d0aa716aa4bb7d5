"""Tickets: work that a supervisor's session tracks under contracts."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, ConfigDict, Field

from onceward.core.api.commands import Content, Name
from onceward.core.engine.waits import WaitFor
from onceward.core.limits import KIB

PACKET_BYTES = 64 * KIB
PLAN_UPDATE_BYTES = 16 * KIB
"""An update must be smaller than this."""
TICKETS_PER_SESSION = 1000
OPERATIONS_PER_BATCH = 100

TicketStatus = Literal["draft", "ready", "active", "submitted", "accepted", "blocked", "cancelled"]
TicketKind = Literal["goal", "work"]
StepStatus = Literal["pending", "in_progress", "blocked", "completed"]
Principal = Literal["user", "supervisor", "runtime", "worker"]
CLOSED: tuple[TicketStatus, ...] = ("accepted", "cancelled")


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    return text


Words = Annotated[Content, AfterValidator(_not_blank)]
Title = Annotated[str, Field(max_length=256), AfterValidator(_not_blank)]
Remark = Annotated[str, Field(max_length=8 * KIB), AfterValidator(_not_blank)]


class Checked:
    """A plain dataclass that is checked when a command takes it, whoever made it."""

    __slots__ = ()
    __pydantic_config__: ClassVar = ConfigDict(extra="forbid", revalidate_instances="always")


@dataclass(frozen=True, slots=True)
class Contract(Checked):
    """What is to be done, within what bounds, and how it will be judged."""

    title: Title
    objective: Words
    _: KW_ONLY
    constraints: Annotated[Sequence[Words], AfterValidator(tuple)] = ()
    acceptance_criteria: Annotated[Sequence[Words], AfterValidator(tuple)] = ()
    user_must_accept: bool = False
    tools: Annotated[Sequence[Name], AfterValidator(tuple)] = ()
    """The only tools of its agent that the assignee may call."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    id: str
    title: str
    status: StepStatus


@dataclass(frozen=True, slots=True, kw_only=True)
class WorkPlan:
    """The assignee's own steps. Each update has the next `revision`."""

    revision: int = 0
    sha256: str | None = None
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    id: str
    """Also the id of the wait of the assignee's run."""
    text: str
    answer: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Submission:
    id: str
    summary: str
    evidence: tuple[str, ...]
    artifacts: tuple[str, ...]
    """The ids of artifacts of the assignee's run."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Assignment:
    """One assignee's try at a ticket. It is `pending` until its run presents its key and hash."""

    run_id: str
    parent_id: str | None
    agent: str
    workspace: str | None
    status: Literal["pending", "admitted", "running", "ended"]
    dispatch_key: str
    spec_hash: str
    plan: WorkPlan = WorkPlan()
    questions: tuple[Question, ...] = ()
    submission: Submission | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Ticket:
    id: str
    session: str
    number: int
    """Its place in its session, from 1."""
    kind: TicketKind
    parent_id: str | None
    depends_on: tuple[str, ...]
    contract: Contract
    status: TicketStatus
    revision: int
    created_by: Principal
    closed_by: Principal | None = None
    """Who accepted or cancelled it."""
    reason: str | None = None
    """Why it was last blocked, rejected, reopened or cancelled."""
    assignment: Assignment | None = None
    """The latest."""
    submission: Submission | None = None
    """The one that awaits a decision, or that was accepted."""
    question: Question | None = None
    """The oldest one that awaits an answer."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TicketChange:
    """One line of a ticket's history."""

    revision: int
    at: datetime
    action: str
    status: TicketStatus
    principal: Principal
    by: str | None
    reason: str | None
    run_id: str | None
    """The run of the ticket's assignment at the time."""


@dataclass(frozen=True)
class TicketsWait(WaitFor):
    """A supervisor's. It is answered when one of these tickets needs the supervisor, or ends."""

    kind = "tickets"

    tickets: list[str]
