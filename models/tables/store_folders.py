"""The record of where a run may have bytes outside SQL."""

from datetime import datetime

import sqlalchemy as sa

from onceward.models.db.columns import ID, INSTANT, Table, column, partial_index, table_of


class AreaRow(Table, table=True):
    """A run's area of one store. The row comes before the first byte and goes after the last."""

    __tablename__ = "onceward_areas"
    __table_args__ = (partial_index("onceward_areas_discarded", "owner_hash", where="discarded"),)

    run_id: str = column(ID, primary_key=True)
    location: str = column(primary_key=True)
    owner_hash: str = column(ID)
    """Not the name, since the row may outlast its owner's erasure."""
    writers: int = column(sa.Integer)
    """Writes that began and were not seen to end. None of them can land after `quiet_at`."""
    quiet_at: datetime = column(INSTANT)
    discarded: bool = column(sa.Boolean)
    """The run is gone, and its bytes are to follow."""


AREAS = table_of(AreaRow)
