"""Admissions, and when their attempts can no longer land."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from onceward.core.api.views import AdmissionRecord
from onceward.core.engine.draft import Admission
from onceward.core.engine.runs import RunRecord
from onceward.models.db.columns import now
from onceward.models.db.tx import Row, Tx
from onceward.models.tables.engine import ADMISSIONS, RUNS

_INSERT = ADMISSIONS.insert().values(
    dispatch_by=now(sa.bindparam("dispatch_in")), quiet_at=now(sa.bindparam("quiet_in"))
)


@dataclass(frozen=True, slots=True)
class Quiet:
    """When the last of an effect's attempts can no longer land, and how far off that is."""

    at: datetime
    seconds: float


def insert(tx: Tx, run: RunRecord, admissions: Sequence[Admission]) -> None:
    rows = [
        {
            "run_id": run.id,
            "epoch": run.epoch,
            "worker": run.worker,
            "effect": admission.effect,
            "attempt": admission.attempt,
            "name": admission.name,
            "recovery": admission.recovery,
            "dispatch_in": admission.dispatch_in,
            "quiet_in": admission.quiet_in,
            "effect_key": admission.effect_key,
        }
        for admission in admissions
    ]
    if rows:
        tx.execute(_INSERT, rows)


def find_by_key(tx: Tx, owner: str, effect_key: str) -> Row | None:
    """The latest admission under this key. Runs that go on from one another may share it."""
    owner_of = sa.select(RUNS.c.owner).where(RUNS.c.id == ADMISSIONS.c.run_id).scalar_subquery()
    query = sa.select(ADMISSIONS).where(ADMISSIONS.c.effect_key == effect_key, owner_of == owner)
    return tx.execute(query.order_by(ADMISSIONS.c.dispatch_by.desc()).limit(1)).first()


def runs_with_key(tx: Tx, effect_key: str) -> list[str]:
    query = sa.select(ADMISSIONS.c.run_id).where(ADMISSIONS.c.effect_key == effect_key)
    return list(tx.execute(query.distinct()).scalars())


def quiet(tx: Tx, run_id: str, effect: str) -> Quiet:
    at, current = tx.execute(
        sa.select(sa.func.max(ADMISSIONS.c.quiet_at), now()).where(
            ADMISSIONS.c.run_id == run_id, ADMISSIONS.c.effect == effect
        )
    ).one()
    return Quiet(at, (at - current).total_seconds())


def postpone_quiet(tx: Tx, effects: Collection[tuple[str, str]], seconds: float) -> None:
    """Tell the fleet that an attempt at each of these effects, with its run's id, still lives."""
    if effects:
        c = ADMISSIONS.c
        # Lists of plain values, since PostgreSQL runs out of stack on a long list of rows.
        named = (sa.cast(c.run_id, sa.Text) + c.effect).in_([run + it for run, it in effects])
        tx.execute(
            ADMISSIONS.update()
            .where(c.run_id.in_({run for run, _ in effects}), named, c.quiet_at < now(seconds))
            .values(quiet_at=now(seconds))
        )


def of_run(tx: Tx, run_id: str) -> list[AdmissionRecord]:
    query = sa.select(*(c for c in ADMISSIONS.c if c.name not in ("run_id", "effect_key")))
    query = query.where(ADMISSIONS.c.run_id == run_id).order_by(ADMISSIONS.c.dispatch_by)
    return [AdmissionRecord(**row._mapping) for row in tx.execute(query)]
