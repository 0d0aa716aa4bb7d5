"""The periods that spend is counted in. They are all in UTC."""

from datetime import UTC, datetime, timedelta
from typing import Literal, get_args

Period = Literal["hour", "day", "week", "month", "year"]
PERIODS: tuple[Period, ...] = get_args(Period)

_MONDAY = datetime(2001, 1, 1, tzinfo=UTC)
_SECONDS = {"hour": 3600, "day": 86400, "week": 7 * 86400}


def period_at(at: datetime, per: Period | float) -> tuple[datetime, datetime]:
    """The start and the end of the period that holds this moment."""
    year, month = at.astimezone(UTC).timetuple()[:2]
    if per == "year":
        return _first_of(year, 1), _first_of(year + 1, 1)
    if per == "month":
        return _first_of(year, month), _first_of(year + month // 12, month % 12 + 1)
    length = timedelta(seconds=_SECONDS[per] if isinstance(per, str) else per)
    start = _MONDAY + (at - _MONDAY) // length * length
    return start, start + length


def _first_of(year: int, month: int) -> datetime:
    return datetime(year, month, 1, tzinfo=UTC)
