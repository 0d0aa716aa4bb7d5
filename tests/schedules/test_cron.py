"""When a line comes due, through both changes of the clocks."""

from datetime import datetime
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

import pytest

from onceward.core.schedules.cron import Cron, check_line, check_zone

BERLIN = ZoneInfo("Europe/Berlin")


def slots(line, after, count):
    """Each from the last, as a worker finds them."""
    cron, found = Cron(check_line(line), "Europe/Berlin"), []
    time = start = datetime.fromisoformat(after).timestamp()
    for _ in range(count):
        found.append(time := cron.next_after(time))
    assert found == list(islice(cron.slots_after(start), count))
    return found


def shown(times):
    return [f"{datetime.fromtimestamp(time, BERLIN):%d %H:%M%z}" for time in times]


def test_a_daily_time_that_the_clocks_skip_runs_once_as_they_change():
    times = slots("30 2 * * *", "2031-03-29T00:00+01:00", 3)
    assert shown(times) == ["29 02:30+0100", "30 03:00+0200", "31 02:30+0200"]


@pytest.mark.parametrize("line", ["30 2 * * *", "0 30 2 * * *"])
def test_a_daily_time_that_comes_twice_runs_once(line):
    times = slots(line, "2031-10-25T00:00+02:00", 3)
    assert shown(times) == ["25 02:30+0200", "26 02:30+0200", "27 02:30+0100"]


@pytest.mark.parametrize("day", ["2031-03-30T00:00+01:00", "2031-10-26T00:00+02:00"])
def test_a_line_for_every_hour_keeps_its_pace(day):
    assert {b - a for a, b in pairwise(slots("*/20 * * * *", day, 20))} == {1200}


def test_the_latest_of_years_of_missed_slots_is_found():
    first = int(datetime.fromisoformat("2001-01-01T00:00Z").timestamp())
    assert Cron("* * * * *", "UTC").latest(first, first + 10**9 + 30) == first + 10**9 + 20


@pytest.mark.parametrize("typed", [" 0  0 * * *\n", "0\t0 * * *", "0\xa00 * * *", "@Daily"])
def test_a_line_is_read_as_people_type_it(typed):
    assert check_line(typed) == "0 0 * * *"


def test_a_zone_is_read_as_people_type_it_or_a_near_one_is_offered():
    assert check_zone(" america/new york ") == "America/New_York"
    with pytest.raises(ValueError, match="such as 'Europe/Berlin'"):
        check_zone("Berlin")
