"""Nothing waits for the database without a deadline, even where the connection is only silent.

The upper bounds on time are loose. They tell a deadline from a hang, or from a sum of deadlines.
"""

import asyncio
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
import sqlalchemy as sa

from onceward import AsyncClient, OutcomeUnknown, Unavailable, WaitTimeout
from onceward.client import waiting
from onceward.models.db import deadlines
from onceward.models.db.batching import Batcher
from onceward.models.db.database import Database
from onceward.models.migrate import migrate
from onceward.models.tables.engine import COOLDOWNS, RUNS
from onceward.service.cleanup.retention import Collector
from onceward.workers.heartbeat import Heartbeat
from tests.console.visiting import visit
from tests.support.cluster import key
from tests.support.proxy import Proxy
from tests.support.replication import query
from tests.support.rig import Rig
from tests.support.waiting import until
from tests.turns.parts import KIB, MIB, Act, acting, agent_of

SECONDS = 1.0


@pytest.fixture
def short_deadline(monkeypatch):
    monkeypatch.setenv("ONCEWARD_STATEMENT_SECONDS", str(SECONDS))


@contextmanager
def proxied(url, redis_url):
    with Proxy(sa.make_url(url).port) as proxy, Rig(proxy.url_of(url), redis_url) as rig:
        yield proxy, rig


@contextmanager
def raises_within(seconds, error):
    began = time.monotonic()
    with pytest.raises(error) as raised:
        yield raised
    assert time.monotonic() - began < seconds


def one(tx):
    return tx.execute(sa.select(1)).scalar()


@pytest.mark.parametrize(
    ("sent", "delivered", "pooled"),
    [
        (b"tool/admitted", False, False),
        (b"tool/admitted", True, False),
        (b"tool/admitted", True, True),
        (b"tool/result", True, False),
        (b"turn/end", False, True),
    ],
)
def test_a_run_whose_connection_goes_silent_ends_with_its_effect_done_once(
    short_deadline, databases, postgres_url, redis_url, sent, delivered, pooled
):
    act = Act()
    url = databases.pooler().url_of(postgres_url) if pooled else postgres_url
    with proxied(url, redis_url) as (proxy, rig):
        run_id = rig.submit("a")
        swallowed = proxy.swallow_next(sent, delivered=delivered)
        rig.in_background(rig.node(acting(act)).execute, run_id).result(60)
        assert swallowed.is_set()
        assert (rig.client.get(run_id).status, len(act.calls)) == ("completed", 1)


@pytest.mark.parametrize("delivered", [True, False])
def test_a_commit_that_gets_no_answer_is_unknown_and_its_key_makes_a_retry_safe(
    short_deadline, postgres_url, redis_url, delivered
):
    with proxied(postgres_url, redis_url) as (proxy, rig):
        rig.client.runs()
        proxy.swallow_next(b"COMMIT\0", delivered=delivered)
        with pytest.raises(OutcomeUnknown):
            rig.client.submit("a", "go", key="k", if_busy="reject")
        assert len(rig.client.runs()) == delivered
        proxy.disconnect()
        rig.client.submit("a", "go", key="k", if_busy="reject")
        assert len(rig.client.runs()) == 1


@pytest.mark.parametrize("way", ["read", "run_statement"])
def test_one_timeout_replaces_every_idle_connection(postgres, way):
    with (
        Proxy(postgres.port) as proxy,
        closing(Database(proxy.url_of(postgres.url), statement_seconds=SECONDS)) as database,
        ThreadPoolExecutor(4) as threads,
    ):
        together = threading.Barrier(4)
        list(threads.map(database.read, [lambda _: together.wait(60)] * 4))
        proxy.swallow()
        with pytest.raises(Unavailable):
            database.read(one) if way == "read" else database.run_statement("SELECT 1", {})
        assert database.read(one) == 1


def test_every_call_to_a_frozen_database_raises_however_many_are_queueing(
    short_deadline, postgres_url, redis_url
):
    with proxied(postgres_url, redis_url) as (proxy, rig), ThreadPoolExecutor(100) as threads:
        run_id = rig.submit("a")
        calls = [lambda: rig.client.get(run_id), lambda: rig.submit("a"), lambda: rig.stop(run_id)]

        async def many_at_once():
            urls = {"database_url": rig.settings.database_url, "broker_url": redis_url}
            async with AsyncClient("alice", **urls) as client:
                submits = (client.submit("a", "go", key=key()) for _ in range(200))
                return await asyncio.gather(*submits, return_exceptions=True)

        proxy.freeze()
        began = time.monotonic()
        futures = [threads.submit(call) for call in calls * 33]
        errors = asyncio.run(many_at_once()) + [future.exception() for future in futures]
        assert all(isinstance(error, Unavailable) for error in errors)
        assert time.monotonic() - began < 15  # Eight at a time, they would take 50 s.
        proxy.thaw()
        assert rig.client.get(run_id).status == "queued"


def test_a_wait_or_stream_keeps_its_own_timeout_on_a_frozen_database(
    postgres_url, redis_url, monkeypatch
):
    monkeypatch.setenv("ONCEWARD_STATEMENT_SECONDS", "100")
    with proxied(postgres_url, redis_url) as (proxy, rig), ThreadPoolExecutor(4) as threads:
        run_id = rig.submit("a")
        stream = rig.client.stream(run_id, timeout=1)
        next(stream)
        monkeypatch.setattr(waiting, "LAST_LOOK_SECONDS", 0.5)

        async def wait():
            urls = {"database_url": rig.settings.database_url, "broker_url": redis_url}
            async with AsyncClient("alice", **urls) as client:
                await client.wait(run_id, timeout=0.2)

        proxy.freeze()
        waits = [
            threads.submit(rig.client.wait, run_id, 0.2),
            threads.submit(list, stream),
            threads.submit(asyncio.run, wait()),
            threads.submit(lambda: list(rig.client.stream(run_id, timeout=0.2))),
        ]
        errors = [type(future.exception(30)) for future in waits]
        assert errors == [WaitTimeout, WaitTimeout, WaitTimeout, Unavailable]


@pytest.mark.long
def test_a_burst_may_queue_for_longer_than_a_statement_may_take(database_url):
    with (
        closing(Database(database_url, connections=1, statement_seconds=SECONDS)) as database,
        ThreadPoolExecutor(30) as threads,
    ):
        list(threads.map(lambda _: database.transact("", lambda _: time.sleep(0.05)), range(30)))


@pytest.mark.parametrize("silent_at", [b"BEGIN", b"COMMIT\0"])
def test_the_heartbeat_gets_past_a_silent_connection_before_its_leases_lapse(
    postgres_url, redis_url, silent_at
):
    act = Act(gated=True)
    with proxied(postgres_url, redis_url) as (proxy, rig):
        node, run_id = rig.node(acting(act)), rig.submit("a")
        executing = rig.in_background(node.execute, run_id)
        act.started()
        heartbeat, lease = Heartbeat(node.runtime, None), sa.select(RUNS.c.lease_until)
        heartbeat.beat()
        ((before,),) = rig.rows(lease)
        swallowed = proxy.swallow_next(silent_at)
        heartbeat.beat()
        ((after,),) = rig.rows(lease)
        assert swallowed.is_set()
        assert before < after < before + timedelta(seconds=7.5)
        act.gate.set()
        assert executing.result(60) == "completed"


def test_a_batch_that_is_stuck_holds_up_only_its_own_members():
    stuck, release = threading.Event(), threading.Event()

    def serve(items):
        if "stuck" in items:
            stuck.set()
            release.wait(60)
        return [item.upper() for item in items]

    batcher = Batcher(serve)
    with ThreadPoolExecutor(101) as threads:
        first = threads.submit(batcher, "stuck")
        stuck.wait(60)
        items = [f"n{n}" for n in range(100)]
        assert list(threads.map(batcher, items, timeout=30)) == [item.upper() for item in items]
        assert not first.done()
        release.set()
    assert (first.result(), batcher("later")) == ("STUCK", "LATER")


def test_a_statement_that_was_given_up_does_not_go_on_waiting_in_the_server(
    short_deadline, postgres_url, redis_url
):
    with Rig(postgres_url, redis_url) as rig, psycopg.connect(postgres_url) as application:
        rig.submit("a", session="s")
        application.execute("SELECT FROM onceward_sessions FOR UPDATE")
        with pytest.raises(Unavailable):
            rig.submit("a", session="s")
        blocked = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = "
        until(lambda: not query(postgres_url, f"{blocked} current_database()"))


def test_writers_give_up_on_a_sqlite_that_another_process_keeps_locked(
    short_deadline, sqlite_url, redis_url
):
    with Rig(sqlite_url, redis_url) as rig, ThreadPoolExecutor(30) as threads:
        run_id = rig.submit("a")
        with closing(sqlite3.connect(rig.backend.database.path)) as other:
            other.execute("BEGIN IMMEDIATE")
            submits = [threads.submit(rig.submit, "a") for _ in range(30)]
            with raises_within(15, Unavailable):  # One after another, they would take 30 s.
                raise [future.exception() for future in submits][-1]
            assert {type(future.exception()) for future in submits} == {Unavailable}
            assert rig.client.get(run_id).status == "queued"
        rig.submit("a")


def test_a_statement_that_never_ends_is_stopped(database_url):
    endless = "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i FROM n) SELECT max(i) FROM n"
    with closing(Database(database_url, statement_seconds=0.3)) as database:
        with raises_within(15, Unavailable):
            database.read(lambda tx: tx.execute(sa.text(endless)).all())
        with deadlines.bulk():
            assert database.read(one) == 1


@pytest.mark.long
def test_migrations_erasure_and_gc_may_take_longer(short_deadline, postgres_url, redis_url):
    slow = f"PERFORM pg_sleep({SECONDS * 1.2}); RETURN NULL;"
    query(
        postgres_url,
        f"CREATE FUNCTION slow() RETURNS trigger AS 'BEGIN {slow} END' LANGUAGE plpgsql",
    )
    query(postgres_url, "CREATE TRIGGER slow AFTER DELETE ON onceward_runs EXECUTE FUNCTION slow()")
    with Rig(postgres_url, redis_url) as rig:
        for session in ("erased", "old"):
            rig.run(agent_of("hello"), session=session)
        assert rig.client.erase_session("erased").runs == 1
        rig.advance(100)
        assert Collector(rig.backend, timedelta(seconds=1)).collect().removed.runs == 1
        with psycopg.connect(postgres_url) as other:
            other.execute("LOCK onceward_alembic_version")
            migrating = rig.in_background(migrate, postgres_url)
            other.execute("SELECT pg_sleep(%s)", [SECONDS * 1.5])
        assert migrating.result(60) is False


def test_a_callers_own_transaction_has_no_deadline_of_ours(short_deadline, postgres_url, redis_url):
    with Rig(postgres_url, redis_url) as rig, psycopg.connect(postgres_url) as other:
        rig.submit("a", session="s")
        other.execute("SELECT FROM onceward_sessions FOR UPDATE")
        rig.in_background(other.execute, f"SELECT pg_sleep({SECONDS * 1.5}); COMMIT")
        with sa.create_engine(rig.backend.database.url, poolclass=sa.NullPool).begin() as own:
            rig.submit("a", session="s", transaction=own)
            assert own.exec_driver_sql("SHOW statement_timeout").scalar() == "0"
        assert len(rig.client.runs()) == 2


def test_the_console_says_that_a_frozen_database_is_unavailable(
    short_deadline, postgres_url, redis_url
):
    with proxied(postgres_url, redis_url) as (proxy, rig):
        site = visit(rig.backend)
        assert site.get("/").status_code == 200
        proxy.freeze()
        page = rig.in_background(site.get, "/").result(30)
        assert (page.status_code, "no answer in" in page.text) == (503, True)


def test_many_rows_are_sent_as_one_statement(postgres_url):
    """Silence in the midst of a pipeline would leave the server waiting with its locks for ever."""
    rows = [{"model": name, "until": datetime.now(UTC)} for name in "ab"]

    def write(tx):
        tx.execute(COOLDOWNS.insert(), rows)
        pid = tx.connection.connection.driver_connection.info.backend_pid
        return query(postgres_url, "SELECT query FROM pg_stat_activity WHERE pid = %s", pid)

    with closing(Database(postgres_url)) as database:
        ((sent,),), _ = database.transact("", write)
    assert "$4" in sent


def test_a_transaction_that_got_only_half_of_a_statement_is_ended(
    short_deadline, postgres_url, redis_url
):
    def write(tx):
        tx.execute(RUNS.update().values(parked=False))
        tx.execute(RUNS.update().values(lacking="x" * MIB + "cut here" * KIB + "x" * MIB))

    with proxied(postgres_url, redis_url) as (proxy, rig):
        run_id = rig.submit("a")
        proxy.swallow_next(b"cut here")
        with pytest.raises(Unavailable):
            rig.backend.commit("test", write)
        rig.rows(sa.select(1))
        assert rig.in_background(rig.resume, agent_of("hi"), run_id).result(30).ended


def test_a_claim_whose_reply_has_not_come_is_renewed_meanwhile(postgres_url, redis_url):
    """Its lease would otherwise lapse just as the statement's deadline passed."""
    lease = sa.select(RUNS.c.lease_until).where(RUNS.c.lease_until.is_not(None))
    with proxied(postgres_url, redis_url) as (proxy, rig):
        node, run_id = rig.node(agent_of("hello")), rig.submit("a")
        node.execute(rig.submit("a"))  # A process's first claim is more than one statement.
        proxy.swallow_next(b"model/request", delivered=True)
        executing = rig.in_background(node.execute, run_id)
        before = until(lambda: rig.rows(lease))
        Heartbeat(node.runtime, None).beat()
        assert rig.rows(lease) > before
        proxy.disconnect()
        assert executing.result(60) == "completed"
