"""Duplicate messages, lost replies and outages, each staged exactly."""

import threading
import time
from dataclasses import replace
from datetime import timedelta

import pytest
import sqlalchemy as sa

from onceward import OutcomeUnknown, Unavailable
from onceward.models.tables.engine import ADMISSIONS, RUNS
from tests.support.rig import Rig
from tests.support.waiting import until
from tests.turns.parts import LEASE, Act, acting, agent_of, at


def raising(error):
    def action():
        raise error

    return action


def test_the_same_message_three_times_in_mid_turn_has_one_executor(rig):
    act = Act(gated=True)
    agent = acting(act)
    node, run_id = rig.node(agent), rig.submit(agent)
    executing = rig.in_background(node.execute, run_id)
    act.started()
    assert {each.execute(run_id) for each in (node, node, rig.node(agent))} == {"skipped"}
    act.gate.set()
    assert (executing.result(60), node.execute(run_id)) == ("completed", "skipped")
    assert (act.calls, rig.types(run_id).count("turn/end")) == ([0], 1)


def test_of_workers_that_all_read_the_run_as_free_only_one_claims_it(rig):
    act, barrier = Act(), threading.Barrier(4)
    agent = acting(act)
    node, run_id = rig.node(agent), rig.submit(agent)
    builtins = node.features.builtins
    waited = set()

    def after_reading(*arguments):
        if threading.get_ident() not in waited:
            waited.add(threading.get_ident())
            barrier.wait(60)
        return builtins(*arguments)

    node.features = replace(node.features, builtins=after_reading)
    racing = [rig.in_background(node.execute, run_id) for _ in range(4)]
    assert sorted(each.result(60) for each in racing) == ["completed", *["skipped"] * 3]
    assert (act.calls, len(agent.model.requests)) == ([0], 2)


def test_an_admission_is_quiet_after_its_window_its_timeout_and_the_grace(rig):
    rig.run(acting(Act(timeout=30)))
    (row,) = rig.rows(sa.select(ADMISSIONS).where(ADMISSIONS.c.name == "act"))
    expected = timedelta(seconds=30 + rig.settings.grace_seconds)
    assert abs(row.quiet_at - row.dispatch_by - expected) < timedelta(seconds=0.1)


@pytest.mark.parametrize(("point", "nth"), [("before dispatch act", 1), ("before commit", 2)])
def test_an_admission_that_ran_out_in_a_pause_is_not_dispatched(
    sqlite_url, redis_url, monkeypatch, point, nth
):
    monkeypatch.setenv("ONCEWARD_LEASE_SECONDS", "1")
    with Rig(sqlite_url, redis_url) as rig:
        act = Act()
        agent = acting(act)
        node, run_id = rig.node(agent), rig.submit(agent)
        at(node, point, lambda: time.sleep(rig.settings.dispatch_seconds + 0.05), nth=nth)
        assert (node.execute(run_id), act.calls) == ("completed", [0])
        assert any(type.endswith("effect-not-started") for type in rig.types(run_id))


@pytest.mark.parametrize(
    ("point", "error"), [("after commit", OutcomeUnknown), ("before commit", Unavailable)]
)
def test_whether_or_not_an_unconfirmed_commit_landed_nothing_is_lost_or_repeated(rig, point, error):
    for nth in range(1, 5):
        act = Act()
        agent = acting(act)
        node, run_id = rig.node(agent), rig.submit(agent)
        node.runtime.pause_before_retry = lambda: None
        seen = at(node, point, raising(error("no reply")), nth=nth)
        node.execute(run_id)
        run = rig.client.get(run_id)
        assert len(seen) >= nth
        assert (run.status, act.calls, len(agent.model.requests)) == ("completed", [0], 2)
        assert not {"run/takeover", "effect/unknown"} & set(rig.types(run_id))


def test_a_failed_claim_does_not_mistake_a_duplicate_in_its_own_process_for_itself(rig):
    act = Act(gated=True)
    agent = acting(act)
    node, run_id, duplicate = rig.node(agent), rig.submit(agent), []

    def meanwhile():
        duplicate.append(rig.in_background(node.execute, run_id))
        act.started()

    node.runtime.pause_before_retry = meanwhile
    at(node, "before commit", raising(OutcomeUnknown("no reply")))
    assert node.execute(run_id) == "skipped"
    act.gate.set()
    assert (duplicate[0].result(60), act.calls) == ("completed", [0])
    assert "effect/unknown" not in rig.types(run_id)


def test_the_takeover_limit_holds_a_run_with_an_unknown_effect_and_fails_any_other(rig):
    for recovery, status in (("reconcile", "reconciling"), ("read_only", "failed")):
        act = Act(recovery=recovery)
        agent = acting(act)
        run_id = rig.crash(agent, "after dispatch act")
        for _ in range(4):
            rig.advance(LEASE)
            rig.crash_at(rig.node(agent), run_id, "after commit")
        run = rig.resume(agent, run_id, after=LEASE)
        why = run.held[0].reason if run.held else run.error.code
        assert (run.status, why, act.calls) == (status, "worker_lost", [0])


def test_every_change_to_the_journal_raises_the_runs_version(rig):
    agent, states = acting(Act(OSError())), []
    node, run_id = rig.node(agent), rig.submit(agent)

    def note(point="after commit"):
        if point.startswith("after commit"):
            states.append((len(rig.types(run_id)), rig.rows(sa.select(RUNS.c.version))[0][0]))

    node.runtime.backend.database.probe = note
    node.execute(run_id)
    rig.stop(run_id)
    note()
    rig.client.resolve(run_id, "1.0@1", "abandon", key="k")
    note()
    assert node.execute(run_id) == "cancelled"
    assert len(dict(states)) >= 6
    assert len({version for _, version in states}) >= len(dict(states))


def test_a_turn_submitted_while_its_predecessor_is_ending_is_not_stranded(rig):
    agent, submitted = agent_of("hi"), []
    node, first = rig.node(agent), rig.submit(agent, session="s")

    def submit_meanwhile():
        submitted.append(rig.in_background(lambda: rig.submit(agent, session="s")))
        if rig.backend.database.postgresql:
            blocked = sa.text("SELECT 1 FROM pg_locks WHERE NOT granted")
            until(lambda: submitted[0].done() or rig.rows(blocked))

    at(node, "before commit end", submit_meanwhile)
    node.execute(first)
    assert node.execute(submitted[0].result(60)) == "completed"


def test_a_turn_that_ends_while_its_successor_is_being_submitted_wakes_it(postgres_url, redis_url):
    with Rig(postgres_url, redis_url) as rig:
        act = Act(gated=True)
        agent = acting(act)
        node, first = rig.node(agent), rig.submit(agent, session="s")
        ending = rig.in_background(node.execute, first)
        act.started()
        engine = sa.create_engine(rig.backend.database.url, poolclass=sa.NullPool)
        with engine.begin() as transaction:
            second = rig.submit(agent, session="s", transaction=transaction)
            act.gate.set()
            blocked = sa.text("SELECT 1 FROM pg_locks WHERE NOT granted")
            until(lambda: ending.done() or rig.rows(blocked))
        assert (ending.result(60), node.execute(second)) == ("completed", "completed")


def test_no_connection_is_held_while_a_tool_runs(rig):
    act = Act(gated=True)
    agent = acting(act)
    node, run_ids = rig.node(agent), [rig.submit(agent) for _ in range(24)]
    executing = [rig.in_background(node.execute, run_id) for run_id in run_ids]
    act.started(24)  # Three times the size of the pool.
    act.gate.set()
    assert {each.result(60) for each in executing} == {"completed"}
