"""Tool definitions, kept so that a request can be rebuilt. They belong to no owner."""

import sqlalchemy as sa

from onceward.core.conversation.tool_sets import ToolSet
from onceward.models.db.tx import Tx
from onceward.models.tables.engine import TOOL_SETS


def keep(tx: Tx, tool_set: ToolSet) -> None:
    insert = tx.insert(TOOL_SETS).values(digest=tool_set.digest, schemas=tool_set.text)
    tx.execute(insert.on_conflict_do_nothing())


def find(tx: Tx, digest: str) -> str | None:
    return tx.execute(sa.select(TOOL_SETS.c.schemas).where(TOOL_SETS.c.digest == digest)).scalar()
