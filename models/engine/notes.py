"""Notes on runs. They stand apart from the journal, which a browser user can read."""

from collections.abc import Iterable
from datetime import datetime

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.engine.notes import Note
from onceward.models.db.columns import ID, INSTANT, Table, column, now, partial_index, table_of
from onceward.models.db.tx import Tx
from onceward.models.tables.engine import RUNS

_LATE = "kind = 'late_result'"


class NoteRow(Table, table=True):
    """The database deletes these with their run, since the first release would leave them."""

    __tablename__ = "onceward_notes"
    __table_args__ = (
        sa.ForeignKeyConstraint(["run_id"], [RUNS.c.id], ondelete="CASCADE"),
        partial_index("onceward_notes_late", "at", where=_LATE),
    )

    run_id: str = column(ID, primary_key=True)
    kind: str = column(primary_key=True)
    subject: str = column(primary_key=True)
    effect: str = column(primary_key=True)
    attempt: int = column(sa.Integer, primary_key=True)
    text: str = column()
    """JSON, so that it can hold NUL."""
    at: datetime = column(INSTANT)


NOTES = table_of(NoteRow)


def add(tx: Tx, run_id: str, notes: Iterable[Note]) -> None:
    """The caller has locked the run. Of two notes on one thing, the first stands."""
    for note in notes:
        insert = tx.insert(NOTES).values(
            run_id=run_id,
            kind=note.kind,
            subject=note.subject,
            effect=note.effect,
            attempt=note.attempt,
            text=codec.encode(note.text),
            at=now(),
        )
        tx.execute(insert.on_conflict_do_nothing())


def of_run(tx: Tx, run_id: str) -> list[Note]:
    query = sa.select(NOTES).where(NOTES.c.run_id == run_id).order_by(NOTES.c.at)
    return [
        Note(
            kind=row.kind,
            subject=row.subject,
            effect=row.effect,
            attempt=row.attempt,
            text=codec.decode(str, row.text),
            at=row.at,
        )
        for row in tx.execute(query)
    ]


def runs_with_late_results(tx: Tx, seconds: float, limit: int) -> list[str]:
    """Of the last so many seconds, the newest first."""
    query = sa.select(NOTES.c.run_id).where(sa.text(_LATE), NOTES.c.at > now(-seconds))
    return list(dict.fromkeys(tx.execute(query.order_by(NOTES.c.at.desc()).limit(limit)).scalars()))
