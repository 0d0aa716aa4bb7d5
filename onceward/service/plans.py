"""Deciding on plans, and reading them."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Literal
from uuid import uuid4

from onceward.core import codec
from onceward.core.conversation.messages import Message
from onceward.core.engine.events import StopRequested
from onceward.core.engine.runs import RunSpec, derived_id
from onceward.core.errors import Conflict, NotFound
from onceward.core.plans import changes
from onceward.core.plans import commands as asked
from onceward.core.plans.messages import Mandate, briefing, revision_request
from onceward.core.plans.views import EXECUTION_KIND, Plan, PlanAddress
from onceward.models import plans
from onceward.models.db.tx import Tx
from onceward.models.engine import commands, runs
from onceward.service.access import Owner, known_id, no_such
from onceward.service.backend import Backend
from onceward.service.caller_transactions import Transaction, join
from onceward.service.idempotency import Applied, record
from onceward.service.reads import LARGEST_PAGE, check_count, check_optional_name

LONGEST_HISTORY = 100

Subject = Literal["proposal", "execution", "proposal or execution"]
_MADE_BY: dict[Subject, list[str]] = {
    "proposal": [changes.Propose.action],
    "execution": [changes.Approve.action],
    "proposal or execution": [changes.Propose.action, changes.Approve.action],
}


def propose(backend: Backend, command: asked.ProposeCommand) -> Plan:
    change = changes.Propose(
        expected=command.revision,
        by=command.by,
        reason=command.reason,
        proposal_id=str(uuid4()),
        title=command.title,
        steps=tuple(command.steps),
    )
    spec = RunSpec(metadata=command.metadata)
    return _record(backend, command, lambda tx: plans.propose(tx, command.address, change, spec))


def approve(
    backend: Backend, command: asked.ApproveCommand, transaction: Transaction | None = None
) -> Plan:
    change = changes.Approve(
        expected=command.revision,
        by=command.by,
        reason=command.reason,
        proposal_id=command.proposal_id,
        execution_id=derived_id(command.proposal_id, "execution"),
        run_id=derived_id(command.proposal_id, command.id),
        grant=command.grant,
    )
    return _record(backend, command, lambda tx: _execute(tx, command, change), transaction)


def resume(
    backend: Backend, command: asked.ResumeCommand, transaction: Transaction | None = None
) -> Plan:
    change = changes.Resume(
        expected=command.revision,
        by=command.by,
        reason=command.reason,
        execution_id=command.execution_id,
        run_id=derived_id(command.execution_id, command.id),
        grant=command.grant,
    )
    return _record(backend, command, lambda tx: _execute(tx, command, change), transaction)


def revise(backend: Backend, command: asked.ReviseCommand) -> Plan:
    change = changes.Revise(
        expected=command.revision,
        by=command.by,
        reason=command.feedback,
        proposal_id=command.proposal_id,
        run_id=derived_id(command.proposal_id, command.id),
    )

    def work(tx: Tx) -> Plan:
        plan = plans.apply(tx, command.address, change)
        earlier = plans.spec_of(tx, command.address)
        spec = RunSpec(
            metadata=earlier.metadata,
            limits=earlier.limits,
            trace=command.trace,
            priority=earlier.priority,
        )
        message = revision_request(plan.proposal, command.feedback)
        _queue(tx, plan, "turn", plan.planner, message, spec)
        return plan

    return _record(backend, command, work)


def abandon(backend: Backend, command: asked.AbandonCommand) -> Plan:
    change = changes.Abandon(
        expected=command.revision,
        by=command.by,
        reason=command.reason,
        proposal_id=command.proposal_id,
    )
    return _record(backend, command, lambda tx: plans.apply(tx, command.address, change))


def halt(backend: Backend, command: asked.InterruptCommand | asked.CancelCommand) -> Plan:
    """Interrupt or cancel. A live execution is only asked to: the end of its run settles it."""
    kind = changes.Cancel if isinstance(command, asked.CancelCommand) else changes.Interrupt
    change = kind(
        expected=command.revision,
        by=command.by,
        reason=command.reason,
        execution_id=command.execution_id,
    )

    def work(tx: Tx) -> Plan:
        plan = plans.apply(tx, command.address, change)
        if plan.execution and plan.execution.live:
            runs.request_stop(tx, plan.execution.run_id, StopRequested(command.by, command.reason))
        return plan

    return _record(backend, command, work)


def locate(
    backend: Backend,
    owner: Owner,
    what: Subject,
    id: str,
    transaction: Transaction | None = None,
) -> PlanAddress:
    """Whose plan this is. A command needs that first, for the scope of its key."""
    wanted = known_id(what, id)

    def work(tx: Tx) -> PlanAddress | None:
        return plans.locate(tx, _MADE_BY[what], wanted)

    address = backend.read(work) if transaction is None else join(backend, transaction, work)
    if address is None or owner not in (None, address.owner):
        raise no_such(what, id)
    return address


def get(backend: Backend, address: PlanAddress, revision: int | None = None) -> Plan:
    if revision is not None:
        check_count("revision", revision, 1, asked.LAST_REVISION)
        if found := history(backend, address, revision - 1, 1):
            return found[0]
        raise NotFound(f"The plan has no revision {revision} yet.")
    if plan := backend.read(lambda tx: plans.find(tx, address)):
        return plan
    raise NotFound(
        f"Agent {address.planner!r} has proposed no plan in session {address.session!r}. "
        "Check both names, and the owner."
    )


def history(backend: Backend, address: PlanAddress, after: int, limit: int) -> list[Plan]:
    check_count("after", after, 0, asked.LAST_REVISION)
    check_count("limit", limit, 1, LONGEST_HISTORY)
    last = min(after + limit, get(backend, address).revision)
    if last <= after:
        return []
    return backend.read(lambda tx: plans.history(tx, address, after + 1, last))


def receipt(backend: Backend, key: asked.PlanKey) -> Plan | None:
    stored = backend.read(lambda tx: commands.find(tx, key.id))
    if stored is None:
        return None
    if stored.receipt is None:
        raise Conflict("This key was used by a command that has since been erased.", code="erased")
    return codec.decode(Plan, stored.receipt)


def pending(backend: Backend, owner: Owner, limit: int = 100) -> list[Plan]:
    """The plans whose proposals await a decision, the longest waiting first."""
    check_count("limit", limit, 1, LARGEST_PAGE)
    check_optional_name("owner", owner)
    return backend.read(lambda tx: plans.pending(tx, owner, limit))


def _record(
    backend: Backend,
    command: asked.PlanCommand,
    work: Callable[[Tx], Plan],
    transaction: Transaction | None = None,
) -> Plan:
    session = command.address.session_id
    return record(backend, command, Plan, lambda tx: Applied(work(tx), session), transaction)


def _execute(tx: Tx, command: asked.PlanCommand, change: changes.Approve | changes.Resume) -> Plan:
    plan = plans.apply(tx, command.address, change)
    execution, grant = plan.execution, change.grant
    assert execution is not None
    mandate = Mandate(planner=plan.planner, grant=grant, unconfirmed=execution.unconfirmed)
    planned = plans.spec_of(tx, command.address)
    spec = RunSpec(
        metadata=planned.metadata,
        priority=planned.priority,
        limits=grant.limits,
        trace=command.trace,
        details=asdict(mandate),
    )
    message = briefing(plan.proposal, execution, resumed=isinstance(change, changes.Resume))
    _queue(tx, plan, EXECUTION_KIND, grant.agent, message, spec)
    return plan


def _queue(tx: Tx, plan: Plan, kind: str, agent: str, message: Message, spec: RunSpec) -> None:
    assert plan.run_id is not None
    new = runs.NewRun(
        id=plan.run_id,
        owner=plan.owner,
        session=plan.session,
        kind=kind,
        agent=agent,
        message=message,
        spec=spec,
    )
    runs.create(tx, new)
