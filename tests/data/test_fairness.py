"""The limit on an owner's concurrent runs."""

from collections import deque

import pytest
import sqlalchemy as sa

from onceward.core.engine.wakeups import TurnWakeUp
from onceward.models.tables.engine import RUNS
from onceward.testing.local_broker import LocalBroker
from onceward.workers.sweeper import BATCH, Sweeper
from tests.data.parts import TALKER
from tests.delegates.family import helper, lead_of
from tests.support.cluster import Cluster, key
from tests.support.waiting import until
from tests.turns.parts import LEASE, Act, acting


class Line:
    """Nodes under one limit, and the wake-ups that they publish."""

    def __init__(self, rig, folder):
        self.rig, self.url, self.wakeups = rig, f"filesystem://{folder}", deque()

    def node(self, limit, *agents):
        self.rig.settings = self.rig.settings.model_copy(update={"runs_per_owner": limit})
        node = self.rig.node(*agents)
        broker = node.runtime.backend.broker = LocalBroker(self.url)
        broker.wakeups = self.wakeups
        return node

    def deliver(self, node):
        """With no sweeper. Returns the runs that were woken, in order."""
        woken = []
        while self.wakeups:
            if isinstance(wakeup := self.wakeups.popleft(), TurnWakeUp):
                woken.append(wakeup.run_id)
                node.execute(wakeup.run_id)
            else:
                node.do_chore(wakeup)
        return woken

    def sweep(self, node):
        Sweeper(node.runtime, node.agents).sweep()
        return self.deliver(node)

    def statuses(self):
        return sorted(status for (status,) in self.rig.rows(sa.select(RUNS.c.status)))

    def occupy(self, backlog):
        """Under a limit of 1: a run whose worker is inside its tool, and a parked backlog."""
        self.act = Act(gated=True, recovery="read_only")
        self.agent = acting(self.act)
        node = self.node(1, self.agent, TALKER)
        self.first = self.rig.in_background(node.execute, self.rig.submit(self.agent))
        self.act.started()
        parked = [self.rig.submit(TALKER) for _ in range(backlog)]
        assert [node.execute(it) for it in parked] == ["parked"] + ["skipped"] * (backlog - 1)
        return node, parked

    def release(self):
        self.act.gate.set()
        assert self.first.result(60) == "completed"


@pytest.fixture
def line(rig, tmp_path):
    return Line(rig, tmp_path / "broker")


def test_the_limit_holds_when_workers_race(rig, line):
    act = Act(gated=True)
    agent = acting(act)
    nodes = [line.node(2, agent) for _ in range(6)]
    ids = [rig.submit(agent) for _ in nodes]
    racing = [rig.in_background(n.execute, run_id) for n, run_id in zip(nodes, ids, strict=True)]
    until(lambda: sum(it.done() for it in racing) + len(act.calls) == 6)
    assert (len(act.calls), line.statuses()) == (2, ["queued"] * 4 + ["running"] * 2)
    act.gate.set()
    until(lambda: all(it.done() for it in racing))
    line.deliver(nodes[0])
    assert line.statuses() == ["completed"] * 6
    assert sorted(context.run_id for context in act.contexts) == sorted(ids)


def test_another_owner_passes_a_parked_backlog_which_then_finishes(rig, line):
    node, parked = line.occupy(5)
    other = rig.client.for_owner("bob").submit("talker", "go", key=key()).run_id
    assert node.execute(other) == "completed"
    rig.advance(3)
    assert line.sweep(node) == []
    line.release()
    assert sorted(line.deliver(node)) == sorted(parked)
    assert line.statuses() == ["completed"] * 7


def test_another_owner_overtakes_the_wake_ups_that_a_parked_backlog_left_in_the_queue(rig, line):
    node, parked = line.occupy(1)
    broker = node.runtime.backend.broker = rig.backend.broker
    broker.publish([TurnWakeUp(parked[0], "talker")] * BATCH)
    rig.client.for_owner("bob").submit("talker", "go", key=key())
    for _ in range(2):
        rig.advance(3)
        Sweeper(node.runtime, node.agents).sweep()
        assert broker.depth("talker", urgent=True) == 1
    line.release()


def test_the_sweeper_wakes_parked_runs_that_a_dying_worker_did_not(rig, line):
    node, _ = line.occupy(2)
    line.release()
    rig.crash_at(line.node(1, TALKER), line.wakeups.pop().run_id, "after commit end")
    assert (line.deliver(node), "queued" in line.statuses()) == ([], True)
    line.sweep(node)
    assert line.statuses() == ["completed"] * 3


def test_a_dead_workers_run_is_taken_over_at_the_limit_and_the_backlog_follows(rig, line):
    agent = acting(Act(recovery="read_only"))
    rig.crash_at(line.node(1, agent), rig.submit(agent), "after dispatch act")
    node = line.node(1, agent)
    assert node.execute(rig.submit(agent)) == "parked"
    rig.advance(LEASE)
    line.sweep(node)
    assert line.statuses() == ["completed"] * 2


def test_parked_runs_start_once_the_setting_is_removed(line):
    line.occupy(3)
    line.sweep(line.node(None, TALKER))
    assert line.statuses() == ["completed"] * 3 + ["running"]
    line.release()


def test_a_parked_run_is_stopped_without_waiting_its_turn(rig, line):
    node, parked = line.occupy(2)
    rig.stop(parked[0])
    assert rig.do_chores(node) == ["cancelled"]
    line.release()
    assert line.deliver(node) == parked[1:]


def test_under_a_limit_of_one_a_child_runs_and_goes_before_the_backlog(rig, line):
    lead = lead_of(helper())
    node, other = line.node(1, lead, TALKER), line.node(1, lead, TALKER)
    parent, backlog = rig.submit(lead), [rig.submit(TALKER) for _ in range(3)]
    blocker = Act(gated=True)
    busy = line.node(1, acting(blocker))
    assert node.execute(parent) == "waiting"
    child = line.wakeups.pop().run_id
    blocking = rig.in_background(busy.execute, rig.submit("a"))
    blocker.started()
    assert other.execute(child) == "parked"
    blocker.gate.set()
    blocking.result(60)
    woken = line.deliver(node)
    assert (woken[0], set(woken)) == (child, {child, parent, *backlog})
    assert line.statuses() == ["completed"] * 6


def test_a_real_worker_serves_one_owner_while_anothers_backlog_would_fill_it(
    postgres_url, redis_url, tmp_path
):
    with Cluster(
        postgres_url, redis_url, tmp_path, env={"ONCEWARD_RUNS_PER_OWNER": "2"}
    ) as cluster:
        backlog = [cluster.submit("once", "bulk", metadata={"gated": True}) for _ in range(30)]
        cluster.worker("tests.fleet.app:fleet", "--concurrency", 3)
        bob = cluster.client.for_owner("bob")
        assert bob.wait(bob.submit("once", "one", key=key()).run_id, 60).status == "completed"
        cluster.world.wait_for("bulk", 2)
        assert cluster.world.count("bulk") == 2
        cluster.world.open("bulk")
        assert {cluster.ended(run_id).status for run_id in backlog} == {"completed"}
        assert sorted(cluster.world.entries("bulk")) == sorted(backlog)
