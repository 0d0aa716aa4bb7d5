"""Erasing a session or an owner. Each step leaves what remains findable, so a repeat finishes."""

from collections.abc import Sequence
from functools import partial

from onceward.core.api.removal import Removed
from onceward.core.engine.events import StopRequested
from onceward.core.engine.runs import session_id
from onceward.core.errors import Conflict, Unavailable
from onceward.models import schedules
from onceward.models.cleanup import erasure, removal
from onceward.models.cleanup.erasure import Unfinished
from onceward.models.db import deadlines
from onceward.models.db.tx import Tx
from onceward.models.engine import runs, store_folders
from onceward.service.backend import Backend
from onceward.service.cleanup import artifact_deletion
from onceward.service.reads import check_optional_name

UNFINISHED = "unfinished_runs"
_NAMED = 5


def erase_session(backend: Backend, owner: str, session: str, *, stop: bool) -> Removed:
    check_optional_name("session", "" if session is None else session)
    root = session_id(owner, session)
    if stop:  # Or a schedule could start one run for each that is stopped.
        backend.commit("pause schedules", lambda tx: schedules.pause_all(tx, owner, session))
    unfinished = backend.read(lambda tx: erasure.unfinished_in(tx, erasure.family(tx, root)))
    _require_ended(backend, unfinished, stop)
    backend.commit("erase schedules", lambda tx: schedules.erase(tx, owner, session))
    with deadlines.bulk():
        removed = _erase_family(backend, owner, root)
        removed += backend.commit(
            "erase", lambda tx: erasure.erase_refusals_naming(tx, owner, session)
        )
    _clear_stores(backend, owner)
    return removed


def erase_owner(backend: Backend, owner: str, *, stop: bool) -> Removed:
    if stop:
        backend.commit("pause schedules", lambda tx: schedules.pause_all(tx, owner))
    _require_ended(backend, backend.read(lambda tx: erasure.unfinished_of(tx, owner)), stop)
    backend.commit("erase schedules", lambda tx: schedules.erase(tx, owner))
    removed = Removed()
    with deadlines.bulk():
        while sessions := backend.read(lambda tx: erasure.some_sessions(tx, owner)):
            for session in sessions:
                removed += _erase_family(backend, owner, session)
        removed += backend.commit("erase", lambda tx: erasure.erase_leftovers(tx, owner))
    _clear_stores(backend, owner)
    return removed


def _erase_family(backend: Backend, owner: str, root: str) -> Removed:
    """Children go first, since only their launches lead to them."""
    removed, pending = Removed(), [root]
    while pending:
        step, following = backend.commit("erase", partial(_step, owner, pending.pop()))
        removed += step
        pending += following
    return removed


def _step(owner: str, session: str, tx: Tx) -> tuple[Removed, list[str]]:
    """What was removed, and the sessions to go on with, the last one first."""
    removal.lock_session(tx, session)
    if unfinished := erasure.unfinished_in(tx, [session]):
        raise _refusal(unfinished, "It began during the erasure. Repeat that once it has ended.")
    if children := erasure.launched_by(tx, [session]):
        removal.drop_if_unused(tx, [session])
        return Removed(), [session, *children]
    removed = erasure.erase_oldest(tx, owner, session)
    if erasure.has_runs(tx, session):
        return removed, [session]
    removed += removal.measure_session(tx, session)
    removal.remove_session(tx, session)
    return removed, []


def _require_ended(backend: Backend, unfinished: Sequence[Unfinished], stop: bool) -> None:
    """An unfinished run may have an effect in flight, and its journal is the only record of it."""
    if not unfinished:
        return
    if not stop:
        raise _refusal(unfinished, "Nothing was erased. Let them end, or erase with `stop`.")
    intent = StopRequested(reason="Its data is to be erased.")
    for run in unfinished:
        if not run.stopped:
            backend.commit("stop", partial(runs.request_stop, run_id=run.id, stop=intent))
    raise _refusal(
        unfinished, "Each has a Stop, and nothing was erased. Repeat this once they have ended."
    )


def _refusal(unfinished: Sequence[Unfinished], remedy: str) -> Conflict:
    held_first = sorted(unfinished, key=lambda run: run.status != "reconciling")
    named = ", ".join(f"{run.id} ({run.status})" for run in held_first[:_NAMED])
    if len(unfinished) > _NAMED:
        named += f" and {len(unfinished) - _NAMED} more"
    if held_first[0].status == "reconciling":
        remedy += " A reconciling run has an effect whose outcome is unknown: resolve its hold."
    return Conflict(f"These runs have not ended: {named}. {remedy}", code=UNFINISHED)


def _clear_stores(backend: Backend, owner: str) -> None:
    if artifact_deletion.clear(backend, owner):
        raise Unavailable(
            "The rows are erased, but a worker's write to the artifact store may still land. "
            f"Repeat the erasure; it finishes within {store_folders.WRITE_SECONDS // 60} minutes.",
            code="spill_in_flight",
        )
