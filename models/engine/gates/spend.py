"""Recording spend, and comparing it with budgets. It belongs to no run, so it outlasts them."""

from collections.abc import Iterable
from datetime import datetime
from uuid import uuid4

import sqlalchemy as sa

from onceward.core.engine.gates import NANOS, Check, Used
from onceward.core.engine.periods import period_at
from onceward.core.errors import Failure
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.tables.gates import SPEND

_OF_GATE = SPEND.c.gate_id == sa.bindparam("gate")
_AMOUNTS = ("requests", "unpriced_requests", "tokens", "cost_nanos")
_ADD = (
    SPEND.update()
    .where(_OF_GATE, SPEND.c.ends_at > sa.bindparam("at", type_=SPEND.c.ends_at.type))
    .values({name: SPEND.c[name] + sa.bindparam(f"more_{name}") for name in _AMOUNTS})
)
_CURRENT = sa.select(SPEND.c.tokens, SPEND.c.cost_nanos, SPEND.c.ends_at).where(
    _OF_GATE, SPEND.c.ends_at > now()
)


def add(tx: Tx, budget: Check, used: Used, at: datetime) -> None:
    """The budget's gate is locked, so a period gets one row."""
    assert budget.per is not None
    amounts = {
        "requests": 1,
        "unpriced_requests": int(used.cost is None),
        "tokens": (used.input_tokens or 0) + (used.output_tokens or 0),
        "cost_nanos": round((used.cost or 0) * NANOS),
    }
    limit = {"unit": budget.unit, "capacity": budget.limit}
    more = {f"more_{name}": amount for name, amount in amounts.items()}
    if not tx.execute(_ADD, {"gate": budget.id, "at": at, **limit, **more}).rowcount:
        starts_at, ends_at = period_at(at, budget.per)
        row = {"id": str(uuid4()), "gate_id": budget.id, "budget": budget.name, "key": budget.key}
        period = {"starts_at": starts_at, "ends_at": ends_at}
        tx.execute(SPEND.insert(), {**row, **period, **limit, **amounts})


def exhausted(tx: Tx, checks: Iterable[Check], at: datetime) -> Failure | None:
    """The first of these budgets that is used up, if any."""
    for budget in checks:
        if budget.kind == "budget" and budget.limit is not None and budget.per:
            row = tx.execute(_CURRENT, {"gate": budget.id}).first()
            spent = 0 if row is None else row.cost_nanos if budget.unit == "usd" else row.tokens
            if spent >= budget.limit:
                ends_at = row.ends_at if row else period_at(at, budget.per)[1]
                return budget.exhausted(spent, ends_at.isoformat(timespec="seconds"))
    return None
