"""Reading a session's earlier turns, for a prompt."""

from collections import Counter
from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.engine import events as ev
from onceward.core.engine.runs import RunRecord
from onceward.core.turns.windows import PastTurn, file_weight
from onceward.models.db.tx import Row, Tx
from onceward.models.tables.engine import ARTIFACTS, EVENTS, RUNS

_MOST_WINDOWS = 64
_IN_SESSION = RUNS.c.session_id == sa.bindparam("session_id")
_IN_RANGE = (RUNS.c.position >= sa.bindparam("first")) & (RUNS.c.position < sa.bindparam("before"))
_TURNS = (
    sa.select(
        *RUNS.c["id", "position", "status", "kind", "agent", "message_bytes", "spilled_bytes"]
    )
    .add_columns(sa.type_coerce(RUNS.c.created_at, sa.types.NullType()))
    .where(_IN_SESSION, _IN_RANGE, RUNS.c.message_bytes > 0)
    .order_by(RUNS.c.position.desc())
    .limit(sa.bindparam("most"))
)
_OF_TYPE = (
    sa.select(EVENTS.c.data, RUNS.c.status)
    .join(EVENTS, EVENTS.c.run_id == RUNS.c.id)
    .where(_IN_SESSION, _IN_RANGE, EVENTS.c.type == sa.bindparam("type"))
    .where(RUNS.c.agent == sa.bindparam("agent"), RUNS.c.message_bytes > 0)
    .order_by(RUNS.c.position.desc(), EVENTS.c.seq.desc())
    .limit(_MOST_WINDOWS)
)
_OLDEST = sa.select(sa.func.min(RUNS.c.position)).where(_IN_SESSION, RUNS.c.position > 0)


def turns(
    tx: Tx, run: RunRecord, first: int, before: int, most: int | None = None
) -> list[PastTurn]:
    """Of the run's session, newest first."""
    rows = tx.execute(_TURNS, {**_range(run, first, before), "most": most or before}).all()
    weights: Counter[str] = Counter()
    with_files = [id for id, _, status, *_, spilled, _ in rows if spilled and status != "failed"]
    for file in files(tx, with_files):
        weights[file.run_id] += file_weight(file.media_type, file.size)
    return [
        PastTurn(id, position, status, size + weights.get(id, 0), kind, agent, (id, created))
        for id, position, status, kind, agent, size, _, created in rows
    ]


def files(tx: Tx, run_ids: Sequence[str]) -> Sequence[Row]:
    """The attachments of these runs, and the images that their tools returned."""
    if not run_ids:
        return ()
    query = sa.select(*ARTIFACTS.c["id", "run_id", "size", "media_type"])
    shown = ARTIFACTS.c.tool.is_(None) | ARTIFACTS.c.media_type.startswith("image/")
    return tx.execute(query.where(ARTIFACTS.c.run_id.in_(run_ids), shown)).all()


def windows(tx: Tx, run: RunRecord, first: int) -> Iterable[tuple[ev.HistoryWindow, str]]:
    """Those of the same agent's earlier turns, newest first, each with its run's status."""
    rows = _of_type(tx, run, first, run.position, ev.HistoryWindow.type)
    return ((codec.decode(ev.HistoryWindow, text), status) for text, status in rows)


def summary(tx: Tx, run: RunRecord, position: int) -> str | None:
    rows = _of_type(tx, run, position, position + 1, ev.HistorySummary.type)
    return codec.decode(ev.HistorySummary, rows[0].data).text if rows else None


def oldest(tx: Tx, run: RunRecord) -> int:
    return tx.execute(_OLDEST, {"session_id": run.session_id}).scalar() or run.position


def _of_type(tx: Tx, run: RunRecord, first: int, before: int, type_: str) -> Sequence[Row]:
    values = {**_range(run, first, before), "type": type_, "agent": run.agent}
    return tx.execute(_OF_TYPE, values).all()


def _range(run: RunRecord, first: int, before: int) -> dict[str, object]:
    return {"session_id": run.session_id, "first": max(first, 0), "before": before}
