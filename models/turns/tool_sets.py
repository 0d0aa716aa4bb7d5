"""Tool definitions, kept so that a request can be rebuilt.

An agent's fixed tools belong to no owner. Those that a function gave may be a tenant's own, so they
are kept with the run, and go when it is erased.
"""

import sqlalchemy as sa

from onceward.core.conversation.tool_sets import ToolSet
from onceward.models.db.tx import Tx
from onceward.models.tables.engine import RUN_TOOL_SETS, RUNS, TOOL_SETS


def keep(tx: Tx, tool_set: ToolSet) -> None:
    insert = tx.insert(TOOL_SETS).values(digest=tool_set.digest, schemas=tool_set.text)
    tx.execute(insert.on_conflict_do_nothing())


def keep_with_run(tx: Tx, run_id: str, tool_set: ToolSet) -> None:
    row = sa.select(RUNS.c.id, sa.literal(tool_set.digest), sa.literal(tool_set.text))
    insert = tx.insert(RUN_TOOL_SETS).from_select(
        [*RUN_TOOL_SETS.c], row.where(RUNS.c.id == run_id)
    )
    tx.execute(insert.on_conflict_do_nothing())


def find(tx: Tx, run_id: str, digest: str) -> str | None:
    own, shared = RUN_TOOL_SETS.c, TOOL_SETS.c
    query = sa.union_all(
        sa.select(own.schemas).where(own.run_id == run_id, own.digest == digest),
        sa.select(shared.schemas).where(shared.digest == digest),
    )
    return tx.execute(query).scalar()
