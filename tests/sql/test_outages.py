"""How an outage is logged."""

import logging
from threading import Event
from unittest.mock import Mock

import pytest
from celery import Celery

from onceward.core.errors import Unavailable
from onceward.core.outages import Outage
from onceward.tasks.celery_tasks import TaskFailed, Tasks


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


def test_wake_ups_that_meet_a_database_outage_share_its_log_lines(caplog):
    caplog.set_level(logging.INFO)
    outcomes = [*[Unavailable("It is down.")] * 20, "completed"]
    tasks = Tasks(Celery(set_as_current=False), Mock(**{"wake.side_effect": outcomes}), Event())
    message = Mock(problem=None, kwargs={"run_id": "r"})
    message.name = "onceward.turn"
    for _ in range(20):
        with pytest.raises(TaskFailed, match="database_unavailable"):
            tasks.run("turns", message)
    assert tasks.run("turns", message) == "completed"
    assert [record.levelname for record in caplog.records] == ["WARNING", "INFO"]
