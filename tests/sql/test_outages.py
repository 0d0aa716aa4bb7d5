"""How an outage is logged."""

import logging

from onceward.core.errors import Unavailable
from onceward.core.outages import Outage


def test_an_outage_logs_its_start_a_reminder_each_minute_and_its_end(caplog):
    caplog.set_level(logging.INFO)
    seconds = 0
    outage = Outage(logging.getLogger("outage"), "The database", clock=lambda: seconds)
    outage.succeeded()
    for _ in range(150):
        outage.failed(Unavailable("It is down."))
        seconds += 1
    assert outage.ongoing
    outage.succeeded()
    outage.succeeded()
    assert not outage.ongoing
    outage.failed(OSError("password=hunter2"))

    assert caplog.messages == [
        "The database is failing: It is down.",
        "The database is still failing after 60 s and 61 tries: It is down.",
        "The database is still failing after 120 s and 121 tries: It is down.",
        "The database works again after 150 s and 150 tries",
        "The database is failing: OSError",
    ]
