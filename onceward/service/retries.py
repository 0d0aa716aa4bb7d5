"""Going on from where a failed or stopped run ended, as a new run in its session."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial

from onceward.core.api.commands import TurnReceipt, build
from onceward.core.engine import events as ev
from onceward.core.engine import needs
from onceward.core.engine.runs import Lineage, RunRecord, derived_id
from onceward.core.engine.wakeups import TurnWakeUp
from onceward.core.errors import (
    ArtifactReadFailed,
    Conflict,
    Failure,
    InvalidCommand,
    NotFound,
    SessionBusy,
)
from onceward.core.sessions import copies
from onceward.core.sessions.commands import Retried, RetryCommand
from onceward.core.workflows.runs import WORKFLOW, Origin
from onceward.models import workflows as kept_events
from onceward.models.db.tx import Tx
from onceward.models.engine import runs, sessions, waits
from onceward.models.sessions import copies as rows
from onceward.service import workflows
from onceward.service.access import Owner, owned_run
from onceward.service.backend import Backend
from onceward.service.copies import ArtifactCopies, is_recorded, read_artifacts, whole_journal
from onceward.service.idempotency import Applied, record
from onceward.service.reads import check_optional_name

KINDS = ("turn", WORKFLOW)
"""Any other kind owes its end to something else, which has its own way to go on."""


def retry_id(run_id: str) -> str:
    """A run has one retry at most, so the id is what refuses a second."""
    return derived_id(run_id, "retry")


def retry(backend: Backend, command: RetryCommand, *, only_if_last: bool = False) -> TurnReceipt:
    new_id, files = retry_id(command.run_id), ArtifactCopies()
    if not is_recorded(backend, command):
        family = backend.read(lambda tx: _family(tx, _retriable(tx, command, only_if_last)))
        files = read_artifacts(backend, command.owner, family, new_id)

    def apply(tx: Tx) -> Applied[TurnReceipt]:
        sessions.lock(tx, owned_run(tx, command.owner, command.run_id).session_id)
        old = _retriable(tx, command, only_if_last)
        spec = replace(old.spec, limits=command.limits or old.spec.limits)
        go_on(tx, command, replace(old, spec=spec), new_id, files)
        receipt = TurnReceipt(key=command.key, run_id=new_id, session=old.session)
        return Applied(receipt, old.session_id, new_id)

    return record(backend, command, TurnReceipt, apply)


def _children(
    tx: Tx, run: RunRecord, journal: list[ev.Event]
) -> list[tuple[ev.WaitStart, RunRecord]]:
    """Starting one afresh would repeat its effects, so each is retried along with its workflow."""
    found = copies.children_to_retry(journal).values() if run.kind == WORKFLOW else ()
    latest = ((it, workflows.current(tx, run.owner, it.data["child_id"])) for it in found)
    return [(wait, it) for wait, it in latest if it and it.status in ("failed", "cancelled")]


def _family(tx: Tx, run: RunRecord) -> list[str]:
    children = _children(tx, run, whole_journal(tx, run)) if run.kind == WORKFLOW else ()
    return [run.id, *(it for _, child in children for it in _family(tx, child))]


def go_on(
    tx: Tx,
    command: RetryCommand,
    old: RunRecord,
    new_id: str,
    files: ArtifactCopies,
    adapt: Callable[[list[ev.Event]], list[ev.Event]] = list,
) -> None:
    """`adapt` may change the journal that the new run begins with."""
    position, is_head = sessions.take_position(tx, old.owner, old.session)
    if not is_head:
        raise SessionBusy(
            f"Session {old.session!r} has an unfinished run. Retry once that has ended."
        )
    runs.find(tx, old.id, lock=True)  # A late result then comes before the copy, or finds it.
    journal = whole_journal(tx, old)
    children = _children(tx, old, journal)
    again = {wait.effect for wait, _ in children}
    if old.config and needs.REPLAY in old.config.needs:
        launches = copies.children_to_retry(journal).keys()
        again |= copies.failed_on(journal, only_steps=old.kind != WORKFLOW) - launches
    events = adapt(copies.for_retry(journal, rows.late_effects(tx, old.id), again))

    def add(data: ev.EventData) -> None:
        events.append(ev.Event(run_id=new_id, seq=0, type=data.type, at=old.now, data=data))

    add(ev.RunRetried(old.id, command.by, command.reason))
    awaited = []
    for wait, child in children:
        data = {**wait.data, "child_id": derived_id(new_id, f"child:{wait.effect}")}
        awaited.append((replace(wait, id=f"w{len(events) + 1}", data=data), child))
        add(awaited[-1][0])
    new = replace(_successor(old, command), id=new_id, position=position)
    artifacts = files.by_run.get(old.id, ())
    rows.insert(tx, rows.Copy(run=new, events=events, artifacts=artifacts, renamed=files.renamed))
    rows.leave_behind(tx, [old.id])
    if old.kind == WORKFLOW:
        kept_events.hand_to(tx, old.session_id, new_id)
    tx.outbox.wakeups.append(TurnWakeUp(new_id, old.agent))
    for wait, child in awaited:
        waits.open_wait(tx, new_id, wait)
        origin = replace(Origin.of(child), waiter=new_id, wait_id=wait.id)
        below = replace(child, parent_id=new_id, spec=replace(child.spec, details=origin.details))
        go_on(tx, command, below, wait.data["child_id"], files)


def retry_failed(
    backend: Backend,
    owner: Owner,
    code: str,
    since: datetime,
    *,
    key: str,
    agent: str | None = None,
    by: str | None = None,
    reason: str | None = None,
    dry_run: bool = False,
) -> Retried:
    """Each run is a command of its own, so the same key finishes what an outage cut short.

    The key reaches a retry's own failure no more, or repeating the call would retry for ever.
    """
    for name, value in (("code", code or ""), ("key", key or ""), ("agent", agent), ("by", by)):
        check_optional_name(name, value)
    if not isinstance(since, datetime) or since.utcoffset() is None:
        raise InvalidCommand("since: must be a datetime with a time zone.")
    result, last = Retried(), None
    made: set[str] = set()
    pages = partial(
        rows.failed_runs, owner=owner, agent=agent, span=(since, backend.read(rows.clock))
    )
    while page := backend.read(partial(pages, after=last)):
        last = page[-1]
        for run in page:
            if run.id in made or not (run.ending.error and run.ending.error.code == code):
                continue
            name = f"retry:{derived_id(run.id, key)}"
            command = build(
                RetryCommand, owner=run.owner, key=name, run_id=run.id, by=by, reason=reason
            )
            try:
                if dry_run:
                    backend.read(partial(_retriable, command=command, only_if_last=True))
                else:
                    retry(backend, command, only_if_last=True)
            except (Conflict, NotFound, ArtifactReadFailed) as error:
                result.skipped[run.id] = Failure(error.code, error.message)
            else:
                result.retried[run.id] = retry_id(run.id)
                made.add(retry_id(run.id))
    return result


def _retriable(tx: Tx, command: RetryCommand, only_if_last: bool) -> RunRecord:
    run = owned_run(tx, command.owner, command.run_id)
    if run.status not in ("failed", "cancelled"):
        raise Conflict(
            f"Run {run.id} is {run.status}. Only one that failed or was stopped can be retried.",
            code="not_retriable",
        )
    if run.kind not in KINDS or run.parent_id:
        what = "another run's child" if run.parent_id else f"of the kind {run.kind!r}"
        raise Conflict(
            f"Run {run.id} is {what}. Retry or resume whatever started it.", code="not_retriable"
        )
    # First, since another retry may commit between these reads, and takes it out of the session.
    shown = rows.turns(tx, run.session_id, range(run.position, run.position + 1), 1)[0].shown
    if runs.find(tx, retry_id(run.id)):
        raise Conflict(
            f"Run {run.id} was already retried, as run {retry_id(run.id)}.", code="already_retried"
        )
    if not shown:
        why = "was stopped before its time" if run.position < 0 else "is no longer in its session"
        raise Conflict(f"Run {run.id} {why}. Submit it again.", code="not_retriable")
    if only_if_last and rows.has_later_run(tx, run):
        raise Conflict(
            f"The session of run {run.id} has a later turn, which may have done its work. "
            "Retry it by its id if it is still wanted.",
            code="session_moved_on",
        )
    return run


def _successor(old: RunRecord, command: RetryCommand) -> RunRecord:
    inherited = (*old.spec.needs, *(old.config.needs if old.config else ()))
    spec = replace(
        old.spec,
        trace=dict(command.trace),
        needs=tuple(dict.fromkeys((needs.RETRY, *inherited))),
        lineage=Lineage(old.origin, old.fencing_epoch),
    )
    if old.kind == WORKFLOW and old.config:  # Another version would not fit the journal.
        spec = replace(spec, details=replace(Origin.of(old), version=old.config.version).details)
    return replace(old, spec=spec, status="queued", stop_requested_at=None)
