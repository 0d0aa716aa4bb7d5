"""What users, supervisors and assignees may ask of tickets. No field says who is asking."""

from dataclasses import KW_ONLY, dataclass, field
from hashlib import sha256
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from onceward.core.api.commands import AgentName, Command, Id, Metadata, Name, RunLimits, Strict
from onceward.core.api.sizes import FEW_FIELDS, at_most, check_size, within
from onceward.core.limits import INPUT_BYTES
from onceward.core.tickets.views import (
    OPERATIONS_PER_BATCH,
    PACKET_BYTES,
    PLAN_UPDATE_BYTES,
    TICKETS_PER_SESSION,
    Checked,
    Contract,
    Remark,
    StepStatus,
    Ticket,
    TicketKind,
    Title,
    WorkPlan,
)

Tickets = Annotated[list[Name], Field(max_length=TICKETS_PER_SESSION)]
_Contract = Annotated[Contract, FEW_FIELDS, within(PACKET_BYTES, "The contract")]


@dataclass(frozen=True, slots=True)
class Create(Checked):
    """Add a draft. Other operations of the same batch name it by `ref`."""

    ref: Name
    contract: _Contract
    _: KW_ONLY
    kind: TicketKind = "work"
    parent: Name | None = None
    depends_on: Tickets = field(default_factory=list)
    op: Literal["create"] = "create"


@dataclass(frozen=True, slots=True)
class Revise(Checked):
    """Replace the contract or the dependencies of a ticket that nobody is working on."""

    ticket: Name
    contract: _Contract | None = None
    _: KW_ONLY
    depends_on: Tickets | None = None
    revision: int | None = None
    """If given, the ticket must still be at this revision."""
    op: Literal["revise"] = "revise"


@dataclass(frozen=True, slots=True)
class Ready(Checked):
    """Say that a draft may be started."""

    ticket: Name
    _: KW_ONLY
    op: Literal["ready"] = "ready"


@dataclass(frozen=True, slots=True)
class Start(Checked):
    """Have an agent work on a ready ticket whose dependencies are accepted."""

    ticket: Name
    _: KW_ONLY
    agent: AgentName
    workspace: Name | None = None
    limits: RunLimits | None = None
    deadline: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    """In seconds from now, waits included."""
    op: Literal["start"] = "start"


@dataclass(frozen=True, slots=True)
class Accept(Checked):
    """Accept the submission with this id. A goal has none."""

    ticket: Name
    _: KW_ONLY
    submission: Name | None = None
    reason: Remark | None = None
    op: Literal["accept"] = "accept"


@dataclass(frozen=True, slots=True)
class Reject(Checked):
    """Turn a submission down. The ticket is ready again, and its next assignee reads the reason."""

    ticket: Name
    _: KW_ONLY
    submission: Name
    reason: Remark
    op: Literal["reject"] = "reject"


@dataclass(frozen=True, slots=True)
class Cancel(Checked):
    """Cancel the ticket and the open ones below it, and stop their assignees."""

    ticket: Name
    _: KW_ONLY
    reason: Remark | None = None
    op: Literal["cancel"] = "cancel"


@dataclass(frozen=True, slots=True)
class Reopen(Checked):
    """Make a blocked, cancelled or accepted ticket ready again."""

    ticket: Name
    _: KW_ONLY
    reason: Remark | None = None
    op: Literal["reopen"] = "reopen"


@dataclass(frozen=True, slots=True)
class Answer(Checked):
    """Answer the assignee's question with this id. It approves and accepts nothing."""

    ticket: Name
    _: KW_ONLY
    question: Name
    text: Remark
    op: Literal["answer"] = "answer"


Operation = Create | Revise | Ready | Start | Accept | Reject | Cancel | Reopen | Answer
Operations = Annotated[
    list[Annotated[Operation, Field(discriminator="op"), FEW_FIELDS]],
    Field(min_length=1, max_length=OPERATIONS_PER_BATCH, fail_fast=True),
    within(INPUT_BYTES, "The batch"),
    at_most(OPERATIONS_PER_BATCH),
]


class TicketsCommand(Command):
    action = "tickets"
    session: Name
    operations: Operations
    metadata: Metadata = Field(default={})
    by: Name | None = None

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        check_size(len(self.model_dump_json().encode()), what="The batch")
        return self

    @property
    def digest(self) -> str:
        """Each `op` is a default, which the usual digest would leave out."""
        kinds = " ".join(operation.op for operation in self.operations)
        return sha256(f"{super().digest} {kinds}".encode()).hexdigest()


@dataclass(frozen=True, slots=True, kw_only=True)
class TicketsReceipt:
    key: str
    session: str
    ids: dict[str, str]
    """The id of each new ticket, by its `ref`."""
    runs: dict[str, str]
    """The id of each run that was started, by its ticket as the `Start` named it."""
    tickets: tuple[Ticket, ...]
    """The tickets that changed, as the batch left them."""


class StepUpdate(Strict):
    id: Name | None = Field(None, description="Give a step's id to keep it. Omit it for a new one.")
    title: Title
    status: StepStatus = "pending"


_Steps = Annotated[list[StepUpdate], within(PLAN_UPDATE_BYTES - 1, "The plan update")]


class PlanUpdate(Strict):
    steps: _Steps = Field(description="The whole plan, in order.")

    @model_validator(mode="after")
    def _check_steps(self) -> Self:
        size = len(self.model_dump_json(include={"steps"}, exclude_unset=True).encode())
        check_size(size, PLAN_UPDATE_BYTES - 1, "The plan update")
        return self


class Ask(Strict):
    question: Remark
    plan: PlanUpdate | None = Field(None, description="An update to commit with the question.")


class Submit(Strict):
    summary: Remark
    evidence: list[Remark] = Field(
        min_length=1, max_length=50, description="What shows that each criterion is met."
    )
    artifacts: list[Id] = Field([], max_length=50, description="Ids of results that you stored.")


class AssigneeCommand(Command):
    """Its key is a hash of the step and the model's call id, scoped by the assignee's run."""

    action = "ticket work"
    run_id: Id
    ticket_id: Id
    request: PlanUpdate | Ask | Submit

    @property
    def scope(self) -> tuple[str, ...]:
        return ("ticket work", self.run_id)


@dataclass(frozen=True, slots=True, kw_only=True)
class AssigneeReceipt:
    plan: WorkPlan
    question_id: str | None = None
    submission_id: str | None = None
