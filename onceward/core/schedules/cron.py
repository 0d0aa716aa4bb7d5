"""When a cron line comes due. Slots are Unix seconds, so no change of the clocks can blur them."""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import UTC, datetime
from difflib import get_close_matches
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

_LONGEST_LINE = 1000
_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * SUN",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_FORM = "Give minute, hour, day of month, month and day of week, such as '0 8 * * MON-FRI'"
_SOME_DAY = datetime(2000, 1, 1, tzinfo=UTC)


class Cron:
    """A checked line, in a checked zone."""

    def __init__(self, line: str, timezone: str) -> None:
        self._zone = ZoneInfo(timezone)
        self._seconds = sorted(CronSim(line, _SOME_DAY).seconds)
        # Given six fields, cronsim would run a daily job twice on the day that the clocks go back.
        self._minutes = " ".join(line.split()[-5:])

    def slots_after(self, time: float) -> Iterator[int]:
        start = datetime.fromtimestamp(time - 60, self._zone)
        for minute in CronSim(self._minutes, start):
            # In an hour that comes twice, cronsim begins with times of the first one.
            slots = (int(minute.timestamp()) + second for second in self._seconds)
            yield from (slot for slot in slots if slot > time)

    def next_after(self, time: float) -> int:
        return next(self.slots_after(time))

    def latest(self, first: int, through: float) -> int:
        """The last slot from `first`, which is one, through that time. Their number is no cost."""
        if self.next_after(first) > through:
            return first
        times = range(first, int(through) + 1)
        return times[bisect_left(times, True, key=lambda time: self.next_after(time) > through)]


def check_line(line: str) -> str:
    if len(line) > _LONGEST_LINE:
        raise ValueError(f"is longer than {_LONGEST_LINE} characters")
    line = " ".join(line.split())
    line = _SHORTHANDS.get(line.lower(), line)
    try:
        next(CronSim(line, _SOME_DAY))
    except CronSimError as error:
        raise ValueError(f"{str(error).lower()} in {line[:80]!r}. {_FORM}") from None
    except StopIteration:
        raise ValueError(f"{line[:80]!r} never comes due") from None
    return line


def check_zone(name: str) -> str:
    zones, typed = _zones(), name[:80].strip().lower().replace(" ", "_")
    if typed in zones:
        return zones[typed]
    cities = [zone for zone in zones if zone.endswith(f"/{typed}")]
    close = cities or get_close_matches(typed, zones, 1)
    hint = zones[close[0]] if close else "Europe/Berlin"
    raise ValueError(f"{name[:80]!r} is not a time zone. Give an IANA name, such as {hint!r}")


@cache
def _zones() -> dict[str, str]:
    """`localtime` would mean something else on each machine."""
    return {zone.lower(): zone for zone in sorted(available_timezones() - {"localtime"})}
