"""A primary with a synchronous standby, as managed services run them."""

from contextlib import closing

import pytest
import sqlalchemy as sa

from onceward import OutcomeUnknown, Unavailable
from onceward.models.db.database import Database
from onceward.models.migrate import migrate
from tests.support.pgbouncer import PgBouncer
from tests.support.replication import ReplicatedPostgres, query
from tests.support.rig import Rig
from tests.support.waiting import until
from tests.turns.parts import LEASE, Act, acting, at


@pytest.fixture(scope="module")
def pair():
    with ReplicatedPostgres() as pair:
        yield pair


@pytest.fixture
def url(pair):
    pair.start_standby()
    pair.move_name()
    migrate(url := pair.create_database())
    return url


def awaiting_standby(pair):
    waiting = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
    return [pid for (pid,) in query(pair.primary.url, waiting)]


def cut_short(pair, how):
    """End a commit's wait for the standby, which leaves it visible on the primary alone."""
    (pid,) = until(lambda: awaiting_standby(pair))
    query(pair.primary.url, f"SELECT pg_{how}_backend({pid})")
    until(lambda: pid not in awaiting_standby(pair))


def test_workers_and_clients_find_the_new_primary_once_the_name_has_moved(pair, url, redis_url):
    act = Act(gated=True)
    with Rig(url, redis_url) as rig:
        run_id = rig.submit("a")
        rig.in_background(rig.node(acting(act)).execute, run_id)
        act.started()
        waiting = rig.in_background(rig.client.wait, run_id, 60)
        pair.switch_over(name_moves_after=None)
        act.gate.set()
        with pytest.raises(Unavailable, match="standby"):
            rig.stop(run_id)
        pair.move_name()
        assert (waiting.result(60).status, len(act.calls)) == ("completed", 1)
        assert rig.run(acting(Act())).status == "completed"


def test_a_url_with_both_hosts_follows_the_primary_there_and_back(pair, url, redis_url):
    with Rig(pair.both_hosts(url), redis_url) as rig:
        node = rig.node(acting(act := Act()))
        for turns in (1, 2):
            node.execute(rig.submit("a"))
            assert len(act.calls) == turns
            pair.switch_over()
        assert [run.status for run in rig.client.runs()] == ["completed"] * 2


@pytest.mark.parametrize("options", ["", "?target_session_attrs=any"])
def test_a_client_may_read_from_a_standby(pair, url, redis_url, options):
    standby = pair.standby.database_url(sa.make_url(url).database) + options
    with Rig(url, redis_url) as rig, Rig(standby, redis_url) as reader:
        run = rig.run(acting(Act()))
        replayed = "SELECT 1 FROM pg_stat_replication WHERE replay_lsn >= %s"
        ((written,),) = query(url, "SELECT pg_current_wal_lsn()")
        until(lambda: query(url, replayed, written))
        assert (reader.client.runs(), reader.client.wait(run.id, 60).text) == ([run], "done")
        with pytest.raises(Unavailable, match="standby"):
            reader.submit("a")


@pytest.mark.long
def test_a_primary_that_is_only_made_read_only_is_left_too(pair, url, postgres):
    port = sa.select(sa.func.inet_server_port())
    url = pair.proxy.url_of(pair.primary.url)
    with closing(Database(url)) as writer, closing(Database(url)) as reader:
        writer.read(lambda tx: tx.execute(port).scalar())
        try:
            query(pair.primary.url, "ALTER SYSTEM SET default_transaction_read_only = on")
            query(pair.primary.url, "SELECT pg_reload_conf()")
            fenced = sa.text("SHOW transaction_read_only")
            until(lambda: writer.read(lambda tx: tx.execute(fenced).scalar()) == "on")
            assert reader.read(lambda tx: tx.execute(port).scalar()) == pair.primary.port
            pair.proxy.target = postgres.port
            writer.transact("", lambda tx: tx.execute(sa.text("CREATE TEMP TABLE written ()")))
            until(lambda: reader.read(lambda tx: tx.execute(port).scalar()) == postgres.port)
        finally:
            query(pair.primary.url, "ALTER SYSTEM RESET default_transaction_read_only")
            query(pair.primary.url, "SELECT pg_reload_conf()")


@pytest.mark.long
def test_a_worker_refuses_a_standby_and_uses_it_through_a_pooler_once_promoted(pair, url):
    recovering = sa.select(sa.func.pg_is_in_recovery())
    with PgBouncer(pair.standby) as pooler:
        url = pooler.url_of(pair.standby.url)
        with closing(Database(url, primary_only=True)) as database:
            with pytest.raises(Unavailable, match="standby"):
                database.read(lambda tx: None)
            pair.switch_over()
            assert not database.read(lambda tx: tx.execute(recovering).scalar())


@pytest.mark.parametrize("how", ["cancel", "terminate"])
def test_an_admission_that_the_standby_lacks_is_never_dispatched(pair, url, redis_url, how):
    act = Act()
    with Rig(url, redis_url) as rig:
        agent, run_id = acting(act), rig.submit("a")
        node = rig.node(agent)
        at(node, "before commit", pair.standby.stop, nth=2)
        executing = rig.in_background(node.execute, run_id)
        cut_short(pair, how)
        until(lambda: "tool/admitted" in rig.types(run_id))
        until(lambda: act.calls or awaiting_standby(pair))
        assert act.calls == []

        pair.fail_over()
        executing.result(60)
        assert (rig.resume(agent, run_id, after=LEASE).status, len(act.calls)) == ("completed", 1)


@pytest.mark.long
def test_an_admission_that_timed_out_is_dispatched_once_when_the_standby_is_back(
    pair, url, redis_url, monkeypatch
):
    monkeypatch.setenv("ONCEWARD_STATEMENT_SECONDS", "1")
    act = Act()
    with Rig(url, redis_url) as rig:
        node, run_id = rig.node(acting(act)), rig.submit("a")
        at(node, "before commit", pair.standby.stop, nth=2)
        executing = rig.in_background(node.execute, run_id)
        reading_back = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
        until(lambda: query(pair.primary.url, reading_back))
        assert act.calls == []
        pair.start_standby()
        assert (executing.result(60), len(act.calls)) == ("completed", 1)


def test_a_receipt_is_not_given_again_until_the_standby_has_its_command(pair, url, redis_url):
    with Rig(url, redis_url) as rig:

        def submit():
            return rig.client.submit("a", "go", key="k", if_busy="reject")

        pair.standby.stop()
        first = rig.in_background(submit)
        cut_short(pair, "cancel")
        assert isinstance(first.exception(60), OutcomeUnknown)
        again = rig.in_background(submit)
        until(lambda: again.done() or awaiting_standby(pair))
        assert not again.done()
        pair.start_standby()
        assert [run.id for run in rig.client.runs()] == [again.result(60).run_id]


def test_a_submit_that_is_waiting_for_the_standby_is_unknown_and_not_refused(
    pair, url, redis_url, monkeypatch
):
    monkeypatch.setenv("ONCEWARD_STATEMENT_SECONDS", "1")
    with Rig(url, redis_url) as rig:
        pair.standby.stop()
        with pytest.raises(OutcomeUnknown):
            rig.submit("a")
        pair.start_standby()
        until(rig.client.runs)
