"""What workers tell each other: that they live, and which leases they hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.engine.wakeups import TurnWakeUp
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.engine.sessions import REPUBLISH_SECONDS
from onceward.models.tables.engine import RUNS, WORKERS

WorkerState = Literal["serving", "draining", "not_consuming"]
FORGET_WORKERS_AFTER_SECONDS = 3600
WATCHED_BY_EACH = 16
_DEAD = "dead"
"""In place of a `broker_id`. It lasts only until the worker, if it lives, next announces itself."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Presence:
    name: str
    agents: list[str]
    slots: int
    busy: int
    state: WorkerState
    stuck: dict[str, int] = field(default_factory=dict)
    """For each tool or hook, how many of its calls are stuck."""
    broker_id: str | None = None
    """Set while the worker holds a subscription, on the Redis that this stands for."""
    tools: str | None = None
    """An encoded `Offers`. It is written once, and only `offers` reads it."""


@dataclass(frozen=True, slots=True)
class Offer:
    tools: tuple[str, ...] = ()
    has_more: bool = True
    """Whether a server or a function may give others, or the worker's release does not say."""


Offers = dict[str, Offer]
"""By agent."""


@dataclass(frozen=True, slots=True)
class WorkerRecord:
    presence: Presence
    started_at: datetime
    alive: bool


def renew(tx: Tx, claims: Mapping[str, str], seconds: float) -> list[str]:
    """Renew the leases held under these tokens, by run id, even expired ones that nobody took.

    Returns the runs that are stopped or superseded. A row that is locked is skipped, and that
    says nothing about who holds it.
    """
    if not claims:
        return []
    held = RUNS.c.id.in_(claims) & RUNS.c.claim.in_(claims.values())
    free = sa.select(RUNS.c.id).where(held, RUNS.c.lease_until.is_not(None))
    tx.execute(
        RUNS.update()
        .where(RUNS.c.id.in_(free.with_for_update(skip_locked=True)))
        .values(lease_until=now(seconds))
    )
    changed = RUNS.c.stop_requested_at.is_not(None) | RUNS.c.claim.not_in(claims.values())
    return list(tx.execute(sa.select(RUNS.c.id).where(RUNS.c.id.in_(claims), changed)).scalars())


def give_up_lease(tx: Tx, run_id: str, token: str) -> None:
    """Let the lease expire now, so that the run is taken over without the usual delay."""
    agent = tx.execute(
        RUNS.update()
        .where(RUNS.c.id == run_id, RUNS.c.claim == token, RUNS.c.lease_until.is_not(None))
        .values(lease_until=now(-0.01))
        .returning(RUNS.c.agent)
    ).scalar()
    if agent is not None:
        tx.outbox.wakeups.append(TurnWakeUp(run_id, agent, urgent=True))


def server_uptime(tx: Tx) -> float:
    """Seconds since PostgreSQL started. SQLite has no server that could have been away."""
    if not tx.postgresql:
        return float("inf")
    started, current = tx.execute(sa.select(sa.func.pg_postmaster_start_time(), now())).one()
    return float((current - started).total_seconds())


def announce(tx: Tx, presence: Presence, seconds: float) -> None:
    state = {
        "busy": presence.busy,
        "state": presence.state,
        "stuck": codec.encode(presence.stuck),
        "broker_id": presence.broker_id,
        "alive_until": now(seconds),
    }
    insert = tx.insert(WORKERS).values(
        name=presence.name,
        agents=codec.encode(presence.agents),
        tools=presence.tools,
        slots=presence.slots,
        started_at=now(),
        **state,
    )
    tx.execute(insert.on_conflict_do_update(index_elements=["name"], set_=state))


_WATCHED = (
    sa.select(WORKERS.c.name)
    .where(WORKERS.c.broker_id == sa.bindparam("broker_id"), WORKERS.c.alive_until > now())
    .where(WORKERS.c.name != sa.bindparam("name"))
    .order_by(WORKERS.c.name < sa.bindparam("name"), WORKERS.c.name)
    .limit(WATCHED_BY_EACH)
)


def watched_by(tx: Tx, name: str, broker_id: str) -> list[str]:
    """The subscribed workers that follow this one, in a ring by name."""
    return list(tx.execute(_WATCHED, {"name": name, "broker_id": broker_id}).scalars())


def declare_dead(tx: Tx, name: str, broker_id: str) -> int | None:
    """End the worker's leases and say how many, unless it no longer claims a subscription."""
    subscribed = (WORKERS.c.name == name) & (WORKERS.c.broker_id == broker_id)
    dead = WORKERS.update().where(subscribed).values(broker_id=_DEAD, alive_until=now(-0.01))
    if not tx.execute(dead).rowcount:
        return None
    held = sa.select(RUNS.c.id).where(RUNS.c.lease_until.is_not(None), RUNS.c.worker == name)
    rows = tx.execute(
        RUNS.update()
        .where(RUNS.c.id.in_(held.with_for_update(skip_locked=True)))
        .values(lease_until=now(-0.01), wake_at=now(REPUBLISH_SECONDS))
        .returning(RUNS.c.id, RUNS.c.agent)
    ).all()
    tx.outbox.wakeups += [TurnWakeUp(run_id, agent, urgent=True) for run_id, agent in rows]
    return len(rows)


def lapsed(tx: Tx, broker_id: str) -> list[str]:
    """The workers that were subscribed when last heard of, more than a lease ago."""
    query = sa.select(WORKERS.c.name).where(WORKERS.c.broker_id == broker_id)
    return list(tx.execute(query.where(WORKERS.c.alive_until <= now())).scalars())


def broker_id_of(tx: Tx, name: str | None) -> str | None:
    return tx.execute(sa.select(WORKERS.c.broker_id).where(WORKERS.c.name == name)).scalar()


def was_seen_to_die(tx: Tx, name: str | None) -> bool:
    return broker_id_of(tx, name) == _DEAD


def retire(tx: Tx, name: str) -> None:
    """Remove this worker, and any that died long ago."""
    long_dead = WORKERS.c.alive_until < now(-FORGET_WORKERS_AFTER_SECONDS)
    tx.execute(WORKERS.delete().where((WORKERS.c.name == name) | long_dead))


def list_workers(tx: Tx) -> list[WorkerRecord]:
    alive = (WORKERS.c.alive_until > now()).label("alive")
    columns = (column for column in WORKERS.c if column.name != "tools")
    return [
        WorkerRecord(
            Presence(
                name=row.name,
                agents=codec.decode(list[str], row.agents),
                slots=row.slots,
                busy=row.busy,
                state=row.state,
                stuck=codec.decode(dict[str, int], row.stuck or "{}"),
            ),
            row.started_at,
            bool(row.alive),
        )
        for row in tx.execute(sa.select(*columns, alive).order_by(WORKERS.c.name))
    ]


def served_agents(tx: Tx) -> Sequence[str]:
    return sorted({name for w in list_workers(tx) if w.alive for name in w.presence.agents})


def offers(tx: Tx) -> Offers | None:
    """Those of all live workers together. None if there is no worker to ask."""
    live = sa.select(*WORKERS.c["agents", "tools"]).where(WORKERS.c.alive_until > now())
    rows = tx.execute(live.distinct()).all()
    found: Offers = {}
    for agents, tools in rows:
        unsaid = {it: Offer() for it in codec.decode(list[str], agents) if not it.startswith("@")}
        for name, offer in (codec.decode(Offers, tools) if tools else unsaid).items():
            known = found.get(name, offer)
            names = tuple(sorted({*known.tools, *offer.tools}))
            found[name] = Offer(names, known.has_more or offer.has_more)
    return dict(sorted(found.items())) if rows else None
