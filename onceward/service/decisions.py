"""What reaches a run from outside its worker: answers, resolutions and late results."""

import logging
from math import ceil
from typing import Any

from onceward.core.api.commands import AnswerCommand, LookAgainCommand, Receipt, ResolveCommand
from onceward.core.engine import needs, recovery
from onceward.core.engine.draft import Draft
from onceward.core.engine.events import EffectNotDone, LateResult, ToolResulted, WaitEnd
from onceward.core.engine.notes import Note
from onceward.core.engine.outcomes import Outcome, Returned, settle
from onceward.core.engine.results import Encoded, encode_result
from onceward.core.engine.runs import RunRecord
from onceward.core.engine.waits import Approval, answers_to, read_wait
from onceward.core.errors import Conflict, InvalidCommand
from onceward.models.db.tx import Tx
from onceward.models.engine import admissions, commits, journal, runs, sweeps, waits
from onceward.service import late_results
from onceward.service.access import check_not_ended, owned_run
from onceward.service.backend import Backend
from onceward.service.edits import checked_changes
from onceward.service.idempotency import Applied, record

log = logging.getLogger("onceward.runs")


def answer(backend: Backend, command: AnswerCommand) -> Receipt:
    """Approve, deny or answer one wait."""

    def apply(tx: Tx) -> Applied[Receipt]:
        run = owned_run(tx, command.owner, command.run_id, lock=bool(command.arguments))
        check_not_ended(run)
        wait = None if run.stopped else waits.find_open(tx, run.id, command.wait_id)
        if wait is None or not waits.answer(tx, run.id, _end_of(tx, run, command, *wait)):
            raise Conflict(
                f"Run {run.id} is not waiting for {command.wait_id!r}. It may have been answered, "
                "have expired or been stopped. Read the run's waits again.",
                code="wait_closed",
            )
        return Applied(Receipt(key=command.key, run_id=run.id), run.session_id, run.id)

    return record(backend, command, Receipt, apply)


def _end_of(
    tx: Tx, run: RunRecord, command: AnswerCommand, kind: str, data: dict[str, Any]
) -> WaitEnd:
    if command.outcome not in answers_to(kind):
        raise InvalidCommand(f"A wait of kind {kind!r} cannot be {command.outcome}.")
    value = None
    if command.outcome == "answered":
        wait = read_wait(kind, data)
        value = wait.accept(command.value) if wait else command.value
    elif command.arguments:
        if kind != Approval.kind:
            raise InvalidCommand(f"arguments: a wait of kind {kind!r} has none to change.")
        draft = runs.draft_of(tx, run)
        if value := checked_changes(draft, command.wait_id, command.arguments) or None:
            draft.require(needs.EDITS)
            draft.requeue()
            commits.write(tx, draft)
    return WaitEnd(command.wait_id, command.outcome, value, command.by, command.reason)


def resolve(backend: Backend, command: ResolveCommand) -> Receipt:
    """End a hold."""
    result = encode_result("Done." if command.result is None else command.result)

    def apply(tx: Tx) -> Applied[Receipt]:
        run = owned_run(tx, command.owner, command.run_id, lock=True)
        check_not_ended(run)
        draft = runs.draft_of(tx, run)
        effect = next((e for e in draft.progress.held if e.attempt_id == command.held_id), None)
        if effect is None and command.held_id == "diverged" and draft.progress.diverged:
            message = f"No decision ends this hold. {draft.progress.diverged.message}"
            raise Conflict(message, code="diverged")
        if effect is None:
            raise Conflict(
                f"Run {run.id} is not held on {command.held_id!r}. It may have been settled or "
                "attempted again. Read the run's holds again.",
                code="not_held",
            )
        quiet = admissions.quiet(tx, run.id, effect.id)
        if command.decision == "not_done" and quiet.seconds > 0:
            raise Conflict(
                f"The attempt could still land until {quiet.at.isoformat(timespec='seconds')}, "
                f"{ceil(quiet.seconds)} s from now. Check again after that.",
                code="not_quiet_yet",
            )
        recovery.resolve(
            draft, effect, command.decision, result, by=command.by, reason=command.reason
        )
        draft.requeue()
        commits.write(tx, draft)
        return Applied(Receipt(key=command.key, run_id=run.id), run.session_id, run.id)

    return record(backend, command, Receipt, apply)


def look_again(backend: Backend, command: LookAgainCommand) -> Receipt:
    """Bring the next look-up forward. The sweeper hands those out as workers have room."""

    def apply(tx: Tx) -> Applied[Receipt]:
        run = owned_run(tx, command.owner, command.run_id, lock=True)
        check_not_ended(run)
        progress = runs.draft_of(tx, run).progress
        if not (progress.held or progress.diverged):
            raise Conflict(f"Run {run.id} is not held. Read it again.", code="not_held")
        if any(it.hold and it.hold.reason == "worker_lost" for it in progress.held):
            message = f"Run {run.id} keeps killing its worker, so nothing looks it up. Resolve it."
            raise Conflict(message, code="worker_lost")
        sweeps.make_due(tx, run.id)
        return Applied(Receipt(key=command.key, run_id=run.id), run.session_id, run.id)

    return record(backend, command, Receipt, apply)


def record_late(
    backend: Backend, run_id: str, effect_id: str, attempt: int, epoch: int, outcome: Outcome
) -> bool:
    """Record the true outcome of an attempt that outlived its timeout or its worker's claim.

    It counts only while that attempt is the effect's latest, and still open. The epoch tells
    it from a successor's attempt of the same number, where its own admission never committed.
    """
    happened = isinstance(outcome, Returned)

    def work(tx: Tx) -> bool:
        draft = runs.load(tx, run_id, lock=True)
        effect = draft.progress.effects.get(effect_id) if draft else None
        if draft is None or draft.unmet_needs:  # Then its newer worker reconciles the attempt.
            return False
        if effect is None or not effect.is_open(attempt, epoch, happened=happened):
            if isinstance(outcome, Returned):
                keep_if_dismissed(tx, draft, LateResult(effect_id, attempt), outcome.value)
            return False
        settle(draft, effect, outcome)
        draft.requeue()
        commits.write(tx, draft)
        return True

    return backend.commit("late result", work)


def keep_if_dismissed(tx: Tx, draft: Draft, late: LateResult, result: Encoded) -> bool:
    """Keep the result of an attempt that was judged not to have happened, or was abandoned."""
    run, tool, dismissed = draft.run, "", False
    for event in journal.read(tx, run.id):
        data = event.data
        if getattr(data, "effect", None) != late.effect:
            continue
        if isinstance(data, LateResult) and data == late:
            return False
        if isinstance(data, EffectNotDone) and data.attempt >= late.attempt:
            dismissed |= data.source != "runtime"
        elif isinstance(data, ToolResulted):
            dismissed |= data.status == "abandoned"
        tool = getattr(data, "tool", tool)
    if not dismissed:
        return False
    log.error(
        "Attempt %d at tool %s of run %s succeeded after it was given up. It may have been "
        "repeated; see `onceward show`.",
        *(late.attempt, tool, run.id),
    )
    note = Note(
        kind="late_result",
        subject=f"tool {tool}",
        effect=late.effect,
        attempt=late.attempt,
        text=result.data.decode(errors="replace"),
    )
    late_results.keep(tx, run, note, result)
    if not run.ended:  # Nothing follows `turn/end`.
        draft.add(late)
        draft.requeue()
        commits.write(tx, draft)
    return True
