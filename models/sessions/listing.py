"""The list of sessions. It is read from the index of runs, so a turn writes nothing for it."""

from typing import Any

import sqlalchemy as sa
from pydantic_core import from_json

from onceward.core.chat import replaced
from onceward.core.engine import events as ev
from onceward.core.sessions.views import EXCERPT_CHARACTERS, SessionSummary
from onceward.models.db.tx import Tx
from onceward.models.reads import runs as run_views
from onceward.models.tables.engine import EVENTS, RUNS, SESSIONS

_OTHER = RUNS.alias("other")
_BEGINNING = sa.func.substr(EVENTS.c.data, 1, 600 + 6 * EXCERPT_CHARACTERS)
"""Enough JSON for an excerpt, however it is escaped. A message may have megabytes."""


def _message_of(run_id: sa.ColumnElement[Any]) -> sa.ScalarSelect[Any]:
    start = (EVENTS.c.run_id == run_id) & (EVENTS.c.seq <= 2) & (EVENTS.c.type == ev.TurnStart.type)
    return sa.select(_BEGINNING).where(start).scalar_subquery()


def _of_session(column: sa.ColumnElement[Any]) -> sa.ScalarSelect[Any]:
    return (
        sa.select(column)
        .where(SESSIONS.c.id == RUNS.c.session_id)
        .correlate(RUNS)
        .scalar_subquery()
    )


def _first_run(*conditions: sa.ColumnElement[bool]) -> sa.ScalarSelect[Any]:
    query = sa.select(_OTHER.c.id).where(_OTHER.c.session_id == RUNS.c.session_id, *conditions)
    return query.order_by(_OTHER.c.position).limit(1).correlate(RUNS).scalar_subquery()


_ENDING = sa.select(_BEGINNING).where(
    EVENTS.c.run_id == RUNS.c.id, EVENTS.c.seq == RUNS.c.seq, RUNS.c.ended_at.is_not(None)
)
# A subquery and no join, so that the planner has no choice but to walk the runs by time.
_NEWEST = sa.select(
    *RUNS.c["id", "owner", "session", "agent", "status", "created_at"],
    _message_of(_first_run(_OTHER.c.message_bytes > 0)).label("opening"),
    _message_of(RUNS.c.id).label("message"),
    _ENDING.scalar_subquery().label("ending"),
    _first_run(_OTHER.c.position == _of_session(SESSIONS.c.head)).label("head"),
).where(
    RUNS.c.position >= _of_session(SESSIONS.c.accepted),
    RUNS.c.parent_id.is_(None),
    RUNS.c.kind.not_in(("delegate", "assignment", "script", "workflow")),
)


def page(
    tx: Tx, owner: str | None, agent: str | None, before: str | None, limit: int
) -> list[SessionSummary]:
    query = _NEWEST
    for column, value in ((RUNS.c.owner, owner), (RUNS.c.agent, agent)):
        if value is not None:
            query = query.where(column == value)
    if before is not None:
        at = sa.select(_OTHER.c.created_at).where(_OTHER.c.id == before).scalar_subquery()
        query = query.where(
            RUNS.c.created_at <= at, (RUNS.c.created_at < at) | (RUNS.c.id < before)
        )
    rows = tx.execute(query.order_by(RUNS.c.created_at.desc(), RUNS.c.id.desc()).limit(limit)).all()
    heads = {run.id: run for run in run_views.find_all(tx, [row.head for row in rows if row.head])}
    return [
        SessionSummary(
            session=row.session,
            owner=row.owner,
            title=_message(row.opening),
            preview=_excerpt(_partly(row.ending).get("text") or "") or _message(row.message),
            needs_person=row.head in heads and heads[row.head].needs_person,
            status=heads[row.head].status if row.head in heads else row.status,
            run_id=row.id,
            agent=row.agent,
            last_activity=row.created_at,
        )
        for row in rows
    ]


def _partly(text: str | None) -> Any:
    return from_json(text or "{}", allow_partial="trailing-strings")


def _message(start: str | None) -> str:
    parts = _partly(start).get("message", {}).get("parts", [])
    texts = (part.get("text") or part.get("name") or "" for part in parts)
    return _excerpt(" ".join(text for text in texts if not text.startswith(replaced.OPENING)))


def _excerpt(text: str) -> str:
    return " ".join(text.split())[:EXCERPT_CHARACTERS]
