"""Finding runs across owners from what an operator has: part of a name, or of an id."""

import re
from dataclasses import replace

import sqlalchemy as sa

from onceward.core.api.views import Run
from onceward.core.engine.runs import session_id
from onceward.models.db.tx import Tx
from onceward.models.reads import runs as run_views
from onceward.models.reads.runs import RunFilter
from onceward.models.tables.engine import ADMISSIONS, RUNS, SESSIONS

_FEW_SESSIONS = 2000
_FEW_IDS = 200
_DIGITS = re.compile(r"[0-9a-f]{4,32}")


def page(tx: Tx, wanted: RunFilter, ids: list[str] | None, limit: int) -> list[Run]:
    """An owner or a session that has no such name is taken as part of one, in any case."""
    more: list[sa.ColumnElement[bool]] = [] if ids is None else [RUNS.c.id.in_(ids)]
    parts = {}
    if wanted.owner is not None and not _exists(tx, RUNS.c.owner == wanted.owner):
        parts["owner"], wanted = wanted.owner, replace(wanted, owner=None)
    if (session := wanted.session) is not None and not (
        wanted.owner and _exists(tx, SESSIONS.c.id == session_id(wanted.owner, session))
    ):
        wanted = replace(wanted, session=None)
        whole = sa.select(SESSIONS.c.id).where(SESSIONS.c.name == session)
        if not (wanted.owner or parts) and _exists(tx, SESSIONS.c.name == session):
            more.append(RUNS.c.session_id.in_(whole))
        else:
            parts["session"] = session
    if parts:
        more.append(_named(tx, wanted.owner, parts))
    return run_views.page(tx, wanted, limit, *more)


def _exists(tx: Tx, condition: sa.ColumnElement[bool]) -> bool:
    return bool(tx.execute(sa.select(sa.exists().where(condition))).scalar())


def _named(tx: Tx, owner: str | None, parts: dict[str, str]) -> sa.ColumnElement[bool]:
    """No index finds part of a name, and one that did would slow every turn.

    So the narrow table of sessions is read. If many match, the newest runs soon fill a page.
    """
    columns = {"owner": SESSIONS.c.owner, "session": SESSIONS.c.name}
    query = sa.select(SESSIONS.c.id).where(*(_has(columns[it], parts[it]) for it in parts))
    if owner is not None:
        query = query.where(SESSIONS.c.owner == owner)
    found = tx.execute(query.limit(_FEW_SESSIONS + 1)).scalars().all()
    if len(found) <= _FEW_SESSIONS:
        return RUNS.c.session_id.in_(found)
    return sa.and_(*(_has(RUNS.c[it], parts[it]) for it in parts))


def _has(column: sa.ColumnElement[str], part: str) -> sa.ColumnElement[bool]:
    return column.icontains(part, autoescape=True)


def ids_beginning(tx: Tx, typed: str) -> list[str]:
    """The runs whose id, or one of whose effect keys, begins with these four or more digits."""
    digits = typed.lower().replace("-", "")
    if not _DIGITS.fullmatch(digits):
        return []
    first, last = (_as_id(digits.ljust(32, filler)) for filler in "0f")
    queries = (
        sa.select(RUNS.c.id).where(RUNS.c.id.between(first, last)),
        sa.select(ADMISSIONS.c.run_id).where(ADMISSIONS.c.effect_key.between(first, last)),
    )
    found = (id for query in queries for id in tx.execute(query.limit(_FEW_IDS)).scalars())
    return list(dict.fromkeys(found))


def _as_id(digits: str) -> str:
    return "-".join(digits[a:b] for a, b in ((0, 8), (8, 12), (12, 16), (16, 20), (20, 32)))
