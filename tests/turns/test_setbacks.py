"""Setbacks that must not wedge a run, spin a worker, lose a result or repeat an effect."""

import threading

import pytest

from onceward import Agent, NotDone, tool
from onceward.core.limits import GIVE_UP_AT_TAKEOVER
from onceward.models.tables.engine import RUNS
from onceward.testing import Call, ScriptedModel
from tests.support.waiting import until
from tests.turns.parts import LEASE, QUIET, Act, acting, agent_of, results


def test_an_error_before_the_claim_commits_counts_towards_giving_up(any_rig):
    class Broken(ScriptedModel):
        context_window = property(lambda self: 1 / 0, lambda self, value: None)

    rig, agent = any_rig, Agent("a", model=Broken(["done"]))
    node, run_id = rig.node(agent), rig.submit(agent)
    for _ in range(GIVE_UP_AT_TAKEOVER):
        with pytest.raises(ZeroDivisionError):
            node.execute(run_id)
        rig.advance(LEASE)
    assert rig.resume(agent, run_id).error.code == "worker_lost"


def test_a_coroutine_that_blocks_past_its_timeout_is_not_repeated_and_its_result_is_kept(
    any_rig,
):
    rig, calls, gate = any_rig, [], threading.Event()

    @tool(timeout=0.2)
    async def act():
        calls.append(1)
        gate.wait(60)
        return "acted"

    act.reconciler(lambda: NotDone())
    agent = agent_of(Call("act"), "done", tools=[act])
    node, run_id = rig.node(agent), rig.submit(agent)
    try:
        node.execute(run_id)
        rig.advance(QUIET)
        node.execute(run_id)
        assert len(rig.data(run_id, "tool/admitted")) == 1
    finally:
        gate.set()
    until(lambda: not node.runtime.stragglers)
    assert (rig.resume(agent, run_id).status, calls) == ("completed", [1])
    assert [result.content for result in results(rig, run_id)] == ["acted"]


def test_just_after_an_outage_not_done_is_not_trusted(any_rig):
    rig, act = any_rig, Act()
    act.tool.reconciler(lambda: NotDone())
    agent = acting(act)
    run_id = rig.crash(agent, "before dispatch act")
    assert rig.resume(agent, run_id, after=LEASE).held[0].reason == "too_early"
    rig.advance(QUIET)  # An outage, in which a live attempt's worker could not put quiet off.
    node = rig.node(agent)
    node.runtime.may_take_over = lambda: False
    assert (node.execute(run_id), act.calls) == ("reconciling", [])
    assert (rig.resume(agent, run_id, after=QUIET).status, act.calls) == ("completed", [0])


def test_an_isolated_process_that_tries_again_leaves_a_run_that_it_let_go(any_rig):
    rig, agent = any_rig, agent_of("done")
    run = rig.run(agent)
    [(token,)] = rig.rows(RUNS.select().with_only_columns(RUNS.c.claim))
    rig.node(agent).execute(run.id, token)
    assert rig.types(run.id).count("turn/end") == 1


def test_an_answer_to_a_run_that_was_given_up_wakes_it_only_once(any_rig):
    rig, act, approved = any_rig, Act(), Act(name="approved", approval=True)
    agent = agent_of([Call("act"), Call("approved")], "done", tools=[act.tool, approved.tool])
    run_id = rig.crash(agent, "before dispatch act")
    rig.write(RUNS.update().values(takeovers=GIVE_UP_AT_TAKEOVER - 1))
    run = rig.resume(agent, run_id, after=LEASE)
    rig.client.approve(run_id, run.waits[0].id, key="ok")
    node = rig.node(agent)
    assert [node.execute(run_id) for _ in range(2)] == ["reconciling", "skipped"]
