"""The one table of waits. Answering a wait takes no lock on its run."""

from collections.abc import Collection
from dataclasses import asdict
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.engine.events import WaitEnd, WaitStart
from onceward.core.engine.wakeups import TurnWakeUp
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.tables.engine import RUNS, WAITS

DUE = WAITS.c.due_at <= now()
OPEN = WAITS.c.answer.is_(None) & (WAITS.c.due_at.is_(None) | ~DUE)

_EDITED = "edited"
"""How an approval with changes is stored until it is journalled.

The first release cannot read it. So a worker of that release which already holds the run fails as
it takes the answer, where it would otherwise make the call unchanged.
"""


def open_wait(tx: Tx, run_id: str, wait: WaitStart) -> None:
    tx.execute(
        WAITS.insert().values(
            run_id=run_id,
            id=wait.id,
            kind=wait.kind,
            data=codec.encode(wait.data),
            created_at=now(),
            due_at=None if wait.seconds is None else now(wait.seconds),
        )
    )


def find_open(tx: Tx, run_id: str, wait_id: str) -> tuple[str, dict[str, Any]] | None:
    """The kind and the data of this wait, if it can still be answered."""
    query = sa.select(WAITS).where(WAITS.c.run_id == run_id, WAITS.c.id == wait_id, OPEN)
    row = tx.execute(query).first()
    return (row.kind, codec.decode(dict[str, Any], row.data)) if row else None


def answer(tx: Tx, run_id: str, end: WaitEnd) -> bool:
    """Answer the wait and wake its run. False if it is already answered, elapsed or gone."""
    answered = tx.execute(
        WAITS.update()
        .where(WAITS.c.run_id == run_id, WAITS.c.id == end.id, OPEN)
        .values(answer=_encode(end), due_at=now())
        .returning(WAITS.c.id)
    ).first()
    if answered:
        agent = tx.execute(sa.select(RUNS.c.agent).where(RUNS.c.id == run_id)).scalar_one()
        tx.outbox.wakeups.append(TurnWakeUp(run_id, agent, urgent=True))
        tx.outbox.changed.append(run_id)
    return answered is not None


def answer_to(tx: Tx, run_id: str, wait_id: str) -> tuple[WaitEnd, datetime] | None:
    """An answer that the run has yet to take, and when it was given."""
    query = sa.select(*WAITS.c["answer", "due_at"]).where(WAITS.c.answer.is_not(None))
    row = tx.execute(query.where(WAITS.c.run_id == run_id, WAITS.c.id == wait_id)).first()
    return (_decode(row.answer), row.due_at) if row else None


def answer_for_child(tx: Tx, run_id: str, child_id: str) -> None:
    """Answer whichever of the run's waits is for this child."""
    rows = tx.execute(sa.select(WAITS.c.id, WAITS.c.data).where(WAITS.c.run_id == run_id)).all()
    for wait_id, data in rows:
        if codec.decode(dict, data).get("child_id") == child_id:
            answer(tx, run_id, WaitEnd(wait_id, "answered"))


def any_due(tx: Tx, run_id: str) -> bool:
    query = sa.select(WAITS.c.id).where(WAITS.c.run_id == run_id, DUE).limit(1)
    return tx.execute(query).first() is not None


def take_due(tx: Tx, run_id: str) -> list[WaitEnd]:
    """Deleting waits for an answer that is being committed, so none is taken for an expiry."""
    delete = WAITS.delete().where(WAITS.c.run_id == run_id, DUE)
    rows = tx.execute(delete.returning(WAITS.c.due_at, WAITS.c.id, WAITS.c.answer)).all()
    return [
        WaitEnd(wait_id, "elapsed") if text is None else _decode(text)
        for _, wait_id, text in sorted(rows, key=lambda it: (it[0], len(it[1]), it[1]))
    ]


def take(tx: Tx, run_id: str, wait_id: str) -> WaitEnd:
    """End the wait now, due or not, with its answer if it has one."""
    delete = WAITS.delete().where(WAITS.c.run_id == run_id, WAITS.c.id == wait_id)
    text = tx.execute(delete.returning(WAITS.c.answer)).scalar()
    return _decode(text) if text else WaitEnd(wait_id, "elapsed", reason="Withdrawn.")


def take_answered(tx: Tx, run_id: str, wait_ids: Collection[str]) -> list[WaitEnd]:
    """Those of these waits that have an answer."""
    if not wait_ids:
        return []
    chosen = (WAITS.c.run_id == run_id, WAITS.c.id.in_(wait_ids), WAITS.c.answer.is_not(None))
    rows = tx.execute(WAITS.delete().where(*chosen).returning(WAITS.c.id, WAITS.c.answer)).all()
    return [_decode(text) for _, text in sorted(rows)]


def drop_all(tx: Tx, run_id: str) -> None:
    tx.execute(WAITS.delete().where(WAITS.c.run_id == run_id))


def _encode(end: WaitEnd) -> str:
    is_edit = end.outcome == "approved" and end.value
    return codec.encode({**asdict(end), "outcome": _EDITED} if is_edit else end)


def _decode(text: str) -> WaitEnd:
    stored = codec.decode(dict[str, Any], text)
    if stored["outcome"] == _EDITED:
        text = codec.encode({**stored, "outcome": "approved"})
    return codec.decode(WaitEnd, text)
