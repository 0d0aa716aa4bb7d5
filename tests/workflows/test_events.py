"""Events, sleeps, and carrying on as a new run."""

import asyncio
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
import sqlalchemy as sa

from onceward import AsyncClient, Conflict, InvalidCommand, NotFound, RunEnded, workflow
from onceward.models import workflows
from onceward.testing import Harness
from tests.support.cluster import key
from tests.workflows.support import execute, send, start


@workflow
async def listening(flow, count: int = 1, timeout: float | None = None):
    return [await flow.event("go", timeout=timeout) for _ in range(count)]


@workflow
def counting(flow, total: int = 0):
    if (more := flow.event("add")) is None:
        return total
    return flow.continue_as_new(total=total + more)


def test_events_that_come_early_are_kept_in_order_and_a_key_counts_once(rig):
    run_id = start(rig, listening, {"count": 3})
    send(rig.client, run_id, "other", 0)
    for value in (1, 1, "two"):
        rig.client.workflows.send(run_id, "go", value, key=str(value))
    assert execute(rig, run_id, listening).status == "waiting"
    send(rig.client, run_id, "go", [3])
    assert execute(rig, run_id, listening).output == [1, "two", [3]]


def test_an_event_after_the_timeout_is_for_the_next_wait(rig):
    run_id = start(rig, listening, {"count": 2, "timeout": 60})
    execute(rig, run_id, listening)
    rig.advance(61)
    send(rig.client, run_id, "go", "late")
    assert execute(rig, run_id, listening).output == [None, "late"]


def test_no_event_is_lost_among_senders_and_a_running_workflow(rig):
    run_id = start(rig, listening, {"count": 40})
    node = rig.node(workflows=[listening])
    sends = [rig.in_background(send, rig.client, run_id, "go", n) for n in range(40)]
    while not all(it.done() for it in sends):
        node.execute(run_id)
    assert sorted(execute(rig, run_id, listening).output) == list(range(40))


def test_an_event_that_loses_a_race_is_kept_for_the_next_wait(any_rig):
    @workflow
    async def racing(flow):
        racers = [asyncio.create_task(flow.sleep(60)), asyncio.create_task(flow.event("go"))]
        _, losers = await asyncio.wait(racers, return_when=asyncio.FIRST_COMPLETED)
        for loser in losers:
            loser.cancel()
        return [await flow.event("go"), await flow.event("go")]

    run_id = start(any_rig, racing)
    execute(any_rig, run_id, racing)
    any_rig.advance(61)
    send(any_rig.client, run_id, "go", 1)
    send(any_rig.client, run_id, "go", 2)
    assert execute(any_rig, run_id, racing).output == [1, 2]


@pytest.mark.parametrize("first", ["paid", "cancelled"])
def test_a_late_worker_gives_a_race_to_what_happened_first(any_rig, first):
    @workflow
    async def racing(flow):
        waits = {"late": flow.sleep(60), **{it: flow.event(it) for it in ("paid", "cancelled")}}
        racers = [asyncio.create_task(it, name=name) for name, it in waits.items()]
        done, _ = await asyncio.wait(racers, return_when=asyncio.FIRST_COMPLETED)
        return [it.get_name() for it in done]

    run_id = start(any_rig, racing)
    execute(any_rig, run_id, racing)
    send(any_rig.client, run_id, first)
    any_rig.advance(1)
    send(any_rig.client, run_id, "cancelled" if first == "paid" else "paid")
    assert execute(any_rig, run_id, racing, after=61).output == [first]


def test_a_turn_in_a_workflows_session_does_not_take_its_id(any_rig):
    run_id = start(any_rig, listening)
    session = execute(any_rig, run_id, listening).session
    any_rig.client.submit("support", "Where is it?", session=session, key=key())
    assert any_rig.client.stop(run_id, key=key()).run_id == run_id


def test_a_sleep_for_ever_is_refused(play):
    endless = workflow(name="endless")(lambda flow: flow.sleep(datetime.max.replace(tzinfo=UTC)))
    assert "at most ten years" in play(endless).error.message


def test_an_event_that_nobody_can_take_is_refused_by_cause(any_rig, monkeypatch):
    rig, client = any_rig, any_rig.client
    ended, stopping, full = (start(rig, listening, {"count": 0}) for _ in range(3))
    execute(rig, ended, listening)
    rig.stop(stopping)
    monkeypatch.setattr(workflows, "MOST_KEPT", 1)
    send(client, full, "go")
    for sender, run_id, error, said in [
        (client, ended, RunEnded, "already ended as completed"),
        (client, stopping, Conflict, "is stopping"),
        (client, full, Conflict, "has not asked for"),
        (client, rig.submit("chat"), InvalidCommand, "Only a workflow"),
        (client, str(uuid4()), NotFound, "no run"),
        (client.for_owner("mallory"), full, NotFound, "no run"),
    ]:
        with pytest.raises(error, match=said):
            send(sender, run_id, "go")


def test_a_start_and_an_event_commit_with_the_callers_transaction(rig):
    engine = sa.create_engine(
        rig.settings.database_url.replace("postgresql:", "postgresql+psycopg:")
    )
    for commit in (False, True):
        with engine.connect() as connection:
            flows = rig.client.workflows
            run_id = flows.start("listening", key="a", transaction=connection).run_id
            flows.send(run_id, "go", commit, key="b", transaction=connection)
            (connection.commit if commit else connection.rollback)()
    engine.dispose()
    assert [run.id for run in rig.client.runs()] == [run_id]
    assert execute(rig, run_id, listening).output == [True]


def test_an_event_that_overtakes_its_start_in_the_broker_is_kept_for_its_owner(rig):
    node, run_id = rig.node(), str(uuid4())

    def record(action, owner="alice", **fields):
        command = {"schema_version": 1, "action": action, "owner": owner, "key": key()}
        node.record(action, command | {"run_id": run_id} | fields)

    record("event", "mallory", name="go", value="forged")
    record("event", name="go", value="early")
    record("workflow", workflow="listening", arguments={"count": 2, "timeout": 0})
    assert execute(rig, run_id, listening).output == ["early", None]


def test_a_workflow_carries_on_with_its_events_and_answers_to_its_first_id(rig):
    client, first = rig.client, start(rig, counting, metadata={"tenant": "a"})
    for number in (1, 2):
        send(client, first, "add", number)
    second = execute(rig, first, counting).output["continued_as"]
    third = execute(rig, second, counting).output["continued_as"]
    assert client.workflows.latest(first).id == third
    assert send(client, first, "add").run_id == third
    run = execute(rig, third, counting)
    assert (run.output, run.metadata) == (3, {"tenant": "a"})


def test_a_stop_reaches_the_run_that_carries_a_workflow_on(any_rig):
    first = start(any_rig, counting)
    send(any_rig.client, first, "add", 1)
    second = execute(any_rig, first, counting).output["continued_as"]
    assert any_rig.stop(first).run_id == second
    assert execute(any_rig, second, counting).status == "cancelled"


def test_the_async_client_starts_and_sends(sqlite_rig):
    async def drive():
        settings = sqlite_rig.settings
        urls = {"database_url": settings.database_url, "broker_url": settings.broker_url}
        async with AsyncClient("alice", **urls) as client:
            run_id = (await client.workflows.start("listening", key="a")).run_id
            await client.workflows.send(run_id, "go", 1, key="b")
            return (await client.workflows.latest(run_id)).id

    assert execute(sqlite_rig, asyncio.run(drive()), listening).output == [1]


def test_the_harness_leaves_an_event_to_the_test_until_it_waits_for_the_run(play):
    run = play(listening, {"count": 2, "timeout": 30 * 86400})
    assert run.waits[0].kind == "event"
    send(play.client, run.id, "go", 1)
    assert play.client.wait(run.id).output == [1, None]
    assert list(play.client.stream(run.id))[-1].type == "turn/end"


def test_the_harness_advances_through_each_sleep_and_no_further():
    days = []

    @workflow
    def daily(flow):
        began = flow.now()
        while True:
            flow.step(days.append, (flow.now() - began).days)
            flow.sleep(began + timedelta(days=(flow.now() - began).days + 1))

    with Harness(daily) as harness:
        harness.client.workflows.start("daily", key="a")
        harness.advance(timedelta(days=3, hours=1))
        assert days == [0, 1, 2, 3]
