"""Appending to a run's journal, and reading it."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.engine.events import Event, EventData, decode_data
from onceward.core.engine.transcript import MESSAGE_EVENTS
from onceward.models.db.columns import now
from onceward.models.db.tx import Row, Tx
from onceward.models.tables.engine import EVENTS

LAST_SEQ = 2**31 - 1

_APPEND = EVENTS.insert().values(at=now())
_READ = (
    sa.select(EVENTS)
    .where(EVENTS.c.run_id == sa.bindparam("run_id"))
    .where(EVENTS.c.seq > sa.bindparam("after"), EVENTS.c.seq <= sa.bindparam("through"))
    .order_by(EVENTS.c.seq)
)
_OF_KINDS = (
    sa.select(EVENTS)
    .where(EVENTS.c.run_id.in_(sa.bindparam("run_ids", expanding=True)))
    .where(EVENTS.c.type.in_(sa.bindparam("types", expanding=True)))
    .order_by(EVENTS.c.run_id, EVENTS.c.seq)
)


@dataclass(frozen=True, slots=True)
class Entries:
    """Events, encoded for storing."""

    types: list[str]
    texts: list[str]
    message_bytes: int


def encode(events: Sequence[EventData]) -> Entries:
    texts = [codec.encode(data) for data in events]
    size = sum(
        len(text) if text.isascii() else len(text.encode())
        for data, text in zip(events, texts, strict=True)
        if isinstance(data, MESSAGE_EVENTS)
    )
    return Entries([data.type for data in events], texts, size)


def append(tx: Tx, run_id: str, after: int, entries: Entries) -> None:
    """The caller has raised the run's version and `seq` in this transaction."""
    numbered = enumerate(zip(entries.types, entries.texts, strict=True), after + 1)
    rows = [{"run_id": run_id, "seq": seq, "type": t, "data": text} for seq, (t, text) in numbered]
    if rows:
        tx.execute(_APPEND, rows)
    tx.outbox.changed.append(run_id)


def read(tx: Tx, run_id: str, after: int = 0, through: int = LAST_SEQ) -> list[Event]:
    rows = tx.execute(_READ, {"run_id": run_id, "after": after, "through": through})
    return [to_event(row) for row in rows]


def read_messages(tx: Tx, run_ids: Sequence[str]) -> dict[str, list[Event]]:
    """The events of these runs that make up the conversation, in the order of `run_ids`."""
    return read_kinds(tx, run_ids, MESSAGE_EVENTS)


def read_kinds(
    tx: Tx, run_ids: Sequence[str], kinds: Sequence[type[EventData]]
) -> dict[str, list[Event]]:
    found: dict[str, list[Event]] = {run_id: [] for run_id in run_ids}
    if run_ids:
        wanted = {"run_ids": run_ids, "types": [kind.type for kind in kinds]}
        for row in tx.execute(_OF_KINDS, wanted):
            found[row.run_id].append(to_event(row))
    return found


def to_event(row: Row) -> Event:
    run_id, seq, type_, at, text = row
    return Event(run_id=run_id, seq=seq, type=type_, at=at, data=decode_data(type_, text))
