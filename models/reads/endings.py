"""What a wait usually needs to know, in one cheap PostgreSQL statement.

Like a shortcut, it gives exactly what the general read would, or leaves the job to it.
"""

from datetime import UTC
from types import SimpleNamespace
from typing import Any, Literal

from onceward.core import codec
from onceward.core.api.views import Run
from onceward.core.engine.events import TurnEnd
from onceward.core.engine.runs import RunSpec
from onceward.core.errors import Unavailable
from onceward.models.db.database import Database
from onceward.models.engine import usage

_ENDING = f"""
SELECT status, session, agent, kind, parent_id::text, created_at, stop_requested_at, ended_at,
       {", ".join(usage.COLUMNS)}, spec,
       (SELECT data FROM onceward_events e
        WHERE e.run_id = r.id AND e.seq = r.seq AND r.ended_at IS NOT NULL
            AND NOT EXISTS (SELECT FROM onceward_artifacts a WHERE a.run_id = r.id)
            AND NOT EXISTS (SELECT FROM onceward_runs child WHERE child.parent_id = r.id))
FROM onceward_runs r WHERE id = %(id)s AND owner = %(owner)s
"""


def read_ending(database: Database, owner: str, run_id: str) -> Run | Literal["under way"] | None:
    """The run, if it has ended with no artifact and no child. None says to read it properly."""
    if not database.postgresql:
        return None
    try:
        rows = database.run_statement(_ENDING, {"id": run_id, "owner": owner})
    except Unavailable:
        return None
    if not rows:
        return None
    status, session, agent, kind, parent_id, created_at, stopped_at, ended_at = rows[0][:8]
    *used, spec, last = rows[0][8:]
    if last is None:
        return "under way" if status in ("queued", "running") else None
    ending = codec.decode(TurnEnd, last)
    row: Any = SimpleNamespace(**dict(zip(usage.COLUMNS, used, strict=True)))
    return Run(
        id=run_id,
        owner=owner,
        session=session,
        agent=agent,
        kind=kind,
        status=status,
        parent_id=parent_id,
        text=ending.text,
        output=ending.output,
        error=ending.error,
        held=[],
        waits=[],
        artifacts=[],
        usage=usage.of_run(row, None),
        metadata=codec.decode(RunSpec, spec).metadata,
        created_at=created_at.astimezone(UTC),
        stop_requested_at=stopped_at and stopped_at.astimezone(UTC),
        ended_at=ended_at.astimezone(UTC),
        finish_reason=ending.finish_reason,
        model=ending.model,
    )
