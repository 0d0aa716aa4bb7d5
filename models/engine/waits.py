"""The one table of waits. Answering a wait takes no lock on its run."""

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.engine.events import WaitEnd, WaitStart
from onceward.core.engine.wakeups import TurnWakeUp
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.tables.engine import RUNS, WAITS

DUE = WAITS.c.due_at <= now()
OPEN = WAITS.c.answer.is_(None) & (WAITS.c.due_at.is_(None) | ~DUE)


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


def open_kind(tx: Tx, run_id: str, wait_id: str) -> str | None:
    """The kind of this wait, if it can still be answered."""
    query = sa.select(WAITS.c.kind).where(WAITS.c.run_id == run_id, WAITS.c.id == wait_id, OPEN)
    return tx.execute(query).scalar()


def answer(tx: Tx, run_id: str, end: WaitEnd) -> bool:
    """Answer the wait and wake its run. False if it is already answered, elapsed or gone."""
    answered = tx.execute(
        WAITS.update()
        .where(WAITS.c.run_id == run_id, WAITS.c.id == end.id, OPEN)
        .values(answer=codec.encode(end), due_at=now())
        .returning(WAITS.c.id)
    ).first()
    if answered:
        agent = tx.execute(sa.select(RUNS.c.agent).where(RUNS.c.id == run_id)).scalar_one()
        tx.outbox.wakeups.append(TurnWakeUp(run_id, agent, urgent=True))
        tx.outbox.changed.append(run_id)
    return answered is not None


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
        WaitEnd(wait_id, "elapsed") if text is None else codec.decode(WaitEnd, text)
        for _, wait_id, text in sorted(rows, key=lambda it: (it[0], len(it[1]), it[1]))
    ]


def take(tx: Tx, run_id: str, wait_id: str) -> WaitEnd:
    """End the wait now, due or not, with its answer if it has one."""
    delete = WAITS.delete().where(WAITS.c.run_id == run_id, WAITS.c.id == wait_id)
    text = tx.execute(delete.returning(WAITS.c.answer)).scalar()
    return codec.decode(WaitEnd, text) if text else WaitEnd(wait_id, "elapsed", reason="Withdrawn.")


def drop_all(tx: Tx, run_id: str) -> None:
    tx.execute(WAITS.delete().where(WAITS.c.run_id == run_id))
