"""What one owner has used."""

from datetime import datetime

from onceward.core.api.views import Usage
from onceward.models.db.tx import Tx
from onceward.models.engine import usage
from onceward.models.tables.engine import RUNS


def since(tx: Tx, owner: str, start: datetime | None) -> Usage:
    owned = RUNS.c.owner == owner
    return usage.total(tx, owned if start is None else owned & (RUNS.c.created_at >= start))
