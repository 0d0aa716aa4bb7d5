"""What one owner has used."""

from datetime import datetime

from onceward.core.api.views import Usage
from onceward.models import usage
from onceward.models.tables import RUNS
from onceward.models.tx import Tx


def since(tx: Tx, owner: str, start: datetime | None) -> Usage:
    owned = RUNS.c.owner == owner
    return usage.total(tx, owned if start is None else owned & (RUNS.c.created_at >= start))
