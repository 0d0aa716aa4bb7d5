"""The turns of a session that one agent's chat shows."""

from dataclasses import dataclass

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.api import message_imports
from onceward.core.engine.runs import RunSpec
from onceward.core.sessions.copies import FORK_KIND
from onceward.models.db.tx import Tx
from onceward.models.engine.journal import LAST_SEQ
from onceward.models.tables.engine import RUNS

MESSAGE_ID = "message_id"
"""In a run's details: what the browser calls the user's message."""
EDITED = "edited"
"""In a run's details: its message took the place of another."""

_SHOWN = sa.and_(
    RUNS.c.message_bytes > 0,
    RUNS.c.parent_id.is_(None),
    (RUNS.c.kind.in_(["turn", FORK_KIND]) & (RUNS.c.agent == sa.bindparam("agent")))
    | (RUNS.c.agent == message_imports.KIND),
)
_NEWEST = (
    sa.select(*RUNS.c["id", "position", "ended_at", "message_bytes", "spec"])
    .where(RUNS.c.session_id == sa.bindparam("session"), RUNS.c.position < sa.bindparam("before"))
    .where(_SHOWN)
    .order_by(RUNS.c.position.desc())
    .limit(sa.bindparam("most"))
)


@dataclass(frozen=True, slots=True)
class ChatTurn:
    id: str
    """The run's, and so the answer's."""
    message_id: str
    position: int
    ended: bool
    size: int
    edited: bool


def turns(tx: Tx, session: str, agent: str, most: int, before: int = LAST_SEQ) -> list[ChatTurn]:
    """The newest first."""
    rows = tx.execute(_NEWEST, {"session": session, "agent": agent, "before": before, "most": most})
    found = []
    for id, position, ended_at, size, spec in rows:
        details = codec.decode(RunSpec, spec).details
        message_id = details.get(MESSAGE_ID, f"{id}:user")
        found.append(ChatTurn(id, message_id, position, bool(ended_at), size, EDITED in details))
    return found


def own(tx: Tx, agent: str, run_ids: list[str]) -> list[str]:
    """Those of these runs that the agent's chat shows, in order."""
    query = sa.select(RUNS.c.id).where(RUNS.c.id.in_(run_ids), _SHOWN).order_by(RUNS.c.position)
    return list(tx.execute(query, {"agent": agent}).scalars()) if run_ids else []
