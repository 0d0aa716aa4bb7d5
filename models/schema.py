"""Every table, on one metadata."""

from onceward.models.db.columns import metadata
from onceward.models.engine import notes, timers
from onceward.models.tables import (
    delegates,
    engine,
    gates,
    plans,
    schedules,
    scripts,
    store_folders,
    tickets,
    workflows,
)

TABLE_MODULES = (
    engine,
    notes,
    timers,
    store_folders,
    delegates,
    gates,
    plans,
    schedules,
    scripts,
    tickets,
    workflows,
)
"""Importing a module declares its tables."""

__all__ = ["TABLE_MODULES", "metadata"]
