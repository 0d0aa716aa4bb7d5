"""`client.tickets`."""

import builtins
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from onceward.client.awaitable import AsyncFacade, awaitable, joinable
from onceward.client.scope import Scope
from onceward.core.tickets import commands as ops
from onceward.core.tickets.commands import Operation, TicketsCommand, TicketsReceipt
from onceward.core.tickets.views import Submission, Ticket, TicketChange, TicketStatus
from onceward.service import tickets
from onceward.service.caller_transactions import Transaction


class Tickets:
    """Acts as the user. The methods that decide on one ticket return it as they left it."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def apply(
        self,
        operations: Sequence[Operation],
        *,
        session: str,
        key: str,
        metadata: Mapping[str, Any] | None = None,
        by: str | None = None,
        transaction: Transaction | None = None,
    ) -> TicketsReceipt:
        """Commit all of the operations, or none. Workers that it starts get the `metadata`."""
        command = self._scope.command(
            TicketsCommand,
            key=key,
            session=session,
            operations=operations,
            metadata=metadata or {},
            by=by,
        )
        return tickets.apply(self._scope.backend, command, transaction)

    def get(self, ticket_id: str) -> Ticket:
        return tickets.get(self._scope.backend, self._scope.owner, ticket_id).ticket

    def list(self, session: str, *, status: TicketStatus | None = None) -> list[Ticket]:
        """The session's tickets, oldest first."""
        return tickets.of_session(self._scope.backend, self._scope.owner, session, status)

    def history(self, ticket_id: str) -> builtins.list[TicketChange]:
        """Who changed the ticket, when and why, oldest first."""
        return tickets.history(self._scope.backend, self._scope.owner, ticket_id)

    def accept(
        self,
        ticket_id: str,
        *,
        key: str,
        submission: Submission | str | None = None,
        by: str | None = None,
        reason: str | None = None,
    ) -> Ticket:
        """`submission` is the one that was reviewed, or its id. A goal has none."""
        reviewed = submission.id if isinstance(submission, Submission) else submission
        return self._decide(ops.Accept(ticket_id, submission=reviewed, reason=reason), key, by)

    def reject(
        self,
        ticket_id: str,
        *,
        submission: Submission | str,
        reason: str,
        key: str,
        by: str | None = None,
    ) -> Ticket:
        """The ticket is ready again, and its next worker reads the reason."""
        reviewed = submission.id if isinstance(submission, Submission) else submission
        return self._decide(ops.Reject(ticket_id, submission=reviewed, reason=reason), key, by)

    def cancel(
        self, ticket_id: str, *, key: str, by: str | None = None, reason: str | None = None
    ) -> Ticket:
        """Cancel it and the open tickets below it, and stop their workers."""
        return self._decide(ops.Cancel(ticket_id, reason=reason), key, by)

    def reopen(
        self, ticket_id: str, *, key: str, by: str | None = None, reason: str | None = None
    ) -> Ticket:
        """Make a blocked, cancelled or accepted ticket ready again."""
        return self._decide(ops.Reopen(ticket_id, reason=reason), key, by)

    def answer(
        self, ticket_id: str, question: str, text: str, *, key: str, by: str | None = None
    ) -> Ticket:
        """Answer the question with this id. That approves and accepts nothing."""
        return self._decide(ops.Answer(ticket_id, question=question, text=text), key, by)

    def _decide(
        self,
        operation: ops.Accept | ops.Reject | ops.Cancel | ops.Reopen | ops.Answer,
        key: str,
        by: str | None,
    ) -> Ticket:
        ticket = self.get(operation.ticket)
        named = replace(operation, ticket=ticket.id)
        return self.apply([named], session=ticket.session, key=key, by=by).tickets[0]


class AsyncTickets(AsyncFacade[Tickets]):
    apply = joinable(Tickets.apply)
    get = awaitable(Tickets.get)
    list = awaitable(Tickets.list)
    history = awaitable(Tickets.history)
    accept = awaitable(Tickets.accept)
    reject = awaitable(Tickets.reject)
    cancel = awaitable(Tickets.cancel)
    reopen = awaitable(Tickets.reopen)
    answer = awaitable(Tickets.answer)
