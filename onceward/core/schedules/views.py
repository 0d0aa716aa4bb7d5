"""Schedules as a client sees them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from onceward.core.engine.priorities import Priority
from onceward.core.limits import Limits


@dataclass(frozen=True, slots=True, kw_only=True)
class Definition:
    """When a schedule comes due, and what it then starts."""

    cron: str
    timezone: str
    agent: str | None = None
    text: str | None = None
    session: str | None = None
    workflow: str | None = None
    arguments: dict[str, Any] | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    limits: Limits | None = None
    priority: Priority = "normal"

    @property
    def target(self) -> str:
        return f"workflow {self.workflow}" if self.workflow else f"agent {self.agent}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Slot:
    """What became of one of a schedule's times."""

    at: datetime
    outcome: Literal["started", "triggered", "skipped", "missed", "refused"]
    run_id: str | None = None
    reason: str | None = None
    """Why no run was started."""
    through: datetime | None = None
    """The last slot that an outage made it miss. `at` is the first."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule(Definition):
    owner: str
    name: str
    paused: bool
    next_times: list[datetime]
    """The next few slots, in its own zone. None while it is paused."""
    recent: list[Slot]
    """The newest first."""
    created_at: datetime
