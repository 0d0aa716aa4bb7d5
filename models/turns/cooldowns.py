"""The models that the fleet is sparing, because their providers asked it to."""

import sqlalchemy as sa

from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.tables.engine import COOLDOWNS


def extend(tx: Tx, model: str, seconds: float) -> None:
    insert = tx.insert(COOLDOWNS).values(model=model, until=now(seconds))
    later = insert.excluded.until
    tx.execute(
        insert.on_conflict_do_update(
            index_elements=["model"], set_={"until": later}, where=COOLDOWNS.c.until < later
        )
    )


_COOLING = sa.select(COOLDOWNS, now()).where(COOLDOWNS.c.until > now())


def seconds_left(tx: Tx) -> dict[str, float]:
    """The seconds left, by model."""
    return {model: (until - at).total_seconds() for model, until, at in tx.execute(_COOLING)}
