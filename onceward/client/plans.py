"""`client.plans`."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from onceward.client.awaitable import AsyncFacade, awaitable, joinable
from onceward.client.scope import Scope
from onceward.core.api.commands import build
from onceward.core.plans import commands as asked
from onceward.core.plans.views import Grant, Plan, PlanAddress
from onceward.service import plans
from onceward.service.caller_transactions import Transaction

C = TypeVar("C", bound=asked.PlanCommand)


class Plans:
    """A command names the revision that it was decided on, and returns the one that it made."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def get(self, planner: str, *, session: str, revision: int | None = None) -> Plan:
        """The plan as it is now, or as it was at `revision`."""
        return plans.get(self._scope.backend, self._address(planner, session), revision)

    def find(self, id: str) -> Plan:
        """The plan that has, or once had, the proposal or execution with this id."""
        backend = self._scope.backend
        return plans.get(
            backend, plans.locate(backend, self._scope.owner, "proposal or execution", id)
        )

    def history(
        self, planner: str, *, session: str, after: int = 0, limit: int = 100
    ) -> list[Plan]:
        """The oldest first. For the next page, give the last revision as `after`."""
        return plans.history(self._scope.backend, self._address(planner, session), after, limit)

    def pending(self, *, limit: int = 100) -> list[Plan]:
        """The plans whose proposals await a decision, the longest waiting first."""
        return plans.pending(self._scope.backend, self._scope.owner, limit)

    def receipt(self, planner: str, *, session: str, key: str) -> Plan | None:
        """What the command with this key returned, or None if none has committed."""
        wanted = self._scope.command(asked.PlanKey, planner=planner, session=session, key=key)
        return plans.receipt(self._scope.backend, wanted)

    def propose(
        self,
        planner: str,
        title: str,
        steps: Sequence[str],
        *,
        session: str,
        revision: int,
        key: str,
        metadata: Mapping[str, Any] | None = None,
        by: str | None = None,
        reason: str | None = None,
    ) -> Plan:
        """Propose in the planner's place. Where there is no plan yet, the revision is 0."""
        command = self._scope.command(
            asked.ProposeCommand,
            planner=planner,
            session=session,
            title=title,
            steps=steps,
            revision=revision,
            key=key,
            metadata=metadata or {},
            by=by,
            reason=reason,
        )
        return plans.propose(self._scope.backend, command)

    def approve(
        self,
        proposal_id: str,
        *,
        revision: int,
        key: str,
        grant: Grant,
        by: str | None = None,
        reason: str | None = None,
        transaction: Transaction | None = None,
    ) -> Plan:
        """Queue a run that carries the plan out under exactly this grant."""
        fields = {"revision": revision, "key": key, "grant": grant, "by": by, "reason": reason}
        command = self._on(asked.ApproveCommand, "proposal", proposal_id, fields, transaction)
        return plans.approve(self._scope.backend, command, transaction)

    def revise(
        self, proposal_id: str, feedback: str, *, revision: int, key: str, by: str | None = None
    ) -> Plan:
        """Send the proposal back. The planner gets the feedback in a new turn."""
        fields = {"revision": revision, "key": key, "feedback": feedback, "by": by}
        command = self._on(asked.ReviseCommand, "proposal", proposal_id, fields)
        return plans.revise(self._scope.backend, command)

    def abandon(
        self,
        proposal_id: str,
        *,
        revision: int,
        key: str,
        by: str | None = None,
        reason: str | None = None,
    ) -> Plan:
        fields = {"revision": revision, "key": key, "by": by, "reason": reason}
        command = self._on(asked.AbandonCommand, "proposal", proposal_id, fields)
        return plans.abandon(self._scope.backend, command)

    def interrupt(
        self,
        execution_id: str,
        *,
        revision: int,
        key: str,
        by: str | None = None,
        reason: str | None = None,
    ) -> Plan:
        """Stop the run. Once that has ended, the execution is interrupted and can be resumed."""
        fields = {"revision": revision, "key": key, "by": by, "reason": reason}
        command = self._on(asked.InterruptCommand, "execution", execution_id, fields)
        return plans.halt(self._scope.backend, command)

    def cancel(
        self,
        execution_id: str,
        *,
        revision: int,
        key: str,
        by: str | None = None,
        reason: str | None = None,
    ) -> Plan:
        """Stop the run, if there is one. Once that has ended, the execution is over for good."""
        fields = {"revision": revision, "key": key, "by": by, "reason": reason}
        command = self._on(asked.CancelCommand, "execution", execution_id, fields)
        return plans.halt(self._scope.backend, command)

    def resume(
        self,
        execution_id: str,
        *,
        revision: int,
        key: str,
        grant: Grant,
        by: str | None = None,
        reason: str | None = None,
        transaction: Transaction | None = None,
    ) -> Plan:
        """Go on with an interrupted execution in a new run, under this grant."""
        fields = {"revision": revision, "key": key, "grant": grant, "by": by, "reason": reason}
        command = self._on(asked.ResumeCommand, "execution", execution_id, fields, transaction)
        return plans.resume(self._scope.backend, command, transaction)

    def _address(self, planner: str, session: str) -> PlanAddress:
        name = build(asked.PlanName, owner=self._scope.owner, planner=planner, session=session)
        return name.address

    def _on(
        self,
        kind: type[C],
        what: plans.Subject,
        id: str,
        fields: Mapping[str, object],
        transaction: Transaction | None = None,
    ) -> C:
        at = plans.locate(self._scope.backend, self._scope.owner, what, id, transaction)
        subject = {f"{what}_id": id}
        return self._scope.command(
            kind, planner=at.planner, session=at.session, **subject, **fields
        )


class AsyncPlans(AsyncFacade[Plans]):
    get = awaitable(Plans.get)
    find = awaitable(Plans.find)
    history = awaitable(Plans.history)
    pending = awaitable(Plans.pending)
    receipt = awaitable(Plans.receipt)
    propose = awaitable(Plans.propose)
    approve = joinable(Plans.approve)
    revise = awaitable(Plans.revise)
    abandon = awaitable(Plans.abandon)
    interrupt = awaitable(Plans.interrupt)
    cancel = awaitable(Plans.cancel)
    resume = joinable(Plans.resume)
