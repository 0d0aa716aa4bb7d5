"""A session as a conversation: reading it, importing into it, and what its owner has used."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from uuid import uuid4

from onceward.core.api import message_imports
from onceward.core.api.message_imports import ImportCommand, ImportReceipt
from onceward.core.api.views import Usage
from onceward.core.conversation.messages import Message
from onceward.core.engine.runs import RunSpec, session_id
from onceward.core.engine.transcript import Transcript
from onceward.core.errors import InvalidCommand
from onceward.core.limits import MIB
from onceward.models.db.tx import Outbox, Tx
from onceward.models.engine import commits, journal, runs, sessions
from onceward.models.engine.runs import NewRun
from onceward.models.reads import owner_usage
from onceward.service.access import no_such, owned_run
from onceward.service.backend import Backend
from onceward.service.idempotency import Applied, record
from onceward.service.reads import LARGEST_PAGE, check_count, check_optional_name

PAGE_BYTES = 16 * MIB


@dataclass(frozen=True, slots=True, kw_only=True)
class SessionMessage(Message):
    """A message, and the run that it belongs to."""

    run_id: str


def turns_in_page(sizes: Iterable[int]) -> int:
    """How many turns of these sizes a page takes, which is one at least."""
    return max(sum(total <= PAGE_BYTES for total in accumulate(sizes)), 1)


def transcript(
    backend: Backend, owner: str, session: str, before: str | None, turns: int
) -> list[SessionMessage]:
    """The newest whole turns that fit a page, and always one if there is any."""
    check_optional_name("session", "" if session is None else session)
    check_count("turns", turns, 1, LARGEST_PAGE)
    wanted = session_id(owner, session)

    def work(tx: Tx) -> list[SessionMessage]:
        position = journal.LAST_SEQ
        if before is not None:
            edge = owned_run(tx, owner, before)
            if edge.session_id != wanted:
                raise no_such("run in this session", before)
            position = edge.position
        newest = sessions.earlier_turns(tx, wanted, position, turns)
        fitting = turns_in_page(size for _, size in newest)
        run_ids = [run_id for run_id, _ in reversed(newest[:fitting])]
        messages = []
        for run_id, events in journal.read_messages(tx, run_ids).items():
            turn = Transcript()
            for event in events:
                turn.apply(event.data)
            messages += [
                SessionMessage(it.role, it.parts, it.partial, it.opaque, run_id=run_id)
                for it in turn.messages
            ]
        return messages

    return backend.read(work)


def import_messages(backend: Backend, command: ImportCommand) -> ImportReceipt:
    """Each turn becomes a run that has ended, so history and erasure treat it like any other."""
    turns = message_imports.split_into_turns(command.messages)

    def apply(tx: Tx) -> Applied[ImportReceipt]:
        last = [_add_turn(tx, command, turn) for turn in turns][-1]
        tx.outbox = Outbox()  # There is nothing to execute, and nobody is watching.
        receipt = ImportReceipt(
            key=command.key, run_id=last, session=command.session, turns=len(turns)
        )
        return Applied(receipt, session_id(command.owner, command.session), last)

    return record(backend, command, ImportReceipt, apply)


def _add_turn(tx: Tx, command: ImportCommand, turn: list[Message]) -> str:
    new = NewRun(
        id=str(uuid4()),
        owner=command.owner,
        session=command.session,
        agent=message_imports.KIND,
        kind=message_imports.KIND,
        message=turn[0],
        spec=RunSpec(),
    )
    runs.create(tx, new)
    draft = runs.load(tx, new.id)
    assert draft is not None
    draft.add(*message_imports.journal_of(turn[1:]))
    draft.progress.lost_requests = 0  # A partial message was no request of ours.
    draft.changes.release = True
    commits.write(tx, draft)
    return new.id


def usage(backend: Backend, owner: str, since: datetime | None) -> Usage:
    if since is not None and (not isinstance(since, datetime) or since.utcoffset() is None):
        raise InvalidCommand("since: must be a datetime with a time zone.")
    return backend.read(lambda tx: owner_usage.since(tx, owner, since))
