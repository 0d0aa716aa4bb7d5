"""A person approves a call before it is admitted."""

import pytest

from onceward import Conflict, IdempotencyConflict, InvalidCommand, NotDone
from onceward.testing import Call
from tests.support.cluster import key
from tests.turns.parts import LEASE, QUIET, Act, agent_of, at, results


def asking(act, *calls, **options):
    return agent_of(list(calls or [Call("act", n=1)]), "done", tools=[act.tool], **options)


def test_a_run_that_awaits_approval_gives_its_thread_back_and_admits_nothing(rig):
    act = Act(approval=True)
    agent = asking(act)
    run = rig.run(agent)
    (wait,) = run.waits
    assert (run.status, run.needs_person, wait.kind) == ("waiting", True, "approval")
    assert wait.data == {"tool": "act", "arguments": {"n": 1}}
    assert rig.resume(agent, run.id, after=86_400).waits[0].id == wait.id
    assert (act.calls, rig.data(run.id, "tool/admitted")) == ([], [])


def test_approving_twice_with_no_worker_up_gives_one_effect(rig):
    act = Act(approval=True)
    agent = asking(act)
    run = rig.run(agent)
    wait = run.waits[0].id
    receipt = rig.client.approve(run.id, wait, key="k", by="ops")
    assert rig.client.approve(run.id, wait, key="k", by="ops") == receipt
    with pytest.raises(IdempotencyConflict):
        rig.client.deny(run.id, wait, key="k", by="ops")
    for again in (rig.client.approve, rig.client.deny):
        with pytest.raises(Conflict, match="not waiting"):
            again(run.id, wait, key=key())
    assert not rig.client.get(run.id).needs_person
    assert (rig.resume(agent, run.id).status, act.calls) == ("completed", [1])
    assert rig.data(run.id, "wait/end")[0].by == "ops"


@pytest.mark.parametrize("parallel", [False, True])
def test_two_calls_that_await_approval_at_once_each_get_their_own_answer(rig, parallel):
    act = Act(approval=True)
    agent = asking(act, Call("act", n=1), Call("act", n=2), parallel_tools=parallel)
    run = rig.run(agent)
    waits = {wait.data["arguments"]["n"]: wait.id for wait in run.waits}
    rig.client.approve(run.id, waits[2], key=key())
    assert rig.resume(agent, run.id).status == "waiting"
    assert act.calls == ([2] if parallel else [])
    rig.client.deny(run.id, waits[1], key=key(), reason="Too much.")
    assert (rig.resume(agent, run.id).status, act.calls) == ("completed", [2])
    denied, approved = agent.model.requests[-1].messages[-1].parts
    assert (denied.is_error, approved.is_error, approved.content) == (True, False, "acted")
    assert "Too much." in denied.content


def test_an_approval_covers_one_call_and_not_a_later_one_with_the_same_arguments(any_rig):
    rig, act = any_rig, Act(approval=True)
    agent = agent_of(Call("act", n=1), Call("act", n=1), "done", tools=[act.tool])
    first = rig.run(agent)
    rig.client.approve(first.id, first.waits[0].id, key=key())
    assert (rig.resume(agent, first.id).status, act.calls) == ("waiting", [1])
    with pytest.raises(Conflict):
        rig.client.approve(first.id, first.waits[0].id, key=key())


def test_a_predicate_chooses_which_calls_need_approval(any_rig):
    act = Act(approval=lambda n: n > 100)
    run = any_rig.run(asking(act, Call("act", n=100), Call("act", n="101"), Call("act", n="x")))
    assert ([w.data["arguments"] for w in run.waits], act.calls) == ([{"n": "101"}], [100])


def test_an_approval_expires_unless_it_was_given_in_time(rig):
    act = Act(approval=True, approval_expires=60)
    agent = asking(act, Call("act", n=1), Call("act", n=2))
    run = rig.run(agent)
    waits = {wait.data["arguments"]["n"]: wait for wait in run.waits}
    assert round((waits[1].expires_at - waits[1].since).total_seconds()) == 60
    rig.client.approve(run.id, waits[1].id, key=key())
    rig.advance(61)
    with pytest.raises(Conflict, match="expired"):
        rig.client.approve(run.id, waits[2].id, key=key())
    assert (rig.resume(agent, run.id).status, act.calls) == ("completed", [1])
    assert [result.code for result in results(rig, run.id)] == [None, "approval_expired"]


def test_an_approval_that_comes_just_as_the_run_pauses_is_not_missed(rig):
    act = Act(approval=True)
    agent = asking(act)
    node, run_id = rig.node(agent), rig.submit(agent)

    def approve():
        rig.client.approve(run_id, rig.client.get(run_id).waits[0].id, key="k")

    at(node, "after commit", approve, nth=2)
    assert (node.execute(run_id), act.calls) == ("completed", [1])


def test_a_stop_overrules_an_approval_and_closes_the_other_waits(rig):
    act = Act(approval=True)
    agent = asking(act, Call("act", n=1), Call("act", n=2))
    run = rig.run(agent)
    rig.client.approve(run.id, run.waits[0].id, key=key())
    rig.stop(run.id)
    with pytest.raises(Conflict):
        rig.client.approve(run.id, run.waits[1].id, key=key())
    run = rig.resume(agent, run.id)
    assert (run.status, run.waits, act.calls) == ("cancelled", [], [])
    assert [result.status for result in results(rig, run.id)] == ["interrupted"] * 2


def test_a_call_that_a_crash_kept_from_happening_needs_no_second_approval(rig):
    act = Act(approval=True)
    act.tool.reconciler(lambda: NotDone())
    agent = asking(act)
    run = rig.run(agent)
    rig.client.approve(run.id, run.waits[0].id, key=key())
    rig.crash_at(rig.node(agent), run.id, "before dispatch act")
    assert (rig.resume(agent, run.id, after=LEASE + QUIET).status, act.calls) == ("completed", [1])


def test_a_pending_approval_outlives_a_deploy_that_no_longer_asks_for_one(any_rig):
    rig, lax = any_rig, Act()
    run = rig.run(asking(Act(approval=True)))
    with pytest.raises(InvalidCommand):
        rig.client.answer(run.id, run.waits[0].id, "yes", key="k")
    rig.client.deny(run.id, run.waits[0].id, key="k")
    assert (rig.resume(asking(lax), run.id).status, lax.calls) == ("completed", [])
