"""When a worker counts as dead, and what may then be done to its runs."""

from contextlib import closing
from types import SimpleNamespace

import sqlalchemy as sa

from onceward.models.engine import workers
from onceward.models.tables.engine import ADMISSIONS, WORKERS
from onceward.workers import deaths
from onceward.workers.worker import Worker
from tests.fleet.test_death_watch import Watcher, living
from tests.proof import poison_app
from tests.support.rig import Rig
from tests.support.waiting import until
from tests.turns.parts import LEASE, Act, acting


def declare_dead(rig, watcher):
    name, broker_id = watcher.runtime.name, watcher.watch.broker_id
    return rig.backend.commit("death", lambda tx: workers.declare_dead(tx, name, broker_id))


def test_a_death_ends_the_lease_at_once_and_shortens_no_admission(sqlite_rig):
    rig, agent = sqlite_rig, acting(Act())
    holder, run_id, heir = Watcher(rig, agent), rig.submit(agent), rig.node(agent)
    heir.runtime.may_take_over = lambda: False  # As in its first lease after an outage.
    holder.announce()
    rig.crash_at(holder.node, run_id, "after dispatch act")
    admitted = rig.rows(sa.select(ADMISSIONS))
    assert declare_dead(rig, holder) == 1
    assert heir.execute(run_id) == "reconciling"
    assert rig.rows(sa.select(ADMISSIONS)) == admitted


def test_a_worker_that_has_said_that_it_lost_redis_is_not_declared_dead(sqlite_rig):
    rig, holder = sqlite_rig, Watcher(sqlite_rig)
    holder.announce()
    rig.write(WORKERS.update().values(broker_id=None))
    assert (declare_dead(rig, holder), living(rig)) == (None, {holder.runtime.name})


def test_a_worker_that_is_slow_to_come_back_after_redis_restarts_is_not_dead(
    sqlite_url, own_redis, monkeypatch
):
    clock = SimpleNamespace(at=0.0, now=lambda: clock.at)
    monkeypatch.setattr(deaths, "clock", clock)
    with Rig(sqlite_url, own_redis.url) as rig:
        quick, slow = Watcher(rig), Watcher(rig)
        slow.announce()
        quick.survey()
        own_redis.kill()
        slow.runtime.backend.broker.close()
        until(lambda: quick.watch.broker_id is None)
        quick.survey()
        own_redis.start()
        broker = quick.runtime.backend.broker
        until(lambda: quick.watch.broker_id and broker.count_subscribers([slow.runtime.name]))
        for _ in range(3):
            quick.survey()
            clock.at += 60
        assert living(rig) == {quick.runtime.name, slow.runtime.name}


def test_a_worker_asks_its_heartbeat_before_it_takes_over(sqlite_rig):
    rig = sqlite_rig
    run_id = rig.crash(poison_app.agent, "after dispatch", text="hello")
    rig.advance(LEASE)
    worker = Worker("tests.proof.poison_app", rig.settings)
    with closing(worker.handlers.runtime.backend):
        worker.heartbeat.start(after_outage=True)
        assert worker.handlers.execute(run_id) == "skipped"
