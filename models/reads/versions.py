"""The cheapest way to tell whether runs have changed."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from onceward.core.engine.runs import Status
from onceward.models.db.tx import Tx
from onceward.models.tables.engine import RUNS

_SELECT = sa.select(RUNS.c.id, RUNS.c.owner, RUNS.c.status, RUNS.c.seq, RUNS.c.version)
_ONE = _SELECT.where(RUNS.c.id == sa.bindparam("id"))
_MANY = _SELECT.where(RUNS.c.id.in_(sa.bindparam("ids", expanding=True)))
_BATCH = 1000


@dataclass(frozen=True, slots=True)
class RunVersion:
    owner: str
    status: Status
    seq: int
    version: int

    @property
    def at_rest(self) -> bool:
        """Whether the run is paused or has ended."""
        return self.status not in ("queued", "running")


def find(tx: Tx, run_id: str) -> RunVersion | None:
    row = tx.execute(_ONE, {"id": run_id}).first()
    return RunVersion(*row[1:]) if row else None


def of_runs(tx: Tx, run_ids: Sequence[str]) -> dict[str, RunVersion]:
    return {
        row.id: RunVersion(*row[1:])
        for start in range(0, len(run_ids), _BATCH)
        for row in tx.execute(_MANY, {"ids": run_ids[start : start + _BATCH]})
    }


def unfinished_below(tx: Tx, run_id: str) -> list[str]:
    unfinished = sa.select(RUNS.c.id).where(RUNS.c.ended_at.is_(None))
    tree = unfinished.where(RUNS.c.parent_id == run_id).cte("tree", recursive=True)
    tree = tree.union_all(unfinished.where(RUNS.c.parent_id == tree.c.id))
    return list(tx.execute(sa.select(tree.c.id)).scalars())
