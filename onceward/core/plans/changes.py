"""The state machine of a plan. Each change makes one revision, or is refused. All is pure."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import ClassVar

from onceward.core.errors import Conflict
from onceward.core.plans.views import (
    Grant,
    Halt,
    Plan,
    PlanAddress,
    PlanExecution,
    PlanStep,
    Proposal,
    ProposalStatus,
    StepStatus,
    UnconfirmedCall,
    digest_of,
    document,
)

State = tuple[Proposal, PlanExecution | None]


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    action: ClassVar[str]

    expected: int | None = None
    """The revision that a person saw. A run is vouched for by its id instead."""
    run_id: str | None = None
    by: str | None = None
    reason: str | None = None

    def applied(self, plan: Plan) -> State:
        raise NotImplementedError


@dataclass(frozen=True, slots=True, kw_only=True)
class Propose(Change):
    """Supersedes all that came before it, so history can be replayed from here."""

    action = "propose"
    proposal_id: str
    title: str
    steps: tuple[str, ...]

    def applied(self, plan: Plan) -> State:
        if plan.execution and plan.execution.live:
            raise Conflict(
                "The approved plan is being carried out. Propose another once that has ended.",
                code="execution_live",
            )
        return self.proposal(plan.revision + 1), None

    def proposal(self, revision: int) -> Proposal:
        return Proposal(
            id=self.proposal_id,
            revision=revision,
            status="pending",
            title=self.title,
            steps=self.steps,
            digest=digest_of(document(self.title, self.steps)),
            run_id=self.run_id,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Approve(Change):
    action = "approve"
    proposal_id: str
    execution_id: str
    run_id: str
    grant: Grant

    def applied(self, plan: Plan) -> State:
        proposal = _decided(plan, self.proposal_id, "approved")
        return proposal, PlanExecution(
            id=self.execution_id,
            status="awaiting_admission",
            run_id=self.run_id,
            grant=self.grant,
            steps=tuple(PlanStep(number=n, text=text) for n, text in enumerate(proposal.steps, 1)),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Revise(Change):
    action = "revise"
    proposal_id: str

    def applied(self, plan: Plan) -> State:
        return _decided(plan, self.proposal_id, "sent_back"), None


@dataclass(frozen=True, slots=True, kw_only=True)
class Abandon(Change):
    action = "abandon"
    proposal_id: str

    def applied(self, plan: Plan) -> State:
        return _decided(plan, self.proposal_id, "abandoned"), None


@dataclass(frozen=True, slots=True, kw_only=True)
class Accept(Change):
    action = "accept"
    digest: str

    def applied(self, plan: Plan) -> State:
        execution = _in_status(_run_by(plan, self.run_id), "awaiting_admission")
        if self.digest != plan.proposal.digest:
            raise Conflict(
                "The run was not given the plan that was approved, so it did nothing. "
                "Resume the execution to start a new run.",
                code="digest_mismatch",
            )
        return plan.proposal, replace(execution, status="active")


@dataclass(frozen=True, slots=True, kw_only=True)
class Report(Change):
    action = "report"
    step: int
    status: StepStatus
    note: str | None = None

    def applied(self, plan: Plan) -> State:
        execution = _in_status(_run_by(plan, self.run_id), "active")
        steps = list(execution.steps)
        if not 1 <= self.step <= len(steps):
            raise Conflict(f"The plan's steps are 1 to {len(steps)}.", code="unknown_step")
        steps[self.step - 1] = replace(steps[self.step - 1], status=self.status, note=self.note)
        return plan.proposal, replace(execution, steps=tuple(steps))


@dataclass(frozen=True, slots=True, kw_only=True)
class Settle(Change):
    """The run has ended. `reason` says why, unless it completed."""

    action = "settle"
    unconfirmed: tuple[UnconfirmedCall, ...] = ()

    def applied(self, plan: Plan) -> State:
        execution = _in_status(_run_by(plan, self.run_id), "awaiting_admission", "active")
        ended = replace(
            execution,
            status="cancelled" if execution.stopping == "cancel" else "interrupted",
            stopping=None,
            unconfirmed=(*execution.unconfirmed, *self.unconfirmed),
        )
        if execution.stopping:
            return plan.proposal, ended
        if self.reason:
            return plan.proposal, replace(ended, reason=self.reason)
        if left := ", ".join(str(step.number) for step in execution.steps if not step.finished):
            reason = f"The run ended with these steps neither done nor skipped: {left}."
            return plan.proposal, replace(ended, reason=reason)
        return plan.proposal, replace(ended, status="completed")


@dataclass(frozen=True, slots=True, kw_only=True)
class Interrupt(Change):
    action = "interrupt"
    execution_id: str

    def applied(self, plan: Plan) -> State:
        execution = _in_status(_named(plan, self.execution_id), "awaiting_admission", "active")
        return plan.proposal, _halting(execution, "interrupt", self.reason or "Interrupted.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Cancel(Change):
    action = "cancel"
    execution_id: str

    def applied(self, plan: Plan) -> State:
        execution, reason = _named(plan, self.execution_id), self.reason or "Cancelled."
        if execution.live:
            return plan.proposal, _halting(execution, "cancel", reason)
        _in_status(execution, "interrupted")
        return plan.proposal, replace(execution, status="cancelled", reason=reason)


@dataclass(frozen=True, slots=True, kw_only=True)
class Resume(Change):
    action = "resume"
    execution_id: str
    run_id: str
    grant: Grant

    def applied(self, plan: Plan) -> State:
        execution = _in_status(_named(plan, self.execution_id), "interrupted")
        return plan.proposal, replace(
            execution,
            status="awaiting_admission",
            run_id=self.run_id,
            grant=self.grant,
            reason=None,
        )


CHANGES: dict[str, type[Change]] = {
    kind.action: kind
    for kind in (
        Propose,
        Approve,
        Revise,
        Abandon,
        Accept,
        Report,
        Settle,
        Interrupt,
        Cancel,
        Resume,
    )
}


def advance(address: PlanAddress, plan: Plan | None, change: Change, at: datetime) -> Plan:
    """The next revision, or a `Conflict`. What is wrong for good is named before staleness."""
    revision = plan.revision if plan else 0
    if plan:
        state = change.applied(plan)
    elif isinstance(change, Propose):
        state = change.proposal(1), None
    else:
        raise Conflict("The plan has been erased.", code="erased")
    if change.expected not in (None, revision):
        raise Conflict(
            f"The plan is at revision {revision}, not {change.expected}. "
            "Read it again, and decide on what it says now.",
            code="stale_revision",
        )
    return _revision(address, revision + 1, state, change, at)


def replayed(
    address: PlanAddress, first: int, changes: list[tuple[Change, datetime]]
) -> list[Plan]:
    """The revisions that stored changes made. They begin with the proposal of revision `first`."""
    plans: list[Plan] = []
    for number, (change, at) in enumerate(changes, first):
        if isinstance(change, Propose):
            state: State = change.proposal(number), None
        else:
            state = change.applied(plans[-1])
        plans.append(_revision(address, number, state, change, at))
    return plans


def _revision(
    address: PlanAddress, number: int, state: State, change: Change, at: datetime
) -> Plan:
    proposal, execution = state
    return Plan(
        owner=address.owner,
        planner=address.planner,
        session=address.session,
        revision=number,
        proposal=proposal,
        execution=execution,
        action=change.action,
        at=at,
        by=change.by,
        reason=change.reason,
        run_id=change.run_id or (execution.run_id if execution else None),
    )


def _superseded(plan: Plan) -> Conflict:
    return Conflict(
        f"The proposal of revision {plan.proposal.revision} has superseded this one. "
        "Read the plan again.",
        code="proposal_superseded",
    )


def _decided(plan: Plan, proposal_id: str, status: ProposalStatus) -> Proposal:
    if plan.proposal.id != proposal_id:
        raise _superseded(plan)
    if plan.proposal.status != "pending":
        raise Conflict(
            f"The proposal has already been {plan.proposal.status.replace('_', ' ')}.",
            code="proposal_decided",
        )
    return replace(plan.proposal, status=status)


def _named(plan: Plan, execution_id: str) -> PlanExecution:
    if plan.execution is None or plan.execution.id != execution_id:
        raise _superseded(plan)
    return plan.execution


def _run_by(plan: Plan, run_id: str | None) -> PlanExecution:
    if plan.execution is None or plan.execution.run_id != run_id:
        raise Conflict("This run no longer carries the plan out.", code="run_superseded")
    return plan.execution


def _in_status(execution: PlanExecution, *wanted: str) -> PlanExecution:
    if execution.status not in wanted:
        message = f"The execution is {execution.status}, not {' or '.join(wanted)}."
        if execution.stopping:
            message += f" Run {execution.run_id} is stopping: wait for it, and resolve any hold."
        raise Conflict(message, code="wrong_execution_status")
    return execution


def _halting(execution: PlanExecution, halt: Halt, reason: str) -> PlanExecution:
    """The status stays as it is: only the run's end shows that its effects are accounted for."""
    if execution.stopping in (halt, "cancel"):
        raise Conflict(
            f"The execution is already stopping. Wait for run {execution.run_id} to end.",
            code="execution_stopping",
        )
    return replace(execution, stopping=halt, reason=reason)
