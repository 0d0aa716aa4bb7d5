import asyncio
import threading

import pytest
import redis
import sqlalchemy as sa

from onceward import (
    Agent,
    AsyncClient,
    Attachment,
    Client,
    InvalidCommand,
    Limits,
    Unavailable,
    WaitTimeout,
)
from onceward.client import polling, waiting
from onceward.client.awaitable import THREADS
from onceward.models.migrate import migrate
from onceward.testing import Call, ScriptedModel
from tests.client.agents import CAREFUL, PLAIN, busy, speaking
from tests.support.cluster import key
from tests.support.rig import Rig
from tests.support.waiting import until


def test_a_wait_is_woken_by_the_end_and_by_no_commit_before_it(rig, no_polling, reads, monkeypatch):
    monkeypatch.setattr(waiting, "_SUBSCRIBE_SECONDS", 60)
    agent = busy(5)
    run_id = rig.submit(agent)
    done = reads(rig.client)
    waited = rig.in_background(rig.client.wait, run_id)
    until(lambda: done)
    rig.node(agent).execute(run_id)
    assert waited.result(60).text == "Done."
    assert len(done) == 2


def test_a_wait_returns_for_an_approval_but_not_for_one_already_given(rig, no_polling):
    run_id = rig.submit(CAREFUL)
    waited = rig.in_background(rig.client.wait, run_id)
    rig.node(CAREFUL).execute(run_id)
    [approval] = waited.result(60).waits
    rig.client.approve(run_id, approval.id, key=key())
    with pytest.raises(WaitTimeout):
        rig.client.wait(run_id, timeout=0.1)
    waited = rig.in_background(rig.client.wait, run_id)
    rig.node(CAREFUL).execute(run_id)
    assert waited.result(60).status == "completed"


@pytest.mark.parametrize("timeout", [0, 0.1])
def test_running_out_says_that_no_worker_serves_the_agent(any_rig, timeout):
    run_id = any_rig.submit("suport")
    with pytest.raises(TimeoutError, match="No worker serves the agent 'suport'"):
        any_rig.client.wait(run_id, timeout=timeout)


@pytest.mark.parametrize("timeout", ["5", float("nan")])
def test_a_timeout_must_be_a_number(any_rig, timeout):
    with pytest.raises(InvalidCommand, match="timeout"):
        any_rig.client.wait(any_rig.submit(PLAIN), timeout=timeout)


@pytest.mark.parametrize("broker", ["filesystem", "dead redis"])
def test_without_signals_waits_and_streams_still_end(sqlite_url, tmp_path, request, reads, broker):
    url = f"filesystem://{tmp_path}/spool"
    if broker == "dead redis":
        server = request.getfixturevalue("own_redis")
        server.kill()
        url = server.url
    with Rig(sqlite_url, url) as rig:
        run_id = rig.submit(PLAIN)
        stream = rig.client.stream(run_id)
        next(stream)
        done = reads(rig.client)
        waited = rig.in_background(rig.client.wait, run_id)
        until(lambda: len(done) > 1)
        rig.node(PLAIN).execute(run_id)
        assert waited.result(60).text == "Hello."
        assert "".join(item.text for item in stream) == "Hello."


def test_without_signals_a_wait_sees_that_a_grandchild_needs_a_person(sqlite_url, tmp_path):
    def above(child):
        model = ScriptedModel([Call(child.name, task="Go")])
        return Agent(f"above_{child.name}", model=model, tools=[child.as_delegate()])

    middle = above(CAREFUL)
    top = above(middle)
    with Rig(sqlite_url, f"filesystem://{tmp_path}/spool") as rig:
        node = rig.node(top)
        watches = polling.poller_of(rig.client._scope.backend)._watches
        waited = rig.in_background(rig.client.wait, rig.submit(top))
        for count, agent in enumerate((top, middle, CAREFUL), 1):
            until(lambda count=count: sum(it.version != -1 for it in list(watches)) == count)
            [run] = rig.client.runs(agent=agent.name)
            node.execute(run.id)
        assert waited.result(60).blocked_by


def test_a_wait_gives_exactly_what_get_does(rig):
    file = Attachment(data=b"x", media_type="text/plain")
    stopped = rig.submit(PLAIN)
    rig.stop(stopped)
    rig.do_chores(rig.node(PLAIN))
    runs = [
        rig.client.get(stopped),
        rig.run(busy(1), metadata={"nul": "\0"}),
        rig.run(busy(1), limits=Limits(steps=1)),
        rig.run(PLAIN, attachments=[file]),
    ]
    assert [repr(rig.client.wait(run.id)) for run in runs] == list(map(repr, runs))


def test_a_wait_rides_out_a_database_restart(own_postgres, redis_url, reads):
    url = own_postgres.create_database(None)
    migrate(url)
    with Rig(url, redis_url) as rig:
        run_id = rig.submit(PLAIN)
        own_postgres.stop()
        done = reads(rig.client)
        waited = rig.in_background(rig.client.wait, run_id)
        until(lambda: len(done) > 1)
        own_postgres.start()
        rig.node(PLAIN).execute(run_id)
        assert waited.result(60).status == "completed"


def test_a_long_outage_is_reported(sqlite_rig, monkeypatch):
    def away(work):
        raise Unavailable("The database is away.")

    run_id = sqlite_rig.submit(PLAIN)
    monkeypatch.setattr(sqlite_rig.client._scope.backend.database, "read", away)
    with pytest.raises(WaitTimeout, match="The database is away"):
        sqlite_rig.client.wait(run_id, timeout=0)
    monkeypatch.setattr(waiting, "OUTAGE_SECONDS", 0.05)
    with pytest.raises(Unavailable):
        sqlite_rig.client.wait(run_id)


def test_a_cancelled_wait_leaves_nothing_watched(any_rig, any_database_url, redis_url):
    client = AsyncClient("alice", database_url=any_database_url, broker_url=redis_url)
    watches = polling.poller_of(client._sync._scope.backend)._watches

    async def main():
        async with client:
            task = asyncio.create_task(client.wait(any_rig.submit(PLAIN)))
            await asyncio.to_thread(until, lambda: watches)
            task.cancel()
            await asyncio.wait([task])

    asyncio.run(main())
    assert not watches


@pytest.mark.long
def test_a_thousand_waits_and_streams_share_a_few_threads_connections_and_polls(
    postgres_url, redis_url, reads, monkeypatch
):
    monkeypatch.setattr(polling, "SECONDS_WITH_SIGNALS", 0.05)
    monkeypatch.setattr(polling, "_REST_RATIO", 0)
    polls, poll = [], polling._poll
    monkeypatch.setattr(polling, "_poll", lambda b, w: (poll(b, w), polls.append(len(w))))
    client = AsyncClient("alice", database_url=postgres_url, broker_url=redis_url)
    done = reads(client)
    backends = sa.text("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()")

    async def text_of(run_id):
        return "".join([item.text async for item in client.stream(run_id)])

    def reads_in_three_polls():
        start, before = len(polls), len(done)
        until(lambda: len(polls) >= start + 3)
        return len(done) - before - (len(polls) - start)

    def watch_and_finish(rig, run_ids, threads):
        until(lambda: polls and polls[-1] == 1000)
        until(lambda: reads_in_three_polls() == 0, what="idle watchers to cost one read a poll")
        assert threading.active_count() - threads <= THREADS + 4
        assert rig.rows(backends)[0][0] <= 8 + 2
        with redis.Redis.from_url(redis_url) as server:
            db = redis_url.rpartition("/")[2]
            assert sum(it["db"] == db for it in server.client_list()) <= THREADS + 5
        node = rig.node(PLAIN)
        for run_id in run_ids:
            node.execute(run_id)

    async def main(rig):
        async with client:
            run_ids = [rig.submit(PLAIN) for _ in range(50)]
            threads = threading.active_count()
            streams = asyncio.gather(*map(text_of, run_ids * 10))
            waits = asyncio.gather(*map(client.wait, run_ids * 10))
            await asyncio.to_thread(watch_and_finish, rig, run_ids, threads)
            assert await streams == [run.text for run in await waits] == ["Hello."] * 500

    with Rig(postgres_url, redis_url) as rig:
        asyncio.run(main(rig))


def test_live_text_costs_a_reader_no_database_read(
    any_rig, any_database_url, redis_url, no_polling, reads
):
    puppet, run_id, node = speaking(any_rig)
    node.runtime.backend.broker.flush(60)
    with Client("alice", database_url=any_database_url, broker_url=redis_url) as client:
        deltas = (item.text for item in client.stream(run_id, timeout=60) if item.text)
        done = reads(client)
        for word in map(str, range(20)):
            puppet.say(word)
            assert next(deltas) == word
        assert len(done) < 10
        deltas.close()
    puppet.finish("")
