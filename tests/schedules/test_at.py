"""`submit(at=)`: a turn that joins its session when it is due."""

from datetime import UTC, datetime, timedelta

import pytest

from onceward import Agent, Conflict, InvalidCommand, workflow
from onceward.service import timed
from onceward.service.cleanup.retention import Collector
from onceward.testing import Harness, ScriptedModel
from tests.workflows.support import execute, send, start

DAY = 86400


def heard(request):
    return " ".join(it.text for it in request.messages if it.role == "user")


agent = Agent("support", model=ScriptedModel([heard]))


def tomorrow():
    return datetime.now(UTC) + timedelta(days=1)


def fire(rig, after):
    rig.advance(after)
    timed.fire(rig.backend, ["timers"])


def test_a_later_turn_blocks_nothing_and_joins_the_end_of_its_session(rig):
    at = tomorrow()
    later = rig.submit(agent, "later", session="chat", at=at)
    (wait,) = rig.resume(agent, later).waits
    assert (wait.kind, abs(wait.expires_at - at) < timedelta(seconds=1)) == ("start", True)
    assert rig.run(agent, "now", session="chat", if_busy="reject").text == "now"
    fire(rig, DAY - 60)
    assert rig.resume(agent, later).status == "waiting"
    ahead = rig.submit(agent, "ahead", session="chat")
    fire(rig, 61)
    assert rig.resume(agent, later).status == "queued"
    rig.resume(agent, ahead)
    assert rig.resume(agent, later).text == "now ahead later"


def test_a_time_that_has_passed_starts_at_once(any_rig):
    assert any_rig.run(agent, at=datetime.now(UTC) - timedelta(days=1)).status == "completed"


@pytest.mark.parametrize(
    "options",
    [
        {"at": tomorrow().replace(tzinfo=None)},
        {"at": 60},
        {"at": "tomorrow"},
        {"at": tomorrow(), "if_busy": "interrupt"},
    ],
    ids=["naive", "number", "word", "interrupt"],
)
def test_a_time_that_could_be_misread_is_refused(sqlite_rig, options):
    with pytest.raises(InvalidCommand, match="at"):
        sqlite_rig.submit(agent, **options)


@pytest.mark.parametrize("way", ["erasure", "retention"])
def test_a_turn_that_is_stopped_early_never_starts_and_is_removed(rig, way):
    rig.run(agent, "first", session="chat")
    later = rig.submit(agent, "later", session="chat", at=tomorrow())
    with pytest.raises(Conflict, match=later):
        rig.client.erase_session("chat")
    rig.stop(later)
    rig.do_chores(rig.node())
    fire(rig, 2 * DAY)
    assert rig.client.get(later).status == "cancelled"
    assert rig.run(agent, "next", session="chat").text == "first next"
    rig.advance(2 * DAY)
    if way == "erasure":
        rig.client.erase_session("chat")
    else:
        Collector(rig.backend, timedelta(days=1), dry_run=False).collect()
    assert rig.client.runs() == []


def test_retention_keeps_a_turn_that_is_still_to_come(any_rig):
    rig = any_rig
    rig.run(agent, "first", session="chat")
    later = rig.submit(agent, "later", session="chat", at=tomorrow() + timedelta(days=9))
    rig.advance(5 * DAY)
    Collector(rig.backend, timedelta(days=1), dry_run=False).collect()
    fire(rig, 6 * DAY)
    assert rig.resume(agent, later).text == "later"


def test_a_workflow_that_starts_later_keeps_its_events(any_rig):
    @workflow
    def listening(flow):
        return flow.event("go")

    run_id = start(any_rig, listening, at=tomorrow())
    send(any_rig.client, run_id, "go", 1)
    assert execute(any_rig, run_id, listening).status == "waiting"
    fire(any_rig, DAY + 1)
    assert execute(any_rig, run_id, listening).output == 1


def test_the_harness_skips_to_a_turn_that_is_waited_for():
    with Harness(agent) as harness:
        run = harness.run(agent, "later", at=tomorrow())
        assert (run.status, harness.client.wait(run.id).text) == ("waiting", "later")
