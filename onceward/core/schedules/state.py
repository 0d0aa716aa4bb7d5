"""A schedule's row as a typed value, and how time moves it on."""

from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from itertools import islice
from zoneinfo import ZoneInfo

from onceward.core.schedules.cron import Cron
from onceward.core.schedules.views import Definition, Schedule, Slot

NEXT_TIMES = 5
RECENT_SLOTS = 50


@dataclass(slots=True, kw_only=True)
class ScheduleState:
    owner: str
    name: str
    definition: Definition
    active: bool = True
    slot: int = 0
    open_runs: list[str] = field(default_factory=list)
    recent: list[Slot] = field(default_factory=list)
    created_at: datetime
    now: float
    """The database's clock when the row was read, plus `time_skipped`."""
    time_skipped: float = 0.0
    """Zero, except in a test."""

    @property
    def cron(self) -> Cron:
        return Cron(self.definition.cron, self.definition.timezone)

    @property
    def next_times(self) -> list[datetime]:
        slots = islice(self.cron.slots_after(self.slot - 1), NEXT_TIMES) if self.active else ()
        return [datetime.fromtimestamp(slot, ZoneInfo(self.definition.timezone)) for slot in slots]

    def start_from_now(self) -> None:
        self.slot = self.cron.next_after(self.now)

    def take_slot(self) -> datetime:
        """Move on from all the slots that are due, and give the latest. The others are missed."""
        cron, first = self.cron, self.slot
        latest = cron.latest(first, self.now)
        if latest > first:
            through = instant(cron.latest(first, latest - 1))
            reason = "No worker got to it before the next slot."
            self.note(Slot(at=instant(first), outcome="missed", reason=reason, through=through))
        self.slot = cron.next_after(latest)
        return instant(latest)

    def note(self, slot: Slot) -> None:
        self.recent = [slot, *self.recent[: RECENT_SLOTS - 1]]

    def view(self) -> Schedule:
        return Schedule(
            **{it.name: getattr(self.definition, it.name) for it in fields(Definition)},
            owner=self.owner,
            name=self.name,
            paused=not self.active,
            next_times=self.next_times,
            recent=self.recent,
            created_at=self.created_at,
        )


def instant(unix_seconds: float) -> datetime:
    return datetime.fromtimestamp(unix_seconds, UTC)


def slot_name(at: datetime) -> str:
    return f"{at:%Y-%m-%dT%H:%M:%SZ}"
