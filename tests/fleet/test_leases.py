"""The heartbeat, and what an outage does to leases."""

from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from onceward import NotDone
from onceward.models.tables.engine import RUNS
from onceward.workers import heartbeat
from onceward.workers.heartbeat import Heartbeat
from tests.support.rig import Rig
from tests.support.waiting import until
from tests.turns.parts import LEASE, QUIET, Act, acting


@contextmanager
def in_mid_tool(rig, count=1):
    """Gives the node, its heartbeat, the tool and the runs."""
    act = Act(gated=True)
    node, run_ids = rig.node(acting(act)), [rig.submit("a") for _ in range(count)]
    executing = [rig.in_background(node.execute, run_id) for run_id in run_ids]
    act.started(count)
    try:
        yield node, Heartbeat(node.runtime, None), act, run_ids
    finally:
        act.gate.set()
        for each in executing:
            each.result(60)
        until(lambda: not node.runtime.stragglers)


def leased(rig, run_id):
    return rig.node(acting(Act())).execute(run_id) == "skipped"


def test_a_holder_renews_an_expired_lease_that_nobody_has_claimed(rig):
    with in_mid_tool(rig) as (_, heart, _, (run_id,)):
        rig.advance(LEASE)
        heart.beat()
        assert leased(rig, run_id)
    assert rig.client.get(run_id).status == "completed"


def test_a_renewal_that_comes_between_a_rivals_read_and_its_claim_stands(rig):
    with in_mid_tool(rig) as (_, heart, act, (run_id,)):
        rig.advance(LEASE)
        rival = rig.node(acting(act))
        rival.runtime.may_take_over = lambda: heart.beat() or True
        assert rival.execute(run_id) == "skipped"
    assert "run/takeover" not in rig.types(run_id)


def test_a_superseded_worker_does_not_renew_its_successors_lease_and_lets_go(rig):
    with in_mid_tool(rig) as (node, heart, act, (run_id,)):
        rig.advance(LEASE)
        rig.crash_at(rig.node(acting(act)), run_id, "after commit")
        rig.advance(LEASE)
        heart.beat()
        until(lambda: not node.runtime.executions)
        assert not leased(rig, run_id)


def test_a_locked_run_neither_delays_the_heartbeat_nor_counts_as_lost(postgres_url, redis_url):
    with Rig(postgres_url, redis_url) as rig:
        with in_mid_tool(rig, 2) as (_, heart, _, (locked, free)):
            rig.advance(LEASE)

            def beat_while_locked(tx):
                tx.execute(sa.select(RUNS.c.id).where(RUNS.c.id == locked).with_for_update())
                rig.in_background(heart.beat).result(60)

            rig.backend.commit("test", beat_while_locked)
            assert leased(rig, free)
        assert rig.client.get(locked).status == "completed"
        assert "effect/unknown" not in rig.types(locked)


def test_the_heartbeat_carries_a_stop_that_redis_did_not(rig):
    with in_mid_tool(rig) as (_, heart, act, (run_id,)):
        rig.stop(run_id)
        heart.beat()
        assert until(lambda: act.contexts[0].stopping)


def test_other_workers_do_not_trust_not_done_while_a_timed_out_thread_lives(rig):
    act = Act(gated=True, timeout=0.3)
    act.tool.reconciler(lambda: NotDone())
    node, run_id = rig.node(acting(act)), rig.submit("a")
    try:
        assert node.execute(run_id) == "reconciling"
        act.started()
        rig.advance(QUIET)
        Heartbeat(node.runtime, None).beat()
        assert (rig.resume(acting(act), run_id).status, act.calls) == ("reconciling", [0])
    finally:
        act.gate.set()
        until(lambda: not node.runtime.stragglers)


@pytest.mark.parametrize("outage", [True, False])
def test_after_an_outage_nothing_is_taken_over_for_one_lease(any_rig, monkeypatch, outage):
    rig, clock, agent = any_rig, [0.0], acting(Act(recovery="read_only"))
    monkeypatch.setattr(heartbeat, "clock", SimpleNamespace(now=lambda: clock[0]))
    run_id, node = rig.crash(agent, "after dispatch act"), rig.node(agent)
    heart = Heartbeat(node.runtime, None)
    node.runtime.may_take_over = heart.may_take_over
    heart.start()
    rig.advance(LEASE)
    clock[0] += 60 * outage
    for _ in range(5 * outage):
        assert node.execute(run_id) == "skipped"
        heart.beat()
        clock[0] += heart.interval
    assert node.execute(run_id) == "completed"
