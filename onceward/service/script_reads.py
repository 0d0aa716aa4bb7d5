"""Reading a script's status and result, and the state of the runtime."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

from onceward.core.api.commands import canonical_uuid
from onceward.core.api.views import Run
from onceward.core.engine.runs import RunRecord
from onceward.core.errors import ArtifactReadFailed
from onceward.core.scripts import resuming
from onceward.core.scripts.endings import output_id
from onceward.core.scripts.errors import ScriptConflict, ScriptError, ScriptFailure, UnknownScript
from onceward.core.scripts.ledger import Ledger
from onceward.core.scripts.programs import QUEUE
from onceward.core.scripts.views import Checkpoint, OpenScript, ScriptRuntime, ScriptStatus
from onceward.models import script_targets, scripts
from onceward.models.db.tx import Tx
from onceward.models.engine.workers import list_workers
from onceward.models.reads import runs as run_views
from onceward.service import artifacts
from onceward.service.backend import Backend


def owned_runs(tx: Tx, owner: str, script_id: object) -> list[RunRecord]:
    wanted = None
    with suppress(ValueError):  # What is no UUID names nothing.
        wanted = canonical_uuid(script_id)
    if wanted and (found := scripts.runs_of(tx, owner, wanted)):
        return found
    message = f"There is no script {str(script_id)[:64]!r}. Check the id, and the owner."
    raise UnknownScript(ScriptFailure(code="unknown_operation", message=message))


def latest_run(backend: Backend, owner: str, script_id: str) -> Run:
    """Far cheaper than the status, since it reads no records."""
    return backend.read(lambda tx: _snapshot(tx, owner, script_id))[1]


def status(backend: Backend, owner: str, script_id: str) -> ScriptStatus:
    return _with_result(backend, owner, script_id)[0]


def result(backend: Backend, owner: str, script_id: str) -> Any:
    found, data = _with_result(backend, owner, script_id)
    if data is not None:
        return json.loads(data)
    if found.error:
        raise ScriptError(found.error)
    raise ScriptConflict(
        ScriptFailure(
            code="result_unavailable",
            message=f"Script {found.script_id} is {found.status}, so it has no result.",
            evidence=found.evidence,
            timings=found.timings,
        )
    )


def runtime(backend: Backend, owner: str) -> ScriptRuntime:
    def read(tx: Tx) -> ScriptRuntime:
        live = [worker.presence for worker in list_workers(tx) if worker.alive]
        workers = sum(QUEUE in one.agents and one.state == "serving" for one in live)
        found = scripts.open_runs(tx, owner)
        holders = script_targets.holders(tx, owner)
        listed = [
            OpenScript(
                script_id=run.header.script_id,
                name=run.header.name,
                status=run.status,
                target=run.header.target,
                holds_target=run.id in holders,
            )
            for run in found
        ]
        return ScriptRuntime(available=workers > 0, workers=workers, scripts=listed)

    return backend.read(read)


def _snapshot(tx: Tx, owner: str, script_id: str) -> tuple[list[RunRecord], Run]:
    """The script's runs and a view of the last, read again until they agree."""
    while True:
        found = owned_runs(tx, owner, script_id)
        view = run_views.find(tx, found[-1].id)
        if view and view.status == found[-1].status:
            return found, view


def _with_result(backend: Backend, owner: str, script_id: str) -> tuple[ScriptStatus, bytes | None]:
    def read(tx: Tx) -> tuple[ScriptStatus, Ledger]:
        found, view = _snapshot(tx, owner, script_id)
        ledger = scripts.read_ledger(tx, found)
        return _describe(found, view, ledger), ledger

    described, ledger = backend.read(read)
    if described.status != "completed":
        return described, None
    problem = "Its artifact is missing."
    try:
        if described.result:
            return described, artifacts.read(backend, owner, described.result.id)
    except ArtifactReadFailed as error:
        problem = error.message
    message = f"The script ran to its end, but its result cannot be read. {problem}"
    failure = ledger.failure("result_unreadable", message)
    return replace(described, status="failed", error=failure), None


def _describe(found: list[RunRecord], run: Run, ledger: Ledger) -> ScriptStatus:
    header, saved = scripts.header_of(found[-1]), ledger.checkpoint
    obstacle = resuming.obstacle(ledger, header, run.status, run.error, replacing=False)
    error = resuming.stored_failure(ledger, run.error) if run.error else None
    if run.status == "reconciling":
        error = resuming.unresolved(ledger)
    checkpoint = None
    if saved:
        checkpoint = Checkpoint(name=saved.name or "", state=saved.value, action=saved.action)
    receipts = {artifact.id: artifact for artifact in run.artifacts}
    return ScriptStatus(
        script_id=header.script_id,
        name=header.name,
        hash=header.hash,
        target=header.target,
        restart=header.restart,
        status=run.status,
        run_id=run.id,
        runs=[each.id for each in found],
        revision=ledger.revision,
        action=len(ledger.actions),
        checkpoint=checkpoint,
        error=error,
        resumable=obstacle is None,
        obstacle=obstacle if error else None,
        held=run.held,
        waits=run.waits,
        result=receipts.get(ledger.result_id or ""),
        output=receipts.get(output_id(run.id)),
        evidence=ledger.latest,
        timings=ledger.timings,
    )
