"""The rules by which a user's or a supervisor's operations change a board."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from uuid import NAMESPACE_URL, uuid5

from onceward.core import codec
from onceward.core.api.commands import canonical_uuid
from onceward.core.api.sizes import check_size
from onceward.core.engine.runs import derived_id
from onceward.core.errors import Conflict, InvalidCommand
from onceward.core.tickets import commands as ops
from onceward.core.tickets.assignments import make_packet, spec_hash, with_answer
from onceward.core.tickets.board import Board, no_such_ticket
from onceward.core.tickets.views import (
    CLOSED,
    PACKET_BYTES,
    TICKETS_PER_SESSION,
    Assignment,
    Contract,
    Ticket,
    TicketStatus,
)


@dataclass(frozen=True, slots=True)
class Effects:
    """What became of the effects of an assignment's run, and of the runs below it."""

    unknown: bool
    running: bool


@dataclass(frozen=True, slots=True)
class Dispatch:
    start: ops.Start
    ticket: Ticket
    assignment: Assignment
    packet: str


class Batch:
    """If an operation is refused, the whole batch is to be thrown away."""

    def __init__(
        self, board: Board, name: str, parent_id: str | None, effects_of: Callable[[str], Effects]
    ) -> None:
        """`name` is unique to the batch. `parent_id` is the supervisor's run, if there is one."""
        self.board = board
        self.ids: dict[str, str] = {}
        self.dispatches: list[Dispatch] = []
        self.stops: list[str] = []
        self.answers: list[tuple[str, ops.Answer]] = []
        self._name = name
        self._parent_id = parent_id
        self._effects_of = effects_of

    def apply(self, operations: Sequence[ops.Operation]) -> None:
        for create in (op for op in operations if isinstance(op, ops.Create)):
            if create.ref in self.ids:
                raise InvalidCommand(f"Two new tickets have the ref {create.ref!r}. Rename one.")
            self.ids[create.ref] = str(uuid5(NAMESPACE_URL, f"{self._name}\0{create.ref}"))
        for op in operations:
            if isinstance(op, ops.Create):
                self._create(op)
            else:
                self._change(self.board.get(self._id(op.ticket)), op)
        if any(isinstance(op, ops.Create | ops.Revise) for op in operations):
            self.board.check_links()

    def _change(self, ticket: Ticket, op: ops.Operation) -> None:
        match op:
            case ops.Revise():
                self._revise(ticket, op)
            case ops.Ready():
                _require(ticket, "made ready", "draft")
                self.board.put(replace(ticket, status="ready"), "ready")
            case ops.Start():
                self._start(ticket, op)
            case ops.Accept():
                self._accept(ticket, op)
            case ops.Reject():
                _check_submission(ticket, op.submission, "rejected")
                rejected = replace(ticket, status="ready", reason=op.reason, submission=None)
                self.board.put(rejected, "reject", op.reason)
            case ops.Cancel():
                self._cancel(ticket, op.reason)
            case ops.Reopen():
                self._reopen(ticket, op.reason)
            case ops.Answer():
                answered = self.board.put(with_answer(ticket, op.question, op.text), "answer")
                assert answered.assignment is not None
                self.answers.append((answered.assignment.run_id, op))

    def _create(self, op: ops.Create) -> None:
        board = self.board
        if (count := len(board.links)) >= TICKETS_PER_SESSION:
            raise Conflict(
                f"A session may have {TICKETS_PER_SESSION} tickets. Use another session.",
                code="too_many_tickets",
            )
        ticket = Ticket(
            id=self.ids[op.ref],
            session=board.session,
            number=count + 1,
            kind=op.kind,
            parent_id=self._id(op.parent) if op.parent else None,
            depends_on=self._ids(op.depends_on),
            contract=_checked(op.contract),
            status="draft",
            revision=0,
            created_by=board.principal,
        )
        comes_later = op.parent in self.ids and ticket.parent_id not in board.changed
        if not comes_later:
            self._check_parent_is_open(ticket)
        board.put(ticket, "create")

    def _revise(self, ticket: Ticket, op: ops.Revise) -> None:
        if op.revision not in (None, ticket.revision):
            raise Conflict(
                f"{_named(ticket)} is at revision {ticket.revision}. Read it again.",
                code="stale_revision",
            )
        _require(ticket, "revised", "draft", "ready", "blocked")
        contract = _checked(op.contract or ticket.contract)
        frees = ticket.contract.user_must_accept and not contract.user_must_accept
        if frees or ticket.created_by == "user":
            self._only_user(f"revise {_named(ticket)} in this way")
        depends_on = ticket.depends_on if op.depends_on is None else self._ids(op.depends_on)
        self.board.put(replace(ticket, contract=contract, depends_on=depends_on), "revise")

    def _start(self, ticket: Ticket, op: ops.Start) -> None:
        if ticket.kind == "goal":
            raise Conflict(
                f"{_named(ticket)} is a goal. Start the work below it.", code="invalid_transition"
            )
        _require(ticket, "started", "ready")
        self._check_effects(ticket)
        dependencies = self._accepted_dependencies(ticket)
        parent = self.board.get(ticket.parent_id) if ticket.parent_id else None
        packet = make_packet(ticket, parent, dependencies, op.workspace)
        run_id = derived_id(ticket.id, f"assignment:{ticket.revision}")
        assignment = Assignment(
            run_id=run_id,
            parent_id=self._parent_id,
            agent=op.agent,
            workspace=op.workspace,
            status="pending",
            dispatch_key=secrets.token_hex(16),
            spec_hash=spec_hash(op.agent, ticket.contract.tools, packet),
        )
        active = replace(ticket, status="active", assignment=assignment, reason=None)
        self.dispatches.append(Dispatch(op, self.board.put(active, "start"), assignment, packet))

    def _accept(self, ticket: Ticket, op: ops.Accept) -> None:
        if ticket.contract.user_must_accept:
            self._only_user(f"accept {_named(ticket)}, as its contract says")
        self._check_effects(ticket)
        if ticket.kind == "goal" and op.submission is None:
            _require(ticket, "accepted", "draft", "ready")
            self._accepted_dependencies(ticket)
        else:
            _check_submission(ticket, op.submission, "accepted")
        for child in self.board.children(ticket.id):
            if child.status not in CLOSED:
                raise Conflict(
                    f"{_named(child)}, below it, is {child.status}. Accept or cancel that first.",
                    code="children_open",
                )
        self.board.put(replace(ticket, status="accepted"), "accept", op.reason)

    def _cancel(self, first: Ticket, reason: str | None) -> None:
        _require(first, "cancelled", "draft", "ready", "active", "submitted", "blocked")
        tickets = [first]
        for ticket in tickets:  # It grows by the open tickets below.
            tickets += [t for t in self.board.children(ticket.id) if t.status not in CLOSED]
            if ticket.status == "active" and ticket.assignment:
                self.stops.append(ticket.assignment.run_id)
            cancelled = replace(ticket, status="cancelled", reason=reason, submission=None)
            self.board.put(cancelled, "cancel", reason)

    def _reopen(self, ticket: Ticket, reason: str | None) -> None:
        self._check_effects(ticket)
        _require(ticket, "reopened", "blocked", *CLOSED)
        if ticket.status in CLOSED and ticket.closed_by == "user":
            self._only_user(f"reopen {_named(ticket)}, which the user closed")
        self._check_parent_is_open(ticket)
        reopened = replace(ticket, status="ready", reason=reason or ticket.reason, submission=None)
        self.board.put(reopened, "reopen", reason)

    def _check_effects(self, ticket: Ticket) -> None:
        """Accepting would vouch for an unknown effect, and working again could repeat it."""
        if ticket.assignment is None:
            return
        run_id, pending = ticket.assignment.run_id, ticket.assignment.status == "pending"
        effects = Effects(unknown=False, running=True) if pending else self._effects_of(run_id)
        if effects.unknown:
            raise Conflict(
                f"{_named(ticket)} has an effect whose outcome is unknown, in or below run "
                f"{run_id}. Resolve its hold. If that was abandoned, or the run has been "
                "removed, make a new ticket.",
                code="unknown_effect",
            )
        if effects.running and ticket.status != "active":
            raise Conflict(
                f"Run {run_id}, which worked on {_named(ticket)}, has yet to end. Wait for it.",
                code="assignment_running",
            )

    def _accepted_dependencies(self, ticket: Ticket) -> list[Ticket]:
        dependencies = [self.board.get(id) for id in ticket.depends_on]
        for other in dependencies:
            if other.status != "accepted":
                raise Conflict(
                    f"{_named(ticket)} depends on {_named(other)}, which is {other.status}. "
                    "That must be accepted first.",
                    code="dependency_not_accepted",
                )
        return dependencies

    def _check_parent_is_open(self, ticket: Ticket) -> None:
        if ticket.parent_id and (parent := self.board.get(ticket.parent_id)).status in CLOSED:
            raise Conflict(
                f"The parent, {_named(parent)}, is {parent.status}. Reopen it first.",
                code="parent_closed",
            )

    def _only_user(self, what: str) -> None:
        if self.board.principal != "user":
            raise Conflict(f"Only the user may {what}. Ask them.", code="user_required")

    def _id(self, name: str) -> str:
        try:
            return self.ids.get(name) or canonical_uuid(name)
        except ValueError:
            raise no_such_ticket(name) from None

    def _ids(self, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self._id, names)))


def _named(ticket: Ticket) -> str:
    return f"Ticket {ticket.number} ({ticket.contract.title!r})"


def _checked(contract: Contract) -> Contract:
    check_size(len(codec.encode(contract).encode()), PACKET_BYTES, "The contract")
    return contract


def _require(ticket: Ticket, done: str, *statuses: TicketStatus) -> None:
    if ticket.status not in statuses:
        raise Conflict(
            f"{_named(ticket)} is {ticket.status}. To be {done} it must be "
            f"{' or '.join(statuses)}.",
            code="invalid_transition",
        )


def _check_submission(ticket: Ticket, submission: str | None, done: str) -> None:
    if submission is None and ticket.status == "submitted":
        raise InvalidCommand("submission: is required. Give the id of the one that you read.")
    if submission is not None and submission != (ticket.submission and ticket.submission.id):
        raise Conflict(
            f"That is not the current submission of {_named(ticket)}, which is {ticket.status}. "
            "Read the ticket again.",
            code="stale_submission",
        )
    _require(ticket, done, "submitted")
