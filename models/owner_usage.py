"""What one owner has used."""

from datetime import datetime

from onceward.core.views import Usage
from onceward.models.tables import RUNS
from onceward.models.tx import Tx
from onceward.models.views import total_usage


def since(tx: Tx, owner: str, start: datetime | None) -> Usage:
    owned = RUNS.c.owner == owner
    return total_usage(tx, owned if start is None else owned & (RUNS.c.created_at >= start))
