"""Storing and reading launches, packages and verdicts."""

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.delegates.launches import Delegate, Launch, Package, Verdict
from onceward.core.engine import events as ev
from onceward.models.db.tx import Row, Tx
from onceward.models.tables.delegates import LAUNCHES, PACKAGES, VERDICTS
from onceward.models.tables.engine import EVENTS, RUNS

_SELECT = (
    sa.select(RUNS.c.id, RUNS.c.status, LAUNCHES.c.data, PACKAGES.c.data, VERDICTS.c.data)
    .join(LAUNCHES, LAUNCHES.c.run_id == RUNS.c.id)
    .outerjoin(PACKAGES, PACKAGES.c.run_id == RUNS.c.id)
    .outerjoin(VERDICTS, VERDICTS.c.run_id == RUNS.c.id)
)


def add_launch(tx: Tx, launch: Launch, session_id: str) -> None:
    values = {"session_id": session_id, "deadline": launch.directive.deadline}
    tx.execute(
        LAUNCHES.insert().values(run_id=launch.child_id, data=codec.encode(launch), **values)
    )


def add_package(tx: Tx, package: Package) -> None:
    tx.execute(PACKAGES.insert().values(run_id=package.child_id, data=codec.encode(package)))


def add_verdict(tx: Tx, verdict: Verdict) -> None:
    tx.execute(VERDICTS.insert().values(run_id=verdict.child_id, data=codec.encode(verdict)))


def find(tx: Tx, child_id: str, owner: str | None = None) -> Delegate | None:
    query = _SELECT.where(RUNS.c.id == child_id)
    row = tx.execute(query if owner is None else query.where(RUNS.c.owner == owner)).first()
    return _delegate(row) if row else None


def of_parent(tx: Tx, parent_id: str) -> list[Delegate]:
    query = _SELECT.where(RUNS.c.parent_id == parent_id).order_by(RUNS.c.created_at, RUNS.c.id)
    return [_delegate(row) for row in tx.execute(query)]


def was_overdue(tx: Tx, child_id: str) -> bool:
    """Whether the child was stopped at or after its deadline."""
    late = RUNS.c.stop_requested_at >= LAUNCHES.c.deadline
    query = sa.select(RUNS.c.id).join(LAUNCHES, LAUNCHES.c.run_id == RUNS.c.id)
    return tx.execute(query.where(RUNS.c.id == child_id, late)).first() is not None


def seed(tx: Tx, child_id: str) -> str | None:
    text = tx.execute(_events(child_id, ev.TurnStart)).scalar()
    return codec.decode(ev.TurnStart, text).message.text if text else None


def ending(tx: Tx, child_id: str) -> ev.TurnEnd | None:
    text = tx.execute(_events(child_id, ev.TurnEnd)).scalar()
    return codec.decode(ev.TurnEnd, text) if text else None


def reply_routes(tx: Tx, child_id: str) -> list[str]:
    texts = tx.execute(_events(child_id, ev.AssistantMessage)).scalars()
    return [codec.decode(ev.AssistantMessage, text).model for text in texts]


def journal_types(tx: Tx, child_id: str) -> set[str]:
    query = sa.select(EVENTS.c.type).where(EVENTS.c.run_id == child_id).distinct()
    return set(tx.execute(query).scalars())


def _events(run_id: str, kind: type[ev.EventData]) -> sa.Select[str]:
    query = sa.select(EVENTS.c.data).where(EVENTS.c.run_id == run_id, EVENTS.c.type == kind.type)
    return query.order_by(EVENTS.c.seq)


def _delegate(row: Row) -> Delegate:
    child_id, status, launch, package, verdict = row
    return Delegate(
        id=child_id,
        status=status,
        launch=codec.decode(Launch, launch),
        package=codec.decode(Package, package) if package else None,
        verdict=codec.decode(Verdict, verdict) if verdict else None,
    )
