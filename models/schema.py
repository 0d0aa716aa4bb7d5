"""Every table, on one metadata."""

from onceward.models.db.columns import metadata
from onceward.models.engine import notes
from onceward.models.tables import delegates, engine, plans, scripts, store_folders, tickets

TABLE_MODULES = (engine, notes, store_folders, delegates, plans, scripts, tickets)
"""Importing a module declares its tables."""

__all__ = ["TABLE_MODULES", "metadata"]
