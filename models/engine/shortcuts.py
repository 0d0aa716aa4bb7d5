"""The commonest commits, each as one PostgreSQL statement.

A shortcut writes exactly what the general transaction would, or nothing. It then returns None,
and the caller takes the general way. It takes only the events, changes and columns that are listed
here, so whatever is added elsewhere goes the general way by itself.

Within one statement other rows are seen
as of its start, so every condition here is on a row that the statement itself locks or updates.
"""

import re
from collections.abc import Sequence
from dataclasses import fields
from datetime import UTC
from operator import attrgetter
from typing import Any

from pydantic_core import to_json

from onceward.core import codec
from onceward.core.api.commands import Command
from onceward.core.engine import events as ev
from onceward.core.engine.draft import Changes, Draft
from onceward.core.engine.priorities import RANKS
from onceward.core.engine.runs import RunRecord, RunSpec, session_id
from onceward.core.engine.wakeups import ChoreWakeUp, TurnWakeUp, WakeUp
from onceward.core.errors import Unavailable
from onceward.core.limits import KIB
from onceward.models.db.batching import Batcher
from onceward.models.db.database import Database
from onceward.models.db.tx import Outbox
from onceward.models.engine import commits, journal
from onceward.models.engine.chores import Owed
from onceward.models.engine.runs import NewRun
from onceward.models.engine.sessions import REPUBLISH_SECONDS
from onceward.models.engine.statements import (
    ACCEPT,
    BEGIN_NOTIFYING,
    FINISH_CHORE,
    READ_NEW,
    WRITE,
    WRITE_MORE,
)

_EVENTS = frozenset(
    {
        ev.StepStart,
        ev.ModelRequested,
        ev.AssistantMessage,
        ev.UserMessage,
        ev.HistoryWindow,
        ev.ToolCalled,
        ev.ToolAdmitted,
        ev.ToolResulted,
        ev.ValueRecorded,
        ev.TurnEnd,
    }
)
_CHANGES = ("events", "admissions", "config", "lease_for", "renew_for", "release")
_other_changes = attrgetter(*(it.name for it in fields(Changes) if it.name not in _CHANGES))
_NONE = _other_changes(Changes())
_VALUES = {
    *re.findall(r"(\w+) \w+[,\n]", WRITE[WRITE.index("AS batch (") : WRITE.index(") WHERE")]),
    # These follow from the changes that are allowed: no takeover, pause or artifact is.
    *("taking", "releasing", "wake_in", "spilled_bytes"),
}
_LARGEST_WRITE = 256 * KIB


def accept(database: Database, command: Command, receipt: object, new: NewRun) -> Outbox | None:
    """Take an unused key and queue its run, which has no artifact and no parent."""
    entries = journal.encode([ev.SessionCreated(new.session), ev.TurnStart(new.agent, new.message)])
    values = {
        "command": command.id,
        "digest": command.digest,
        "action": command.action,
        "key": command.key,
        "receipt": codec.encode(receipt),
        "owner": new.owner,
        "session": new.session,
        "session_id": session_id(new.owner, new.session),
        "run_id": new.id,
        "kind": new.kind,
        "agent": new.agent,
        "spec": codec.encode(new.spec),
        "priority": RANKS[new.spec.priority],
        "wake_in": REPUBLISH_SECONDS,
        "message_bytes": entries.message_bytes,
        "created": entries.texts[0],
        "start": entries.texts[1],
    }
    database.probe(f"before commit {command.action}")
    for (is_head,) in database.run_statement(ACCEPT, values):
        database.probe(f"after commit {command.action}")
        return Outbox([TurnWakeUp(new.id, new.agent)] if is_head else [])
    return None


class Shortcuts:
    """A worker's shortcuts. What its runs ask for at the same time goes in one statement."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._write = Batcher(self._write_all)
        self._read = Batcher(self._read_all)

    def read_new(self, run_id: str) -> Draft | None:
        """The run, if it has never been claimed and can start now."""
        row = self._read(run_id) if self._database.postgresql else None
        return _new_draft(*row) if row else None

    def write(self, name: str, draft: Draft, also: Sequence[commits.Write] = ()) -> Outbox | None:
        """Write a draft that admits at most one effect, or ends its run."""
        run, changes = draft.run, draft.changes
        owed = [chore for it in also if isinstance(it, Owed) for chore in it.chores]
        if also and (len(also), [it.chore for it in owed]) != (1, ["notify"]):
            return None
        if not (self._database.postgresql and _is_plain(draft)):
            return None
        entries = journal.encode(changes.events)
        if entries.message_bytes > _LARGEST_WRITE:
            return None
        values = commits.run_values(draft, entries)
        if not values.keys() <= _VALUES:
            return None
        values["read_seq"] = run.seq
        values["types"], values["texts"] = " ".join(entries.types), "\n".join(entries.texts)
        if changes.admissions:
            values.update(vars(changes.admissions[0]))
        else:
            values["session_id"], values["position"] = run.session_id, run.position
        if owed:
            values["notify"] = owed[0].ref
        self._database.probe(f"before commit {name}")
        row = self._write(values)
        if row is None and draft.progress.end and not owed:
            row = self._write(values | {"notify": None})
        if row is None:
            return None
        self._database.probe(f"after commit {name}")
        run.lease_until, run.now = row[1], row[2].astimezone(UTC)
        commits.mark_written(draft)
        rested = [run.id] if changes.release else []
        wakeups: list[WakeUp] = [*([TurnWakeUp(*row[3:])] if row[3] else ()), *owed]
        return Outbox(wakeups, changed=[run.id], rested=rested, written=[(run, changes.events)])

    def begin_notifying(self, chore: ChoreWakeUp, seconds: float) -> ev.Notification | None:
        """Begin the first try at a notification, and read it."""
        if not (self._database.postgresql and chore.chore == "notify" and chore.ref.isdecimal()):
            return None
        values = {
            "run_id": chore.run_id,
            "ref": chore.ref,
            "seq": int(chore.ref),
            "seconds": seconds,
        }
        for owner, session, spec, type_, at, text in self._commit(
            "begin chore", BEGIN_NOTIFYING, values
        ):
            return ev.Notification(
                run_id=chore.run_id,
                seq=int(chore.ref),
                type=type_,
                at=at.astimezone(UTC),
                data=ev.decode_data(type_, text),
                owner=owner,
                session=session,
                metadata=codec.decode(RunSpec, spec).metadata,
            )
        return None

    def finish(self, chore: ChoreWakeUp) -> bool:
        values = {"run_id": chore.run_id, "chore": chore.chore, "ref": chore.ref}
        return self._database.postgresql and bool(
            self._commit("finish chore", FINISH_CHORE, values)
        )

    def _commit(self, name: str, statement: str, values: dict[str, Any]) -> list[tuple[Any, ...]]:
        self._database.probe(f"before commit {name}")
        if rows := self._database.run_statement(statement, values):
            self._database.probe(f"after commit {name}")
        return rows

    def _write_all(self, batch: Sequence[dict[str, Any]]) -> list[tuple[Any, ...] | None]:
        for n, values in enumerate(batch):
            values["one"], values["n"] = 1, n
        statement = WRITE_MORE if any("notify" in values for values in batch) else WRITE
        rows = self._database.run_statement(statement, {"batch": to_json(batch).decode()})
        written = {row[0]: row for row in rows}
        return [written.get(n) for n in range(len(batch))]

    def _read_all(self, run_ids: Sequence[str]) -> list[tuple[Any, ...] | None]:
        try:
            rows = self._database.run_statement(READ_NEW, {"ids": " ".join(run_ids)})
        except Unavailable:
            rows = []
        found = {row[0]: row for row in rows if row[-1]}
        return [found.get(run_id) for run_id in run_ids]


def _is_plain(draft: Draft) -> bool:
    changes = draft.changes
    if _other_changes(changes) != _NONE:
        return False
    if not _EVENTS.issuperset(map(type, changes.events)) or draft.unmet_needs:
        return False
    if draft.progress.end:
        return not (changes.admissions or draft.progress.open_waits or draft.progress.queued)
    return len(changes.admissions) <= 1 and not changes.release


def _new_draft(*row: Any) -> Draft:
    id, owner, session, session_id, position, kind, agent, parent_id = row[:8]
    spec, version, seq, wake_at, spilled_bytes, now, start = row[8:]
    run = RunRecord(
        id=id,
        owner=owner,
        session=session,
        session_id=session_id,
        position=position,
        kind=kind,
        agent=agent,
        parent_id=parent_id,
        spec=codec.decode(RunSpec, spec),
        version=version,
        seq=seq,
        wake_at=wake_at,
        spilled_bytes=spilled_bytes,
        now=now.astimezone(UTC),
    )
    draft = Draft(run, ())
    draft.progress.apply(codec.decode(ev.TurnStart, start), run.now)
    return draft
