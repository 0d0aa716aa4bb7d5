"""Starting, resuming and cancelling scripts.

A script's runs share a session of their own. Ending a run locks that session, and so does each
command here, so a command always sees which run is the latest.
"""

from contextlib import suppress
from dataclasses import replace
from typing import Any
from uuid import uuid4

from onceward.core.conversation.messages import Message, Text
from onceward.core.engine.draft import Draft
from onceward.core.engine.events import StopRequested
from onceward.core.engine.runs import RunRecord, RunSpec
from onceward.core.errors import RunEnded
from onceward.core.scripts import resuming
from onceward.core.scripts.commands import (
    CancelAllReceipt,
    CancelReceipt,
    CancelScript,
    CancelScripts,
    ResumeScript,
    ScriptReceipt,
    StartScript,
)
from onceward.core.scripts.errors import ScriptConflict, ScriptError, ScriptFailure
from onceward.core.scripts.ledger import Ledger
from onceward.core.scripts.programs import KIND, QUEUE, Header, Program, config_of, session_of
from onceward.core.scripts.records import KEPT_KEYS, add_record
from onceward.models import script_targets, scripts
from onceward.models.db.tx import Tx
from onceward.models.engine import commits, runs, sessions, workers
from onceward.models.engine.runs import NewRun
from onceward.models.reads import runs as run_views
from onceward.service.access import owned_run
from onceward.service.backend import Backend
from onceward.service.caller_transactions import Transaction
from onceward.service.idempotency import Applied, record
from onceward.service.script_reads import owned_runs


def start(
    backend: Backend, command: StartScript, transaction: Transaction | None = None
) -> ScriptReceipt:
    program = command.program
    header = Header(
        script_id=str(uuid4()),
        name=program.name,
        hash=program.hash,
        target=program.target,
        permissions=program.permissions,
        restart=program.restart,
    )
    spec = RunSpec(
        metadata={**command.metadata, "script_id": header.script_id, "target": header.target},
        limits=program.limits,
        trace=command.trace,
        details=header.model_dump(mode="json"),
    )

    def apply(tx: Tx) -> Applied[ScriptReceipt]:
        _check_offered(tx)
        draft = _new_run(tx, command.owner, header, spec, program)
        add_record(draft, "start", 0, name=header.name, value=header.hash)
        return _accepted(tx, command.key, draft, Ledger(header.script_id))

    return record(backend, command, ScriptReceipt, apply, transaction)


def resume(backend: Backend, command: ResumeScript) -> ScriptReceipt:
    replacing = command.state is not None

    def apply(tx: Tx) -> Applied[ScriptReceipt]:
        found = _locked_runs(tx, command.owner, command.script_id)
        last, ledger = found[-1], scripts.read_ledger(tx, found)
        header, view = scripts.header_of(last), run_views.find(tx, last.id)
        error = view.error if view else None
        refusal = resuming.obstacle(ledger, header, last.status, error, replacing=replacing)
        if refusal is None and command.program:
            refusal = resuming.mismatch(ledger, header, command.program)
        if refusal:
            raise ScriptConflict(refusal)
        program = scripts.read_program(tx, ledger, header) or command.program
        if program is None:
            message = "The script's source is no longer stored. Supply the very same script."
            raise ScriptConflict(ledger.failure("script_source_required", message))
        _check_offered(tx)
        last.spec = replace(last.spec, trace=command.trace)
        who: dict[str, Any] = {"by": command.by, "reason": command.reason}
        draft = _following_run(tx, last, ledger, program, **who)
        if replacing and ledger.checkpoint:
            saved = {**who, "name": ledger.checkpoint.name, "value": command.state}
            add_record(draft, "replacement", len(ledger.actions), enterable=True, **saved)
        return _accepted(tx, command.key, draft, ledger)

    return record(backend, command, ScriptReceipt, apply)


def cancel(backend: Backend, command: CancelScript) -> CancelReceipt:
    def apply(tx: Tx) -> Applied[CancelReceipt]:
        found = _locked_runs(tx, command.owner, command.script_id)
        last, script_id = found[-1], scripts.header_of(found[-1]).script_id
        if last.ended:
            message = f"Script {script_id} has already ended as {last.status}. Nothing was changed."
            raise ScriptConflict(scripts.read_ledger(tx, found).failure(RunEnded.code, message))
        runs.request_stop(tx, last.id, StopRequested(command.by, command.reason))
        at = owned_run(tx, last.owner, last.id).stop_requested_at
        assert at is not None
        receipt = CancelReceipt(
            key=command.key, run_id=last.id, script_id=script_id, stop_requested_at=at
        )
        return Applied(receipt, last.session_id, last.id)

    return record(backend, command, CancelReceipt, apply)


def cancel_all(backend: Backend, command: CancelScripts) -> CancelAllReceipt:
    def apply(tx: Tx) -> Applied[CancelAllReceipt]:
        headers = [run.header for run in scripts.open_runs(tx, command.owner)]
        wanted = [h.script_id for h in headers if command.target in (None, h.target)]
        stopped = []
        for script_id in sorted(wanted):  # Two such commands take their locks in one order.
            last = _locked_runs(tx, command.owner, script_id)[-1]
            if not last.ended:
                runs.request_stop(tx, last.id, StopRequested(command.by, command.reason))
                stopped.append(script_id)
        return Applied(CancelAllReceipt(key=command.key, script_ids=tuple(stopped)), None)

    return record(backend, command, CancelAllReceipt, apply)


def after_run(tx: Tx, draft: Draft) -> None:
    """In the transaction that ends a run: restart the script, or let go of what it held."""
    run, ending = draft.run, draft.progress.end
    header = scripts.header_of(run)
    if ending and ending.error and header.restart == "replay":
        # Damaged records are no ground to restart on. Reading the status names the damage.
        with suppress(ScriptError), tx.savepoint():
            ledger = scripts.read_ledger_through(tx, run)
            program = scripts.read_program(tx, ledger, header)
            if program and resuming.resumes_by_itself(ledger, header, ending.error):
                following = _following_run(tx, run, ledger, program, reason=ending.error.code)
                _queue(tx, following)
                script_targets.pass_on(tx, run.id, following.run.id)
    script_targets.release(tx, run.id)
    if header.restart == "never":
        scripts.drop_program(tx, header.script_id)


def _locked_runs(tx: Tx, owner: str, script_id: str) -> list[RunRecord]:
    sessions.lock(tx, owned_runs(tx, owner, script_id)[-1].session_id)
    return owned_runs(tx, owner, script_id)


def _check_offered(tx: Tx) -> None:
    """With no worker up there is nobody to ask, and the script waits for one like any run."""
    served = workers.served_agents(tx)
    if served and QUEUE not in served:
        message = "No live worker runs scripts. Opt in with Fleet(..., script_tools=[...])."
        raise ScriptConflict(ScriptFailure(code="scripts_disabled", message=message))


def _new_run(tx: Tx, owner: str, header: Header, spec: RunSpec, program: Program) -> Draft:
    new = NewRun(
        id=str(uuid4()),
        owner=owner,
        session=session_of(header.script_id),
        agent=QUEUE,
        kind=KIND,
        message=Message("user", (Text(header.name),)),
        spec=spec,
    )
    runs.create(tx, new)
    scripts.keep_program(tx, header.script_id, new.id, program)
    return runs.draft_of(tx, owned_run(tx, owner, new.id))


def _following_run(tx: Tx, last: RunRecord, ledger: Ledger, program: Program, **who: Any) -> Draft:
    draft = _new_run(tx, last.owner, scripts.header_of(last), last.spec, program)
    if draft.run.position != last.position + 1:
        raise ledger.damaged("a later run of it has been erased")
    add_record(draft, "resume", len(ledger.actions), **who)
    if ledger.undone:  # The first release would ask for these again under new keys.
        draft.freeze(config_of(scripts.header_of(last), last.spec.limits))
        draft.require(KEPT_KEYS)
    return draft


def _queue(tx: Tx, draft: Draft) -> None:
    """Write the new run's opening records. Creating it has already asked for its wake-up."""
    draft.release("queued", sessions.REPUBLISH_SECONDS)
    commits.write(tx, draft)


def _accepted(tx: Tx, key: str, draft: Draft, before: Ledger) -> Applied[ScriptReceipt]:
    run = draft.run
    receipt = ScriptReceipt(
        key=key,
        run_id=run.id,
        script_id=before.script_id,
        hash=scripts.header_of(run).hash,
        revision=before.revision + len(draft.changes.events),
        action=len(before.actions),
    )
    _queue(tx, draft)
    return Applied(receipt, run.session_id, run.id)
