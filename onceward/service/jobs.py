"""Completing a job, by the effect key of the call that began it."""

import json
from dataclasses import replace
from hashlib import sha256

from onceward.core.api.jobs import CompleteCommand, CompleteReceipt, Outcome
from onceward.core.definitions.pending import FROM_JOB
from onceward.core.engine import events as ev
from onceward.core.engine.draft import Draft
from onceward.core.engine.notes import Note
from onceward.core.engine.outcomes import give_place_back, give_result
from onceward.core.engine.progress import Effect
from onceward.core.engine.results import Encoded, encode_result
from onceward.core.engine.runs import RunRecord
from onceward.core.errors import Conflict
from onceward.models.db.tx import Tx
from onceward.models.engine import admissions, commits, journal, notes, runs, waits
from onceward.service import late_results
from onceward.service.access import no_such
from onceward.service.backend import Backend
from onceward.service.decisions import keep_if_dismissed
from onceward.service.idempotency import Applied, record


class _Contradicted(Exception):
    """Rolls the command back, so that its key is not used up."""

    def __init__(self, run_id: str, note: Note) -> None:
        self.run_id, self.note = run_id, note


def complete(backend: Backend, command: CompleteCommand) -> CompleteReceipt:
    """The first result of a call stands. Any other is kept for operators."""
    failed = command.error is not None
    value = encode_result(command.error if failed else command.result)
    value = replace(value, opaque={FROM_JOB: True})
    content = json.dumps([command.result, command.error], sort_keys=True)
    digest = sha256(content.encode()).hexdigest()

    def apply(tx: Tx) -> Applied[CompleteReceipt]:
        found = admissions.find_by_key(tx, command.owner, command.effect_key)
        draft = found and runs.load(tx, found.run_id, lock=True)
        if not (found and draft):
            raise no_such("effect key", command.effect_key)
        run, completed = draft.run, ev.JobCompleted(found.effect, digest, command.by)

        def applied(outcome: Outcome) -> Applied[CompleteReceipt]:
            receipt = CompleteReceipt(key=command.key, run_id=run.id, outcome=outcome)
            return Applied(receipt, run.session_id, run.id)

        if failed and run.spec.lineage and _was_heard(tx, command.effect_key, completed):
            return applied("repeated")  # It may be about the job before this one.
        if effect := draft.progress.effects.get(found.effect):
            _settle(tx, draft, effect, completed, value, failed=failed)
            return applied("recorded")
        events = journal.read_kinds(tx, [run.id], [ev.JobCompleted, ev.ToolResulted])[run.id]
        earlier = [it.data for it in events if it.data.effect == found.effect]
        first = next((it for it in earlier if isinstance(it, ev.JobCompleted)), None)
        if first and first.digest == digest:
            return applied("repeated")
        said_to_fail = any(isinstance(it, ev.ToolResulted) and it.is_error for it in earlier)
        note = Note(
            kind="late_result" if said_to_fail and not failed else "completion",
            subject=f"tool {found.name}, under the key {command.key!r},",
            effect=found.effect,
            attempt=found.attempt,
            text=("An error: " if failed else "") + value.data.decode(),
        )
        if first:
            raise _Contradicted(run.id, note)
        late = ev.LateResult(found.effect, found.attempt)
        if failed or not keep_if_dismissed(tx, draft, late, value):
            _add_note(tx, run, note, value)
        return applied("late")

    try:
        return record(backend, command, CompleteReceipt, apply)
    except _Contradicted as second:
        _keep(backend, second.run_id, second.note, value)
    raise Conflict(
        f"The job {command.effect_key} was already completed with another result, which stands. "
        "`onceward show` has both.",
        code="already_completed",
    )


def _settle(
    tx: Tx,
    draft: Draft,
    effect: Effect,
    completed: ev.JobCompleted,
    value: Encoded,
    *,
    failed: bool,
) -> None:
    """A worker that still awaits the tool goes stale, and finds the call answered."""
    if effect.wait:
        waits.take(tx, draft.run.id, effect.wait.id)
        draft.add(ev.WaitEnd(effect.wait.id, "answered", by=completed.by))
    draft.add(completed)
    give_place_back(draft, effect)
    give_result(
        draft, effect, "error" if failed else "ok", value, code="job_failed" if failed else None
    )
    draft.requeue()
    commits.write(tx, draft)


def _was_heard(tx: Tx, effect_key: str, completed: ev.JobCompleted) -> bool:
    journals = journal.read_kinds(tx, admissions.runs_with_key(tx, effect_key), [ev.JobCompleted])
    heard = (event.data for events in journals.values() for event in events)
    return any((it.effect, it.digest) == (completed.effect, completed.digest) for it in heard)


def _keep(backend: Backend, run_id: str, note: Note, value: Encoded) -> None:
    def keep(tx: Tx) -> None:
        if run := runs.find(tx, run_id, lock=True):
            _add_note(tx, run, note, value)

    backend.commit("note", keep)


def _add_note(tx: Tx, run: RunRecord, note: Note, value: Encoded) -> None:
    if note.kind == "late_result":
        late_results.keep(tx, run, note, value)
    else:
        notes.add(tx, run.id, [note])
