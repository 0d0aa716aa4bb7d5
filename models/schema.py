"""Every table, on one metadata."""

from onceward.models import (
    area_tables,
    delegate_tables,
    notes,
    plan_tables,
    script_tables,
    tables,
    ticket_tables,
)
from onceward.models.columns import metadata

__all__ = [
    "area_tables",
    "delegate_tables",
    "metadata",
    "notes",
    "plan_tables",
    "script_tables",
    "tables",
    "ticket_tables",
]
