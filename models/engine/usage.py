"""What runs have used, as their rows hold it."""

from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from onceward.core.api.views import Usage
from onceward.core.engine.progress import Progress
from onceward.models.db.tx import Row, Tx
from onceward.models.tables.engine import RUNS

_COUNTS = ("requests", "lost_requests", "tool_calls", "input_tokens", "output_tokens")
_DETAILS = ("cached_tokens", "reasoning_tokens", "cost_nanos")
COLUMNS = (*_COUNTS, *_DETAILS, "usage_checksum")
_NANOS = 10**9

# The first release writes the counts and knows nothing of the details, which then fall behind.
_CURRENT = RUNS.c.usage_checksum == (
    RUNS.c.requests
    + sa.func.coalesce(RUNS.c.input_tokens, 0)
    + sa.func.coalesce(RUNS.c.output_tokens, 0)
)
_ANSWERED = RUNS.c.requests > RUNS.c.lost_requests
_TOTALS = sa.select(
    *(sa.func.sum(RUNS.c[name]).label(name) for name in _COUNTS),
    *(
        sa.case(
            (
                sa.func.count(sa.case((_ANSWERED, 1)))
                == sa.func.count(sa.case((_ANSWERED & _CURRENT, RUNS.c[name]))),
                sa.func.sum(RUNS.c[name]),
            )
        ).label(name)
        for name in _DETAILS
    ),
)


def columns(progress: Progress) -> dict[str, int | None]:
    """Before its first reply a run has zeros, so that it does not make a sum unknown."""
    tokens = (progress.input_tokens or 0) + (progress.output_tokens or 0)
    return {
        "requests": progress.requests,
        "lost_requests": progress.lost_requests,
        "tool_calls": progress.tool_calls,
        "input_tokens": progress.input_tokens,
        "output_tokens": progress.output_tokens,
        "cached_tokens": progress.cached_tokens,
        "reasoning_tokens": progress.reasoning_tokens,
        "cost_nanos": None if progress.cost is None else round(progress.cost * _NANOS),
        "usage_checksum": progress.requests + tokens,
    }


def of_run(row: Row, descendants: Usage | None) -> Usage:
    current = row.usage_checksum == row.requests + (row.input_tokens or 0) + (
        row.output_tokens or 0
    )
    return _usage(row, descendants, details=current)


def total(tx: Tx, which: sa.ColumnElement[bool]) -> Usage:
    """A detail is None if it is not known of every run that had a reply."""
    return _usage(tx.execute(_TOTALS.where(which)).one(), None, details=True)


def _usage(row: Row, descendants: Usage | None, *, details: bool) -> Usage:
    reported = row.input_tokens is not None or row.cost_nanos
    names = _COUNTS + _DETAILS if details and reported else _COUNTS
    found: dict[str, Any] = {n: int(v) for n in names if (v := getattr(row, n)) is not None}
    nanos = found.pop("cost_nanos", None)
    cost = None if nanos is None else Decimal(nanos) / _NANOS
    return Usage(descendants=descendants, cost=cost, **found)
