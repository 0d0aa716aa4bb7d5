"""The cheapest way to tell whether runs have changed."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from onceward.core.runs import Status
from onceward.models.tables import RUNS
from onceward.models.tx import Tx

_SELECT = sa.select(RUNS.c.id, RUNS.c.owner, RUNS.c.status, RUNS.c.seq, RUNS.c.version)
_ONE = _SELECT.where(RUNS.c.id == sa.bindparam("id"))
_MANY = _SELECT.where(RUNS.c.id.in_(sa.bindparam("ids", expanding=True)))
_BATCH = 1000


@dataclass(frozen=True, slots=True)
class Mark:
    owner: str
    status: Status
    seq: int
    version: int

    @property
    def at_rest(self) -> bool:
        """Whether the run is paused or has ended."""
        return self.status not in ("queued", "running")


def find(tx: Tx, run_id: str) -> Mark | None:
    row = tx.execute(_ONE, {"id": run_id}).first()
    return Mark(*row[1:]) if row else None


def of_runs(tx: Tx, run_ids: Sequence[str]) -> dict[str, Mark]:
    return {
        row.id: Mark(*row[1:])
        for start in range(0, len(run_ids), _BATCH)
        for row in tx.execute(_MANY, {"ids": run_ids[start : start + _BATCH]})
    }
