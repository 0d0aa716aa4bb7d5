"""What needs a person, with the evidence for deciding, across owners."""

from dataclasses import dataclass
from typing import get_args

from onceward.core.api.staff import Staff
from onceward.core.api.views import Held, Run, Wait
from onceward.core.engine.events import TurnStart
from onceward.core.plans.views import Plan, PlanAddress
from onceward.models import plans, tickets
from onceward.models.db.tx import Tx
from onceward.models.engine import journal
from onceward.models.reads import inbox
from onceward.models.reads import runs as run_views
from onceward.models.reads.inbox import Need
from onceward.service.backend import Backend

NEEDS: tuple[Need, ...] = get_args(Need)
DEEPEST = 1000
"""How many of each need are counted, and can be listed."""
_OPENING_EVENTS = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class Case:
    """One thing to decide."""

    need: Need
    id: str
    subject: Held | Wait | Plan
    run: Run | None
    """None for a plan that the application proposed."""
    request: str
    """The text that the run began with."""
    ticket: str = ""
    """The title of the ticket that a question is about."""


def counts(backend: Backend) -> dict[Need, int]:
    """Holds are counted by run. A count above `DEEPEST` means "more"."""
    return backend.read(lambda tx: {it: inbox.count(tx, it, DEEPEST + 1) for it in NEEDS})


def oldest(
    backend: Backend, need: Need, skip: int, limit: int, staff: Staff | None = None
) -> list[Case]:
    def work(tx: Tx) -> list[Case]:
        if need == "plan":
            return [_of_plan(tx, plan) for plan in inbox.pending_plans(tx, skip, limit, staff)]
        if need == "hold":
            held = inbox.held_runs(tx, skip, limit, staff)
            return [case for run_id in held for case in _of_id(tx, run_id) if case.need == need]
        wanted = inbox.open_waits(tx, need, skip, limit, staff)
        run_ids = {run_id for run_id, _ in wanted}
        found = {(run_id, case.id): case for run_id in run_ids for case in _of_id(tx, run_id)}
        return [found[it] for it in wanted if it in found]

    return backend.read(work)


def of_run(backend: Backend, run: Run) -> list[Case]:
    """The run's holds and waits, and the plan that it proposed, if that is still pending."""
    address = PlanAddress(run.owner, run.agent, run.session)
    proposed = [case for case in of_plan(backend, address) if case.run and case.run.id == run.id]
    return [*backend.read(lambda tx: _of_run(tx, run)), *proposed]


def of_plan(backend: Backend, address: PlanAddress) -> list[Case]:
    def work(tx: Tx) -> list[Case]:
        plan = plans.find(tx, address)
        return [_of_plan(tx, plan)] if plan and plan.proposal.status == "pending" else []

    return backend.read(work)


def _of_id(tx: Tx, run_id: str) -> list[Case]:
    run = run_views.find(tx, run_id)
    return _of_run(tx, run) if run else []


def _of_run(tx: Tx, run: Run) -> list[Case]:
    subjects: list[tuple[Need, Held | Wait]] = [("hold", held) for held in run.held]
    for wait in run.waits:
        if wait.answers:
            subjects.append(("approval" if "approved" in wait.answers else "question", wait))
    request = _request(tx, run.id) if subjects else ""
    return [
        Case(need=need, id=it.id, subject=it, run=run, request=request, ticket=_ticket(tx, it))
        for need, it in subjects
    ]


def _ticket(tx: Tx, subject: Held | Wait) -> str:
    ticket_id = subject.data.get("ticket_id") if isinstance(subject, Wait) else None
    found = tickets.find(tx, ticket_id) if ticket_id else None
    return found.ticket.contract.title if found else ""


def _of_plan(tx: Tx, plan: Plan) -> Case:
    run = run_views.find(tx, plan.proposal.run_id) if plan.proposal.run_id else None
    request = _request(tx, run.id) if run else ""
    return Case(need="plan", id=plan.proposal.id, subject=plan, run=run, request=request)


def _request(tx: Tx, run_id: str) -> str:
    opening = (event.data for event in journal.read(tx, run_id, through=_OPENING_EVENTS))
    return next((data.message.text for data in opening if isinstance(data, TurnStart)), "")
