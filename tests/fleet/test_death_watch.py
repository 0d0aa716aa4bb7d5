"""The watch for dead workers, tick by tick, on real servers and a clock that the test moves."""

import logging
from contextlib import closing
from types import SimpleNamespace

import pytest

from onceward.adapters.broker.client import Broker
from onceward.models.engine import workers
from onceward.models.engine.workers import Presence
from onceward.models.tables.engine import WORKERS
from onceward.workers import deaths
from onceward.workers.deaths import DeathWatch
from onceward.workers.heartbeat import Heartbeat
from onceward.workers.periodic import Periodic
from tests.support.proxy import Proxy
from tests.support.rig import Rig
from tests.support.waiting import until
from tests.turns.parts import LEASE, Act, acting


class Watcher:
    """As much of a worker as watches others, and is watched."""

    def __init__(self, rig, agent=None):
        self.node = rig.node(agent or acting(Act()))
        self.runtime = self.node.runtime
        self.watch = DeathWatch(self.runtime, self.announce)
        self.heartbeat = Heartbeat(self.runtime, self.presence)
        self.runtime.may_take_over = self.heartbeat.may_take_over
        self.watch.start()
        until(lambda: self.watch.broker_id)

    def presence(self):
        name, broker_id = self.runtime.name, self.watch.broker_id
        return Presence(name=name, agents=[], slots=1, busy=0, state="serving", broker_id=broker_id)

    def announce(self):
        self.runtime.backend.commit("test", lambda tx: workers.announce(tx, self.presence(), 600))

    def survey(self):
        for _ in range(4):
            self.watch.tick()

    def die(self):
        name, broker = self.runtime.name, self.runtime.backend.broker
        broker.close()
        with closing(Broker(self.runtime.settings.broker_url)) as other:
            until(lambda: not other.count_subscribers([name]).counts[name])


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(at=0.0, now=lambda: clock.at)
    monkeypatch.setattr(deaths, "clock", clock)
    return clock


def living(rig):
    return {it.presence.name for it in rig.backend.read(workers.list_workers) if it.alive}


@pytest.mark.parametrize(("setting", "seconds"), [("", 0.5), ("30", 30)])
def test_workers_that_die_together_as_they_start_are_dead_after_the_takeover_time(
    database_url, redis_url, clock, monkeypatch, setting, seconds
):
    monkeypatch.setenv("ONCEWARD_TAKEOVER_SECONDS", setting)
    with Rig(database_url, redis_url) as rig:
        survivor, *others = (Watcher(rig) for _ in range(3))
        survivor.survey()
        for other in others:
            other.announce()
            other.die()
        survivor.survey()
        clock.at = seconds - 0.01
        survivor.survey()
        assert len(living(rig)) == 3
        clock.at = seconds
        survivor.survey()
        assert living(rig) == {survivor.runtime.name}


def test_a_heartbeat_that_commits_late_does_not_leave_a_lost_subscription_claimed(
    sqlite_url, own_redis
):
    with Rig(sqlite_url, own_redis.url) as rig:
        worker = Watcher(rig)
        worker.survey()
        before = worker.presence()
        own_redis.kill()
        until(lambda: worker.watch.broker_id is None)
        worker.survey()
        rig.backend.commit("test", lambda tx: workers.announce(tx, before, 600))
        worker.survey()
        assert rig.rows(WORKERS.select())[0].broker_id is None


@pytest.mark.parametrize("holder_lives", [True, False])
def test_a_worker_that_starts_just_after_an_outage_leaves_live_workers_their_runs(
    sqlite_rig, holder_lives
):
    """The server's uptime shows neither a promotion, nor a freeze, nor SQLite's long lock."""
    rig, agent = sqlite_rig, acting(Act(recovery="read_only"))
    holder, run_id = Watcher(rig, agent), rig.submit(agent)
    holder.heartbeat.start()
    rig.crash_at(holder.node, run_id, "after dispatch act")
    rig.advance(LEASE)
    if not holder_lives:
        holder.die()
    newcomer = Watcher(rig, agent)
    newcomer.heartbeat.start(after_outage=newcomer.watch.others_are_cut_off())
    assert newcomer.node.execute(run_id) == ("skipped" if holder_lives else "completed")


def test_an_outage_of_the_database_is_logged_once(postgres_url, redis_url, postgres, caplog):
    caplog.set_level(logging.INFO, "onceward.workers")
    with Proxy(postgres.port) as proxy, Rig(proxy.url_of(postgres_url), redis_url) as rig:
        watch, ticks = Watcher(rig).watch, []
        watch.tick()
        with Proxy(postgres.port) as gone:
            proxy.target = gone.port
        proxy.disconnect()
        thread = Periodic("watch", 0.001, lambda: ticks.append(1) or watch.tick())
        thread.start()
        try:
            until(lambda: len(ticks) > 10)
            proxy.target = postgres.port
            until(lambda: "works again" in caplog.text)
        finally:
            thread.stop()
    assert (caplog.text.count("is failing"), caplog.text.count("works again")) == (1, 1)
