"""What the sweeper publishes, read from the real queues."""

import json
from base64 import b64decode

import pytest
import redis

from onceward.testing import Call
from onceward.workers import sweeper
from onceward.workers.sweeper import Sweeper
from tests.turns.parts import LEASE, Act, acting, agent_of

LATER = 5
"""Seconds after which a wake-up that did nothing counts as lost."""


@pytest.fixture
def server(redis_url):
    with redis.Redis.from_url(redis_url) as server:
        yield server


def messages(server):
    return [m for queue in server.scan_iter(_type="list") for m in server.lrange(queue, 0, -1)]


def swept(rig, server, *, after=0):
    """The (task, run id) of each message that one sweep puts into empty queues."""
    server.flushdb()
    rig.advance(after)
    Sweeper(rig.node().runtime, ["a"]).sweep()
    found = [json.loads(message) for message in messages(server)]
    return sorted(
        (
            m["headers"]["task"].removeprefix("onceward."),
            json.loads(b64decode(m["body"]))[1]["run_id"],
        )
        for m in found
    )


def test_only_runs_that_could_start_are_published_and_each_only_once_in_a_while(rig, server):
    rig.run(agent_of("ended"))
    rig.run(acting(Act(approval=True)))
    rig.crash(acting(Act()), "after dispatch act")
    rig.submit("other")
    head, _behind = (rig.submit("a", session="s") for _ in range(2))
    assert swept(rig, server, after=2.1) == [("turn", head)]
    assert swept(rig, server) == []
    assert ("turn", head) in swept(rig, server, after=LATER)


def test_expired_leases_answered_waits_due_holds_and_owed_chores_are_all_found(rig, server):
    lost = rig.crash(acting(Act()), "after dispatch act")
    approved = rig.run(acting(Act(approval=True)))
    rig.client.approve(approved.id, approved.waits[0].id, key="k")
    expired = rig.run(acting(Act(approval=True, approval_expires=5))).id
    held = rig.run(acting(Act(OSError()))).id
    spilled = rig.run(acting(Act(b"bytes"))).id
    stopped = rig.submit("other")
    rig.stop(stopped)
    turns = [("turn", run_id) for run_id in (lost, approved.id, expired, held)]
    assert swept(rig, server, after=LEASE) == sorted(
        [*turns, ("spill", spilled), ("stop", stopped)]
    )


def test_an_event_whose_hook_raised_is_published_again(any_rig, server):
    rig = any_rig
    node, run_id = rig.node(agent_of("hi"), on_event=lambda _: 1 / 0), rig.submit("a")
    node.execute(run_id)
    with pytest.raises(ZeroDivisionError):
        rig.do_chores(node)
    assert swept(rig, server, after=LEASE) == [("notify", run_id)]


def test_a_backlog_does_not_multiply_its_messages(rig, server, monkeypatch):
    monkeypatch.setattr(sweeper, "BATCH", 5)
    for _ in range(20):
        rig.submit("a")
    sweeping = Sweeper(rig.node().runtime, ["a"])
    for expected in (20, 5):
        for _ in range(4):
            rig.advance(LATER)
            sweeping.sweep()
        assert len(messages(server)) == expected
        server.flushdb()


def test_a_wake_ups_size_does_not_depend_on_its_run(any_rig, server):
    agent = agent_of(*[Call("missing")] * 20, Call("act"), tools=[Act(approval=True).tool])
    any_rig.submit("a", "x")
    run = any_rig.run(agent, "x" * 100_000)
    any_rig.client.approve(run.id, run.waits[0].id, key="k")
    sizes = [len(message) for message in messages(server)]
    assert (len(sizes), len(set(sizes))) == (3, 1)
