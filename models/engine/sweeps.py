"""Finding work that no message is known to be on its way to.

Each sweep stamps what it finds, so that other workers' sweeps leave it alone for a while.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from onceward.core.engine.wakeups import ChoreWakeUp, TurnWakeUp
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.engine import fairness, lines, waits
from onceward.models.engine.sessions import REPUBLISH_SECONDS
from onceward.models.tables.engine import CHORES, RUNS, WAITS

_DUE = RUNS.c.wake_at <= now()
_NOT_STAMPED = RUNS.c.wake_at.is_(None) | _DUE
_EXPIRED = (RUNS.c.lease_until <= now()) & _NOT_STAMPED
_OPEN = RUNS.c.ended_at.is_(None)  # Implied by the status, but it is what the index is on.
_PAUSED = RUNS.c.status.in_(["waiting", "reconciling"]) & RUNS.c.lease_until.is_(None) & _OPEN
# A held run's own `wake_at` is its next look-up, which a due wait need not bring forward.
_WAIT_DUE = RUNS.c.id.in_(sa.select(WAITS.c.run_id).where(waits.DUE)) & _PAUSED & _NOT_STAMPED
# An older worker leaves the stop of a run that it cannot read, and may be handed it every time.
_STOP = (CHORES.c.chore == "stop") & (CHORES.c.ref == "")
_OLD_STOPS = sa.select(CHORES.c.run_id).where(
    _STOP, CHORES.c.wake_at <= now(REPUBLISH_SECONDS), CHORES.c.created_at <= now(-5.0)
)
_STOP_LEFT = RUNS.c.id.in_(_OLD_STOPS) & _PAUSED & RUNS.c.wake_at.is_(None)
_RESUMING = _DUE & _PAUSED
_QUEUED = _DUE & (RUNS.c.status == "queued")


@dataclass(frozen=True, slots=True)
class Due:
    """The agents with runs to resume, those with runs to start, and what else there is to do."""

    resuming: set[str]
    queued: set[str]
    chores: bool
    parked: bool
    timed: frozenset[str] = frozenset()
    """The names of those further queries that found a row."""
    late: frozenset[str] = frozenset()
    """The agents with runs that have woken, and are in no line yet."""


class Survey:
    """One read that says whether there is anything to sweep. An idle sweeper writes nothing."""

    def __init__(
        self, agents: Sequence[str], timed: Mapping[str, sa.Select[*tuple[Any, ...]]] = {}
    ) -> None:
        # The query names no agent, so it is as small for thousands of them as for one.
        self._mine = frozenset(agents)
        parts = [
            sa.select(sa.literal(what), RUNS.c.agent).where(condition).distinct()
            for what, condition in (
                ("resuming", _EXPIRED),
                ("resuming", _WAIT_DUE),
                ("resuming", _STOP_LEFT),
                ("late", lines.LATE),
            )
        ]
        waking = _agents_with_wake_times()
        for what, condition in (("resuming", _RESUMING), ("queued", _QUEUED)):
            first = _ids_where((RUNS.c.agent == waking.c.agent) & condition, 1)
            found = first.order_by(RUNS.c.status, RUNS.c.wake_at).scalar_subquery().is_not(None)
            parts.append(sa.select(sa.literal(what), waking.c.agent).where(found))
        owed = sa.exists().where(CHORES.c.wake_at <= now())
        parts.append(sa.select(sa.literal("chores"), sa.literal("")).where(owed))
        parked = sa.select(RUNS.c.id).where(fairness.PARKED).exists()
        parts.append(sa.select(sa.literal("parked"), sa.literal("")).where(parked))
        for name, query in timed.items():
            parts.append(sa.select(sa.literal("timed"), sa.literal(name)).where(query.exists()))
        self._query = sa.union_all(*parts)

    def __call__(self, tx: Tx) -> Due:
        rows = tx.execute(self._query).all()
        return Due(
            {agent for what, agent in rows if what == "resuming"} & self._mine,
            {agent for what, agent in rows if what == "queued"} & self._mine,
            any(what == "chores" for what, _ in rows),
            any(what == "parked" for what, _ in rows),
            frozenset(name for what, name in rows if what == "timed"),
            frozenset(agent for what, agent in rows if what == "late") & self._mine,
        )


def sweep_resuming(tx: Tx, agent: str, limit: int, *, takeovers: bool) -> None:
    """Due waits, lost wake-ups of waiting runs, expired leases, and stops that nobody does."""
    woken = _RESUMING & (RUNS.c.status == "waiting")
    for condition in (_WAIT_DUE, woken, _EXPIRED) if takeovers else (_WAIT_DUE, woken):
        _stamp(tx, agent, _ids_where((RUNS.c.agent == agent) & condition, limit), urgent=True)
    stopped = _ids_where((RUNS.c.agent == agent) & _STOP_LEFT, limit)
    if ids := _stamp(tx, agent, stopped, urgent=True):
        tx.execute(CHORES.delete().where(_STOP, CHORES.c.run_id.in_(ids)))


def sweep_holds(tx: Tx, agent: str, limit: int) -> int:
    """Holds that are due another look, the longest due first. Says how many."""
    due = (RUNS.c.agent == agent) & _RESUMING & (RUNS.c.status == "reconciling")
    return len(_stamp(tx, agent, _ids_where(due, limit).order_by(RUNS.c.wake_at), urgent=True))


def make_due(tx: Tx, run_id: str) -> None:
    """Unless a worker is looking at the held run just now."""
    tx.execute(RUNS.update().where(RUNS.c.id == run_id, _PAUSED).values(wake_at=now(-0.01)))


def sweep_queued(tx: Tx, agent: str, limit: int, *, urgent: bool = False) -> None:
    chosen = _ids_where((RUNS.c.agent == agent) & _QUEUED, limit).order_by(RUNS.c.wake_at)
    _stamp(tx, agent, chosen, urgent=urgent)


def sweep_chores(tx: Tx, limit: int, *, stops: bool | None = None) -> None:
    """`stops` chooses only the stops, or only the others."""
    key = (CHORES.c.chore, CHORES.c.run_id, CHORES.c.ref)
    chosen = sa.select(*key).where(CHORES.c.wake_at <= now()).order_by(CHORES.c.wake_at)
    if stops is not None:
        chosen = chosen.where(CHORES.c.chore == "stop" if stops else CHORES.c.chore != "stop")
    rows = tx.execute(
        CHORES.update()
        .where(sa.tuple_(*key).in_(chosen.limit(limit).with_for_update(skip_locked=True)))
        .values(wake_at=now(REPUBLISH_SECONDS))
        .returning(*key)
    )
    tx.outbox.wakeups += [ChoreWakeUp(*row) for row in rows]


def _agents_with_wake_times() -> sa.CTE:
    """One step along the index for each, however many runs it has. The last row is NULL."""
    first = sa.select(RUNS.c.agent).where(RUNS.c.wake_at.is_not(None))
    first = first.order_by(RUNS.c.agent).limit(1)
    found = sa.select(first.scalar_subquery().label("agent")).cte("waking", recursive=True)
    following = first.where(RUNS.c.agent > found.c.agent).scalar_subquery()
    return found.union_all(sa.select(following).where(found.c.agent.is_not(None)))


def _ids_where(condition: sa.ColumnElement[bool], limit: int) -> sa.Select[str]:
    return sa.select(RUNS.c.id).where(condition).limit(limit)


def _stamp(tx: Tx, agent: str, chosen: sa.Select[str], *, urgent: bool) -> list[str]:
    ids = list(tx.execute(chosen.with_for_update(skip_locked=True, of=RUNS)).scalars())
    if ids:
        tx.execute(RUNS.update().where(RUNS.c.id.in_(ids)).values(wake_at=now(REPUBLISH_SECONDS)))
        tx.outbox.wakeups += [TurnWakeUp(run_id, agent, urgent) for run_id in ids]
    return ids
