"""Schedules: their commands, and each slot starting one run."""

import asyncio
from datetime import timedelta

import pytest

from onceward import Agent, AsyncClient, IdempotencyConflict, InvalidCommand, NotFound, workflow
from onceward.service import timed
from onceward.service.cleanup.retention import Collector
from onceward.testing import Harness, ScriptedModel
from tests.console.visiting import visit
from tests.support.cluster import key
from tests.support.waiting import until
from tests.workflows.support import execute, send

agent = Agent("support", model=ScriptedModel(["Summed up."]))
HOUR = 3600


def put(client, name="digest", cron="0 * * * *", **options):
    target = {} if "workflow" in options else {"agent": "support", "text": "Sum up"}
    return client.schedules.put(name, cron, **{"key": key(), **target, **options})


def fire(rig, after=0):
    if after:
        rig.advance(after)
    timed.fire(rig.backend, ["slots"])


def outcomes(rig):
    return [slot.outcome for slot in reversed(rig.client.schedules.get("digest").recent)]


def test_the_receipt_gives_the_next_times_in_the_schedules_zone(rig):
    receipt = put(rig.client, cron="0 8 * * MON-FRI", timezone="Asia/Kolkata", key="a")
    assert [(at.hour, at.weekday() < 5) for at in receipt.next_times] == [(8, True)] * 5
    assert receipt.next_times[0].utcoffset() == timedelta(hours=5.5)
    assert put(rig.client, cron="0 8 * * MON-FRI", timezone="Asia/Kolkata", key="a") == receipt
    assert rig.client.schedules.get("digest").next_times == receipt.next_times
    with pytest.raises(IdempotencyConflict):
        put(rig.client, key="a")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"cron": "61 * * * *"}, "cron: bad minute"),
        ({"cron": "every day"}, "such as '0 8"),
        ({"cron": "0 0 30 2 *"}, "cron: "),
        ({"timezone": "Mars/Olympus"}, "timezone: 'Mars/Olympus' is not a time zone"),
        ({"text": " "}, "give agent and text"),
        ({"workflow": "tick", "agent": "support"}, "a workflow takes arguments"),
        ({"arguments": {}}, "give agent and text"),
    ],
)
def test_a_bad_schedule_is_refused_when_it_is_put(sqlite_rig, options, said):
    with pytest.raises(InvalidCommand, match=said):
        put(sqlite_rig.client, **options)
    assert sqlite_rig.client.schedules.list() == []


def test_any_number_of_workers_start_a_slot_once(rig):
    for number in range(10):
        put(rig.client, f"s{number}")
    rig.advance(HOUR)
    for firing in [rig.in_background(fire, rig) for _ in range(8)]:
        firing.result()
    names = sorted(run.metadata["schedule"]["name"] for run in rig.client.runs())
    assert names == [f"s{number}" for number in range(10)]


def test_after_an_outage_only_the_latest_slot_runs_and_the_rest_are_recorded(rig):
    first = put(rig.client).next_times[0]
    fire(rig, after=5 * HOUR)
    started, missed = rig.client.schedules.get("digest").recent
    assert (missed.outcome, missed.at, missed.through) == (
        "missed",
        first,
        first + timedelta(hours=3),
    )
    assert started.at == first + timedelta(hours=4)
    assert [run.id for run in rig.client.runs()] == [started.run_id]


def test_a_slot_is_skipped_while_the_last_run_or_its_successor_goes_on(rig):
    @workflow
    def tick(flow, rounds: int):
        return flow.continue_as_new(rounds=0) if rounds else flow.event("go")

    put(rig.client, workflow="tick", arguments={"rounds": 1})
    fire(rig, after=HOUR)
    fire(rig, after=HOUR)
    (run,) = rig.client.runs()
    successor = execute(rig, run.id, tick).output["continued_as"]
    fire(rig, after=HOUR)
    send(rig.client, run.id, "go")
    execute(rig, successor, tick)
    fire(rig, after=HOUR)
    assert outcomes(rig) == ["started", "skipped", "skipped", "started"]


def test_pause_resume_trigger_and_delete(any_rig):
    rig, schedules = any_rig, any_rig.client.schedules
    put(rig.client, session="digests")
    assert schedules.pause("digest", key=key()).next_times == []
    put(rig.client, session="digests", text="Sum up better")
    fire(rig, after=3 * HOUR)
    run_id = schedules.trigger("digest", key="now").run_id
    assert schedules.trigger("digest", key="now").run_id == run_id
    assert rig.resume(agent, run_id).session == "digests"
    schedules.resume("digest", key=key())
    fire(rig)
    assert outcomes(rig) == ["triggered"]
    fire(rig, after=HOUR)
    assert outcomes(rig) == ["triggered", "started"]
    with pytest.raises(NotFound):
        rig.client.for_owner("mallory").schedules.delete("digest", key=key())
    schedules.delete("digest", key=key())
    fire(rig, after=HOUR)
    assert (schedules.list(), len(rig.client.runs())) == ([], 2)


def test_a_schedule_is_erased_with_its_session_or_its_owner(any_rig):
    client, other = any_rig.client, any_rig.client.for_owner("bob")
    put(client, "a", session="chat"), put(client, "b"), put(other, "c")
    client.erase_session("chat")
    assert [it.name for it in client.schedules.list()] == ["b"]
    client.erase_owner()
    assert (client.schedules.list(), len(other.schedules.list())) == ([], 1)


def test_the_harness_plays_every_slot_of_a_week():
    with Harness(agent) as harness:
        put(harness.client, cron="0 8 * * MON-FRI")
        harness.advance(timedelta(days=7))
        assert [run.text for run in harness.client.runs()] == ["Summed up."] * 5


def test_the_async_client_puts_and_lists(sqlite_rig):
    async def drive():
        settings = sqlite_rig.settings
        urls = {"database_url": settings.database_url, "broker_url": settings.broker_url}
        async with AsyncClient("alice", **urls) as client:
            await put(client, "a"), await put(client, "b")
            return await client.schedules.list(after="a")

    assert [it.name for it in asyncio.run(drive())] == ["b"]


def test_the_commands_and_the_console(cli, any_rig):
    name = "<i>tick</i>"
    made = cli("schedules", "put", name, "@hourly", "--workflow", "tick", "--arguments", '{"n": 1}')
    assert (made.status, len(made.out.splitlines())) == (0, 6)
    assert cli("schedules", "put", name, "x", "--workflow", "tick").status == 2
    run_id = cli("schedules", "trigger", name).out.strip()
    assert cli("schedules", "pause", name).out == "It is paused.\n"
    assert "workflow tick  paused  triggered" in cli("schedules", "list").out
    assert run_id in cli("schedules", "show", name).out
    page = visit(any_rig.backend).get("/schedules").text
    assert (name in page, "&lt;i&gt;tick" in page, run_id in page) == (False, True, True)
    assert cli("schedules", "resume", name).out.startswith("Next:")
    assert cli("schedules", "delete", name).status == 0
    assert cli("schedules", "show", name).status == 3


@pytest.mark.first_on("postgresql")
def test_two_real_workers_start_each_slot_once_with_no_beat(cluster):
    for _ in range(2):
        cluster.worker("tests.fleet.app:fleet")
    cluster.client.schedules.put("s", "* * * * * *", agent="once", text="slot", key="a")
    cluster.world.wait_for("slot", 3)
    cluster.client.schedules.pause("s", key="b")
    until(lambda: all(run.ended for run in cluster.client.runs()))
    slots = [run.metadata["schedule"]["slot"] for run in cluster.client.runs()]
    assert len(set(slots)) == len(slots) == cluster.world.count("slot")


def test_a_workflow_that_carries_on_is_not_overlapped_once_its_first_run_is_removed():
    @workflow
    def job(flow, again: bool = True):
        flow.continue_as_new(again=False) if again else flow.event("done")

    with Harness(job) as harness:
        client = harness.client
        client.schedules.put("monthly", "0 0 1 * *", workflow="job", key="a")
        while not client.runs():
            harness.advance(timedelta(days=1))
        harness.advance(timedelta(days=10))
        Collector(harness._backend, timedelta(days=7), dry_run=False).collect()
        harness.advance(timedelta(days=25))
        assert [it.outcome for it in client.schedules.get("monthly").recent] == [
            "skipped",
            "started",
        ]
