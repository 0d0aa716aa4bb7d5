"""`client.workflows`."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from onceward.client.awaitable import AsyncFacade, awaitable, joinable
from onceward.client.scope import Scope
from onceward.core.api.commands import Receipt, TurnReceipt
from onceward.core.api.views import Run
from onceward.core.engine.priorities import Priority
from onceward.core.limits import Limits
from onceward.core.workflows.commands import SendEvent, StartWorkflow
from onceward.service import reads, workflows
from onceward.service.caller_transactions import Transaction


class Workflows:
    """A workflow is a run: get, wait for, stream, stop and approve it by its id, like any other."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def start(
        self,
        workflow: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        key: str,
        version: int | None = None,
        run_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        limits: Limits | None = None,
        at: datetime | None = None,
        priority: Priority = "normal",
        transaction: Transaction | None = None,
    ) -> TurnReceipt:
        """Accept a run of the workflow. Its worker checks the arguments."""
        command = self._scope.command(
            StartWorkflow,
            key=key,
            workflow=workflow,
            arguments={} if arguments is None else arguments,
            version=version,
            run_id=run_id,
            metadata=metadata or {},
            limits=limits,
            at=at,
            priority=priority,
        )
        return workflows.start(self._scope.backend, command, transaction)

    def send(
        self,
        run_id: str,
        name: str,
        value: Any = None,
        *,
        key: str,
        transaction: Transaction | None = None,
    ) -> Receipt:
        """Give the workflow an event. It is kept, in order, until `flow.event` asks for it."""
        command = self._scope.command(SendEvent, key=key, run_id=run_id, name=name, value=value)
        return workflows.send(self._scope.backend, command, transaction)

    def latest(self, run_id: str) -> Run:
        """The run, or if it has carried on as a new one, the newest of those."""
        backend, owner = self._scope.backend, self._scope.owner
        return reads.get(backend, owner, workflows.latest_id(backend, owner, run_id))


class AsyncWorkflows(AsyncFacade[Workflows]):
    start = joinable(Workflows.start)
    send = joinable(Workflows.send)
    latest = awaitable(Workflows.latest)
