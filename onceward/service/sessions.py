"""Forking a session, and listing sessions."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import uuid4

from onceward.core.engine.runs import RunSpec, derived_id, session_id
from onceward.core.errors import Conflict, InputTooLarge, SessionBusy
from onceward.core.limits import MIB
from onceward.core.sessions import copies
from onceward.core.sessions.commands import ForkCommand, ForkReceipt
from onceward.core.sessions.views import SessionSummary
from onceward.models.cleanup import removal
from onceward.models.db import deadlines
from onceward.models.db.tx import Tx
from onceward.models.engine import journal, runs, sessions
from onceward.models.sessions import copies as rows
from onceward.models.sessions import listing
from onceward.service.access import Owner, no_such, owned_run
from onceward.service.backend import Backend
from onceward.service.copies import ArtifactCopies, is_recorded, read_artifacts, whole_journal
from onceward.service.idempotency import Applied, record
from onceward.service.reads import LARGEST_PAGE, check_count, check_optional_name
from onceward.service.retries import retry_id

FORK_TURNS = 5000
FORK_BYTES = 128 * MIB


def list_sessions(
    backend: Backend, owner: Owner, *, agent: str | None, before: str | None, limit: int
) -> list[SessionSummary]:
    check_count("limit", limit, 1, LARGEST_PAGE)
    check_optional_name("owner", owner)
    check_optional_name("agent", agent)

    def work(tx: Tx) -> list[SessionSummary]:
        edge = None if before is None else owned_run(tx, owner, before).id
        return listing.page(tx, owner, agent, edge, limit)

    return backend.read(work)


def fork(backend: Backend, command: ForkCommand) -> ForkReceipt:
    """Each copy keeps its position, so that summaries and the window of history still hold."""
    source, target = (session_id(command.owner, it) for it in (command.source, command.session))
    namespace, files = str(uuid4()), ArtifactCopies()
    turns: list[rows.Turn] = []
    if not is_recorded(backend, command):
        turns = backend.read(lambda tx: _turns_to_copy(tx, command))
        shown = [turn.id for turn in turns if turn.shown]
        files = read_artifacts(backend, command.owner, shown, namespace)

    def apply(tx: Tx) -> Applied[ForkReceipt]:
        sessions.lock(tx, source)  # An erasure that has begun is seen, and none begins meanwhile.
        accepted = turns[-1].position if turns else 0
        if not rows.create_session(tx, target, command.owner, command.session, accepted):
            raise Conflict(
                f"Session {command.session!r} exists already. Fork into a new name.",
                code="session_exists",
            )
        last = None
        for turn in turns:
            old = owned_run(tx, command.owner, turn.id)
            last = derived_id(namespace, old.id)
            new = replace(
                old,
                id=last,
                session=command.session,
                session_id=target,
                kind=copies.FORK_KIND,
                spec=RunSpec(metadata=old.spec.metadata),
                parent_id=None,
            )
            copy = rows.Copy(
                run=new,
                events=copies.for_fork(whole_journal(tx, old)),
                artifacts=files.by_run.get(old.id, ()),
                renamed=files.renamed,
                shown=turn.shown,
            )
            rows.insert(tx, copy)
        removal.drop_if_unused(tx, [target])
        count = sum(turn.shown for turn in turns)
        receipt = ForkReceipt(key=command.key, session=command.session, turns=count, run_id=last)
        return Applied(receipt, target, last) if last else Applied(receipt, source, command.before)

    with deadlines.bulk():
        return record(backend, command, ForkReceipt, apply)


def _turns_to_copy(tx: Tx, command: ForkCommand) -> list[rows.Turn]:
    source, stop = session_id(command.owner, command.source), journal.LAST_SEQ
    if command.before is not None:
        edge = owned_run(tx, command.owner, command.before)
        if edge.session_id != source:
            raise no_such("run in this session", command.before)
        stop = edge.position
    turns = rows.turns(tx, source, range(stop), FORK_TURNS + 1)
    if not turns and command.before is None:
        raise no_such("session", command.source)
    if len(turns) > FORK_TURNS or sum(turn.size for turn in turns if turn.shown) > FORK_BYTES:
        raise InputTooLarge(
            f"A fork copies at most {FORK_TURNS} turns, and {FORK_BYTES // MIB} MiB of messages "
            "and artifacts. Import the part that you need into a new session."
        )
    if unfinished := [turn.id for turn in turns if not turn.ended]:
        raise SessionBusy(f"Run {unfinished[0]} has not ended. Wait for it, or fork before it.")
    return _as_it_stood(tx, turns, stop)


def _as_it_stood(tx: Tx, turns: Sequence[rows.Turn], stop: int) -> list[rows.Turn]:
    """A turn whose retry comes after the fork's point was still part of the conversation."""

    def retried_later(turn: rows.Turn) -> bool:
        retry = runs.find(tx, retry_id(turn.id))
        return retry is not None and retry.position > stop

    return [turn if turn.shown else replace(turn, shown=retried_later(turn)) for turn in turns]
