"""What a worker may still do once its lease has run out."""

import pytest

from onceward import NotDone
from onceward.testing import Call
from tests.support.waiting import until
from tests.turns.parts import LEASE, QUIET, Act, acting, agent_of, results


def in_mid_tool(rig, act, agent):
    """A run whose tool is under way on a worker that has since lost its lease."""
    node, run_id = rig.node(agent), rig.submit(agent)
    executing = rig.in_background(node.execute, run_id)
    act.started()
    rig.advance(LEASE)

    def let_it_finish():
        act.gate.set()
        outcome = executing.result(60)
        until(lambda: not node.runtime.stragglers)
        return outcome

    return run_id, let_it_finish


def test_a_superseded_worker_records_its_result_which_frees_the_hold_and_admits_nothing(rig):
    act = Act(gated=True)
    agent = agent_of([Call("act", n=1), Call("act", n=2)], "done", tools=[act.tool])
    run_id, let_it_finish = in_mid_tool(rig, act, agent)
    assert rig.resume(agent, run_id).status == "reconciling"
    assert let_it_finish() == "superseded"
    assert (rig.client.get(run_id).status, act.calls) == ("queued", [1])
    assert (rig.resume(agent, run_id).status, act.calls) == ("completed", [1, 2])
    assert [context.epoch for context in act.contexts] == [1, 3]


def test_a_superseded_worker_cannot_answer_for_its_successors_attempt(rig):
    old, new = (Act(name, gated=True, recovery="idempotent") for name in ("old", "new"))
    run_id, let_it_finish = in_mid_tool(rig, old, acting(old))
    successor = rig.in_background(rig.node(acting(new)).execute, run_id)
    new.started()
    before = rig.types(run_id)
    assert (let_it_finish(), rig.types(run_id)) == ("superseded", before)
    new.gate.set()
    assert successor.result(60) == "completed"
    assert [result.content for result in results(rig, run_id)] == ["new"]


@pytest.mark.parametrize(
    ("says", "stop", "status"),
    [(None, False, "completed"), (NotDone(), False, "completed"), (NotDone(), True, "cancelled")],
    ids=["hold", "readmit", "cancel"],
)
def test_a_result_that_lands_during_a_look_up_overrules_it(rig, says, stop, status):
    act = Act(gated=True)
    agent = acting(act)
    run_id, let_it_finish = in_mid_tool(rig, act, agent)
    act.tool.reconciler(lambda: let_it_finish() and says)
    if stop:
        rig.stop(run_id)
    assert (rig.resume(agent, run_id, after=QUIET).status, act.calls) == (status, [0])
    assert [(r.status, r.content) for r in results(rig, run_id)] == [("ok", "acted")]


def test_a_result_that_lands_after_a_wrong_not_done_still_prevents_the_repeat(rig):
    act = Act(gated=True)
    agent = acting(act)
    run_id, let_it_finish = in_mid_tool(rig, act, agent)
    (held,) = rig.resume(agent, run_id, after=QUIET).held
    rig.client.resolve(run_id, held.id, "not_done", key="k")
    let_it_finish()
    assert (rig.resume(agent, run_id).status, act.calls) == ("completed", [0])


def test_an_expired_lease_that_nobody_took_is_still_its_holders(rig):
    act = Act(gated=True)
    run_id, let_it_finish = in_mid_tool(rig, act, acting(act))
    assert (let_it_finish(), act.calls) == ("completed", [0])
    assert "run/takeover" not in rig.types(run_id)
