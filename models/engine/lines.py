"""The runs that wait for a slot. An agent has a line for each priority, where owners take turns.

No query here reads more than a few rows for each owner that it serves, however long a line is.
"""

from collections.abc import Collection, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

import sqlalchemy as sa

from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.engine import waits
from onceward.models.engine.sessions import REPUBLISH_SECONDS
from onceward.models.tables.engine import IN_LINE, RUNS, WAITS

_FEW_OWNERS = 4
_LATE_SECONDS = 0.25


class Line(NamedTuple):
    agent: str
    rank: int


class Dealt(NamedTuple):
    run_id: str
    owner: str


_IN_LINE = sa.text(IN_LINE)
"""Spelled as in the partial index, or SQLite would not use that."""
_FREE = RUNS.c.dealt_until.is_(None) | (RUNS.c.dealt_until <= now())
_OF_LINE = (
    _IN_LINE,
    RUNS.c.agent == sa.bindparam("of_agent"),
    RUNS.c.priority == sa.bindparam("rank"),
)
_ORDER = (RUNS.c.agent, RUNS.c.priority, RUNS.c.owner, RUNS.c.created_at)


def _survey() -> sa.CompoundSelect[str, int, str, str]:
    first = sa.select(RUNS.c.agent).where(_IN_LINE).order_by(*_ORDER).limit(1)
    agents = sa.select(first.scalar_subquery().label("name")).cte("agents", recursive=True)
    following = first.where(RUNS.c.agent > agents.c.name).scalar_subquery()
    agents = agents.union_all(sa.select(following).where(agents.c.name.is_not(None)))
    parts = []
    for rank in (-1, 0, 1):
        owners = sa.select(RUNS.c.owner).where(
            _IN_LINE,
            RUNS.c.agent == agents.c.name,
            RUNS.c.priority == rank,
            RUNS.c.id != sa.bindparam("but"),
        )
        orders = (_ORDER, [it.desc() for it in _ORDER])
        ends = (owners.order_by(*order).limit(1).scalar_subquery() for order in orders)
        parts.append(sa.select(agents.c.name, sa.literal(rank), *ends))
    return sa.union_all(*parts)


def _next_owners() -> sa.Select[str, str]:
    first = sa.select(RUNS.c.owner).where(*_OF_LINE).order_by(*_ORDER).limit(1)
    start = first.where(RUNS.c.owner > sa.bindparam("after")).scalar_subquery()
    one = sa.literal_column("1", sa.Integer)
    owners = sa.select(start.label("name"), one.label("n")).cte("owners", recursive=True)
    following = first.where(RUNS.c.owner > owners.c.name).scalar_subquery()
    more = (owners.c.name.is_not(None), owners.c.n < sa.bindparam("most"))
    owners = owners.union_all(sa.select(following, owners.c.n + one).where(*more))
    oldest = _OLDEST.where(RUNS.c.owner == owners.c.name).limit(1).scalar_subquery()
    return sa.select(oldest, owners.c.name).where(owners.c.name.is_not(None)).order_by(owners.c.n)


_OLDEST = sa.select(RUNS.c.id).where(*_OF_LINE, _FREE).order_by(*_ORDER)
_OLDEST_OF = _OLDEST.where(RUNS.c.owner == sa.bindparam("of_owner")).limit(sa.bindparam("most"))
_SURVEY, _NEXT_OWNERS = _survey(), _next_owners()
_UNLOCKED = sa.select(RUNS.c.id).where(RUNS.c.id.in_(sa.bindparam("ids", expanding=True)), _FREE)
_RESERVE = (
    RUNS.update()
    .where(RUNS.c.id.in_(_UNLOCKED.with_for_update(skip_locked=True, key_share=True)))
    .values(dealt_until=now(REPUBLISH_SECONDS))
    .returning(RUNS.c.id)
)
_PAUSED = (RUNS.c.status == "waiting") & RUNS.c.lease_until.is_(None)
_ANSWERED = _PAUSED & sa.exists().where(WAITS.c.run_id == RUNS.c.id, waits.DUE)
_LONG_DUE = sa.select(WAITS.c.run_id).where(WAITS.c.due_at <= now(-_LATE_SECONDS))
LATE = RUNS.c.id.in_(_LONG_DUE) & _PAUSED & RUNS.c.ended_at.is_(None) & RUNS.c.wake_at.is_(None)
_JOIN = (
    RUNS.update()
    .where(RUNS.c.id == sa.bindparam("run"), sa.or_(_ANSWERED, sa.text(f"({IN_LINE})")))
    .values(wake_at=sa.func.coalesce(RUNS.c.wake_at, now(REPUBLISH_SECONDS)), dealt_until=None)
    .returning(RUNS.c.agent, RUNS.c.priority)
)


def survey(tx: Tx, agents: Collection[str], but: str) -> dict[Line, set[str]]:
    """The lines that hold another run than `but`, each with its first and last owner by name."""
    rows = tx.execute(_SURVEY, {"but": but})
    return {
        Line(agent, rank): {*ends} for agent, rank, *ends in rows if ends[0] and agent in agents
    }


def deal(tx: Tx, line: Line, after: str, most: int) -> tuple[list[Dealt], str]:
    """Reserve the oldest runs of the owners whose names follow `after`, taken in turns.

    Also gives the name to go on from. A reservation keeps nobody from claiming a run.
    """
    of_line = {"of_agent": line.agent, "rank": line.rank}
    wanted = max(most, _FEW_OWNERS + 1)
    rows = list(tx.execute(_NEXT_OWNERS, {**of_line, "after": after, "most": wanted}))
    if after and len(rows) < wanted:
        rows += tx.execute(_NEXT_OWNERS, {**of_line, "after": "", "most": wanted - len(rows)})
    chosen = list({owner: Dealt(run_id, owner) for run_id, owner in rows if run_id}.values())
    if 0 < len(chosen) < min(most, _FEW_OWNERS + 1):
        each = {**of_line, "most": -(-most // len(chosen))}
        piles = [
            [Dealt(it, owner) for (it,) in tx.execute(_OLDEST_OF, {**each, "of_owner": owner})]
            for _, owner in chosen
        ]
        chosen = [it for it in chain(*zip_longest(*piles)) if it]
    if not (chosen := chosen[:most]):
        return [], rows[-1][1] if rows else ""
    reserved = set(tx.execute(_RESERVE, {"ids": [it.run_id for it in chosen]}).scalars())
    return [it for it in chosen if it.run_id in reserved], chosen[-1].owner


def join(tx: Tx, run_id: str) -> Line | None:
    """Put a run whose wait has ended in its line. None if it wants a worker for another reason."""
    row = tx.execute(_JOIN, {"run": run_id}).first()
    return Line(*row) if row else None


def join_late(tx: Tx, agents: Sequence[str], limit: int) -> int:
    """The same for those whose wake-ups are slow to arrive, or have yet to be sent."""
    chosen = sa.select(RUNS.c.id).where(LATE, RUNS.c.agent.in_(agents))
    ids = list(tx.execute(chosen.limit(limit).with_for_update(skip_locked=True, of=RUNS)).scalars())
    if ids:
        tx.execute(RUNS.update().where(RUNS.c.id.in_(ids)).values(wake_at=now(), dealt_until=None))
    return len(ids)
