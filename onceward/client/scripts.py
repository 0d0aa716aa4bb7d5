"""`client.scripts`."""

from collections.abc import Mapping
from typing import Any

from onceward.adapters.script_syntax import find_problem
from onceward.client.awaitable import AsyncFacade, awaitable, joinable
from onceward.client.scope import Scope
from onceward.client.waiting import Pending, async_wait_until, wait_until
from onceward.core.engine.waits import WorkerWait
from onceward.core.scripts.commands import (
    CancelAllReceipt,
    CancelReceipt,
    CancelScript,
    CancelScripts,
    ResumeScript,
    ScriptReceipt,
    StartScript,
)
from onceward.core.scripts.programs import Script, freeze
from onceward.core.scripts.views import ScriptRuntime, ScriptStatus
from onceward.service import script_reads, scripts
from onceward.service.caller_transactions import Transaction


class Scripts:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def start(
        self,
        script: Script,
        *,
        key: str,
        metadata: Mapping[str, Any] | None = None,
        transaction: Transaction | None = None,
    ) -> ScriptReceipt:
        """Check the script, freeze it under one hash, and queue its first run."""
        command = self._scope.command(
            StartScript, key=key, program=freeze(script, find_problem), metadata=metadata or {}
        )
        return scripts.start(self._scope.backend, command, transaction)

    def status(self, script_id: str) -> ScriptStatus:
        """Verifies each of the script's records, and its result."""
        return script_reads.status(self._scope.backend, self._scope.owner, script_id)

    def wait(self, script_id: str, timeout: float | None = None) -> ScriptStatus:
        """Return once the script has ended or needs a person."""
        return wait_until(self._scope.backend, lambda: self._look(script_id), timeout)

    def resume(
        self,
        script_id: str,
        *,
        key: str,
        state: Any = None,
        script: Script | None = None,
        by: str | None = None,
        reason: str | None = None,
    ) -> ScriptReceipt:
        """Go on from the last checkpoint in a new run, if that repeats nothing.

        Args:
            state: Replaces the checkpoint's, and is taken to account for every action so far.
            script: Must be the very script that was started.
        """
        command = self._scope.command(
            ResumeScript,
            key=key,
            script_id=str(script_id),
            state=state,
            program=None if script is None else freeze(script, find_problem),
            by=by,
            reason=reason,
        )
        return scripts.resume(self._scope.backend, command)

    def cancel(
        self, script_id: str, *, key: str, by: str | None = None, reason: str | None = None
    ) -> CancelReceipt:
        """Stop the script's latest run. After this returns, it starts no action."""
        command = self._scope.command(
            CancelScript, key=key, script_id=str(script_id), by=by, reason=reason
        )
        return scripts.cancel(self._scope.backend, command)

    def cancel_all(
        self,
        *,
        key: str,
        target: str | None = None,
        by: str | None = None,
        reason: str | None = None,
    ) -> CancelAllReceipt:
        """Cancel this owner's unfinished scripts, or those for one target."""
        command = self._scope.command(CancelScripts, key=key, target=target, by=by, reason=reason)
        return scripts.cancel_all(self._scope.backend, command)

    def result(self, script_id: str) -> Any:
        """What the script returned. If it failed, its error is raised."""
        return script_reads.result(self._scope.backend, self._scope.owner, script_id)

    def runtime(self) -> ScriptRuntime:
        """Whether the fleet takes scripts, and which of this owner's are unfinished."""
        return script_reads.runtime(self._scope.backend, self._scope.owner)

    def _look(self, script_id: str) -> ScriptStatus | Pending:
        while True:
            run = script_reads.latest_run(self._scope.backend, self._scope.owner, script_id)
            if not (run.ended or run.needs_person):
                reasons = [wait.summary for wait in run.waits if wait.kind == WorkerWait.kind]
                message = " ".join([f"Script {script_id} is still {run.status}.", *reasons])
                return Pending(message, [run.id])
            status = self.status(script_id)
            if status.run_id == run.id and (run.ended or status.status == run.status):
                return status


class AsyncScripts(AsyncFacade[Scripts]):
    start = joinable(Scripts.start)
    status = awaitable(Scripts.status)
    resume = awaitable(Scripts.resume)
    cancel = awaitable(Scripts.cancel)
    cancel_all = awaitable(Scripts.cancel_all)
    result = awaitable(Scripts.result)
    runtime = awaitable(Scripts.runtime)

    async def wait(self, script_id: str, timeout: float | None = None) -> ScriptStatus:
        """Return once the script has ended or needs a person."""
        sync = self._sync
        return await async_wait_until(sync._scope.backend, lambda: sync._look(script_id), timeout)
