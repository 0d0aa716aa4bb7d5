"""The rules of an assignment: its packet, its admission, its assignee's requests and its end."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from hashlib import sha256

from onceward.core import codec
from onceward.core.delegates.launches import Verdict
from onceward.core.errors import Conflict, InputTooLarge, InvalidCommand
from onceward.core.tickets.commands import PlanUpdate
from onceward.core.tickets.views import PACKET_BYTES, Assignment, Step, Ticket, WorkPlan


@dataclass(frozen=True, slots=True, kw_only=True)
class Assignee:
    """A run, as the holder of one claim on it. It comes from the run, never from arguments."""

    run_id: str
    parent_id: str | None
    epoch: int


def make_packet(
    ticket: Ticket, parent: Ticket | None, dependencies: Sequence[Ticket], workspace: str | None
) -> str:
    """All that the assignee is told."""
    content = {
        "ticket": ticket.id,
        "revision": ticket.revision,
        "contract": asdict(ticket.contract),
        "workspace": workspace,
        "part_of": parent and parent.contract.title,
        "dependencies": [
            {"title": it.contract.title, "result": it.submission and it.submission.summary}
            for it in dependencies
        ],
        "feedback": ticket.reason,
    }
    packet = json.dumps(content, ensure_ascii=False)
    if (size := len(packet.encode())) > PACKET_BYTES:
        raise InputTooLarge(
            f"The assignee's packet would have {size} bytes, and the limit is {PACKET_BYTES}. "
            "Shorten the contract, or drop a dependency.",
            code="packet_too_large",
        )
    return packet


def spec_hash(agent: str, tools: Sequence[str], packet: str) -> str:
    return sha256(json.dumps([agent, tools, packet]).encode()).hexdigest()


def assignment_of(ticket: Ticket, assignee: Assignee) -> Assignment:
    """The ticket's live assignment, if it is this very run's."""
    found = ticket.assignment
    if found is None or (found.run_id, found.parent_id) != (assignee.run_id, assignee.parent_id):
        raise Conflict("This run is not assigned to the ticket.", code="not_assigned")
    if ticket.status != "active":
        raise Conflict(f"The ticket is {ticket.status}. Stop working.", code="ticket_closed")
    return found


def admitted_assignment(ticket: Ticket, assignee: Assignee) -> Assignment:
    found = assignment_of(ticket, assignee)
    if found.status == "pending":
        raise Conflict(
            "The assignment is not admitted yet. Try again.", code="assignment_not_admitted"
        )
    return found


def admit(ticket: Ticket, assignee: Assignee, dispatch_key: str, presented_hash: str) -> Ticket:
    """`presented_hash` is of the agent, tools and packet that the assignee really has."""
    found = assignment_of(ticket, assignee)
    if dispatch_key != found.dispatch_key:
        raise Conflict(
            "The run does not have the assignment's dispatch key. Reopen the ticket.",
            code="dispatch_key_mismatch",
        )
    if presented_hash != found.spec_hash:
        raise Conflict(
            "The run's packet, agent or tools are not those assigned. Reopen the ticket.",
            code="spec_hash_mismatch",
        )
    return replace(ticket, assignment=replace(found, status="admitted"))


def replan(plan: WorkPlan, update: PlanUpdate) -> WorkPlan:
    """A new step's id comes from where it first appeared, so no later step ever takes it."""
    revision = plan.revision + 1
    steps = tuple(
        Step(id=step.id or f"step-{revision}-{place}", title=step.title, status=step.status)
        for place, step in enumerate(update.steps, 1)
    )
    if len({step.id for step in steps}) < len(steps):
        raise InvalidCommand("Two steps have the same id. Omit the id of a new step.")
    text = "".join(map(codec.encode, steps))
    return WorkPlan(revision=revision, sha256=sha256(text.encode()).hexdigest(), steps=steps)


def with_answer(ticket: Ticket, question_id: str, text: str) -> Ticket:
    found = ticket.assignment if ticket.status == "active" else None
    if not found or not any(q.id == question_id and q.answer is None for q in found.questions):
        raise question_closed(question_id)
    questions = (replace(q, answer=text) if q.id == question_id else q for q in found.questions)
    return replace(ticket, assignment=replace(found, questions=tuple(questions)))


def question_closed(question_id: str) -> Conflict:
    return Conflict(
        f"The assignee is not waiting for an answer to {question_id!r}. Read the ticket again.",
        code="wait_closed",
    )


def conclude(ticket: Ticket, verdict: Verdict) -> Ticket:
    """A submission counts only once its run has ended, with every effect accounted for."""
    found = ticket.assignment
    assert found is not None
    ticket = replace(ticket, assignment=replace(found, status="ended"))
    if ticket.status != "active":
        return ticket
    if verdict.error:
        reason = f"{verdict.error.code}: {verdict.error.message[:2000]}"
    elif found.submission is None:
        reason = "no_submission: The assignee ended without submitting its work."
    else:
        return replace(ticket, status="submitted", submission=found.submission)
    return replace(ticket, status="blocked", reason=reason)
