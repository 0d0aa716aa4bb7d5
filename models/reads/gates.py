"""Reading spend and the gates' queues."""

from datetime import datetime
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from onceward.core.api.gates import BudgetTotal, GateQueue, GateTotal, Spend
from onceward.core.engine.gates import NANOS
from onceward.models.db.columns import now
from onceward.models.db.tx import Row, Tx
from onceward.models.tables.engine import WAITS
from onceward.models.tables.gates import GATES, PASSES, QUEUE, SPEND

# A worker of the first release may cancel a run, and leave its row in the queue.
_WAITING = QUEUE.c.turn_until.is_(None) & sa.exists().where(
    WAITS.c.run_id == QUEUE.c.run_id, WAITS.c.id == QUEUE.c.wait_id
)
_LIVE = (PASSES.c.gate_id == GATES.c.id) & (PASSES.c.until > now())
_SPENT = sa.case((SPEND.c.unit == "usd", SPEND.c.cost_nanos), else_=SPEND.c.tokens)


def spend(
    tx: Tx, budget: str | None, key: str | None, since: datetime | None, limit: int | None
) -> list[Spend]:
    query = sa.select(SPEND).where(SPEND.c.ends_at > (now() if since is None else since))
    query = query.where(*_equal(SPEND.c.budget, budget), *_equal(SPEND.c.key, key))
    order = (SPEND.c.starts_at.desc(), SPEND.c.cost_nanos.desc(), SPEND.c.tokens.desc(), SPEND.c.id)
    return [_spend(row) for row in tx.execute(query.order_by(*order).limit(limit))]


def queues(tx: Tx, gate: str | None, key: str | None, limit: int | None) -> list[GateQueue]:
    count = sa.func.count().label("waiting")
    waiting = (
        sa.select(QUEUE.c.gate_id, QUEUE.c.key, count, sa.func.min(QUEUE.c.since).label("since"))
        .where(_WAITING, *_equal(QUEUE.c.key, key))
        .group_by(QUEUE.c.gate_id, QUEUE.c.key)
        .subquery()
    )
    used = sa.select(sa.func.sum(PASSES.c.weight)).where(_LIVE).scalar_subquery().label("used")
    most = sa.func.coalesce(GATES.c.capacity, GATES.c.ceiling).label("most")
    query = (
        sa.select(GATES.c.name, GATES.c.kind, waiting, used, most)
        .where(GATES.c.id == waiting.c.gate_id, *_equal(GATES.c.name, gate))
        .order_by(waiting.c.waiting.desc(), waiting.c.since)
    )
    return [
        GateQueue(
            gate=row.name,
            kind=row.kind,
            key=row.key,
            waiting=row.waiting,
            since=row.since,
            used=int(row.used or 0),
            limit=row.most,
        )
        for row in tx.execute(query.limit(limit))
    ]


def gate_totals(tx: Tx) -> list[GateTotal]:
    gate = (GATES.c.name, GATES.c.kind)
    in_use = sa.select(*gate, sa.func.sum(PASSES.c.weight)).select_from(GATES)
    in_use = in_use.outerjoin(PASSES, _LIVE).where(GATES.c.kind != "budget")
    queued = sa.select(*gate, sa.func.count(), sa.func.min(QUEUE.c.since), now())
    queued = queued.where(QUEUE.c.gate_id == GATES.c.id, _WAITING)
    piles = {
        (name, kind): (count, max((at - since).total_seconds(), 0))
        for name, kind, count, since, at in tx.execute(queued.group_by(*gate))
    }
    totals = []
    for name, kind, used in tx.execute(in_use.group_by(*gate).order_by(*gate)):
        waiting, age = piles.get((name, kind), (0, 0))
        totals.append(
            GateTotal(gate=name, kind=kind, used=int(used or 0), waiting=waiting, age=age)
        )
    return totals


def budget_totals(tx: Tx) -> list[BudgetTotal]:
    sums = (sa.func.sum(SPEND.c[name]) for name in ("cost_nanos", "tokens", "unpriced_requests"))
    spent_out = sa.func.count(sa.case((SPEND.c.capacity <= _SPENT, 1)))
    query = sa.select(SPEND.c.budget, *sums, spent_out).where(SPEND.c.ends_at > now())
    return [
        BudgetTotal(
            budget=budget,
            usd=_usd(nanos),
            tokens=int(tokens),
            unpriced_requests=int(unpriced),
            exhausted_keys=exhausted,
        )
        for budget, nanos, tokens, unpriced, exhausted in tx.execute(
            query.group_by(SPEND.c.budget).order_by(SPEND.c.budget)
        )
    ]


def _equal(column: sa.ColumnElement[Any], value: str | None) -> list[sa.ColumnElement[bool]]:
    return [] if value is None else [column == value]


def _usd(nanos: int | Decimal) -> Decimal:
    return Decimal(nanos) / NANOS


def _spend(row: Row) -> Spend:
    limited = row.capacity is not None
    return Spend(
        budget=row.budget,
        key=row.key,
        starts_at=row.starts_at,
        ends_at=row.ends_at,
        usd=_usd(row.cost_nanos),
        tokens=row.tokens,
        requests=row.requests,
        unpriced_requests=row.unpriced_requests,
        limit_usd=_usd(row.capacity) if limited and row.unit == "usd" else None,
        limit_tokens=row.capacity if row.unit == "tokens" else None,
    )
