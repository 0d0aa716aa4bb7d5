"""Stop is durable and honest."""

from uuid import uuid4

import pytest

from onceward import Conflict, IdempotencyConflict, NotFound, RunEnded
from onceward.core.conversation.inference import ModelBusy
from onceward.core.engine.recovery import plan_stop
from onceward.models.engine import runs
from onceward.models.tables.engine import COMMANDS
from onceward.testing import Call
from tests.support.waiting import until
from tests.turns.parts import Act, agent_of, at, count, results


def plan(rig, run_id):
    return plan_stop(rig.backend.read(lambda tx: runs.load(tx, run_id)))


def test_a_stop_is_accepted_with_one_receipt_and_the_session_does_not_move_on_yet(rig):
    agent = agent_of("hi")
    first, second = (rig.submit(agent, session="s") for _ in range(2))
    receipt = rig.client.stop(first, key="stop")
    run = rig.client.get(first)
    assert (receipt.status, receipt.key, receipt.run_id) == ("accepted", "stop", first)
    assert run.stop_requested_at == receipt.stop_requested_at is not None
    assert (run.status, count(rig, COMMANDS)) == ("queued", 3)
    assert rig.resume(agent, second).status == "queued"


def test_a_repeated_stop_keeps_the_first_time_even_after_the_end(rig):
    run_id = rig.submit("a")
    first = rig.client.stop(run_id, key="one")
    assert rig.client.stop(run_id, key="one") == first
    assert rig.client.stop(run_id, key="two").stop_requested_at == first.stop_requested_at
    rig.do_chores(rig.node())
    assert rig.client.get(run_id).status == "cancelled"
    assert rig.client.stop(run_id, key="one") == first
    assert (count(rig, COMMANDS), rig.types(run_id).count("run/stop-requested")) == (3, 1)


def test_a_stop_key_used_for_another_run_conflicts_even_if_there_is_no_such_run(rig):
    one, other = rig.submit("a"), rig.submit("a")
    rig.client.stop(one, key="k")
    for run_id in (other, str(uuid4())):
        with pytest.raises(IdempotencyConflict):
            rig.client.stop(run_id, key="k")
    assert rig.client.get(other).stop_requested_at is None


def test_a_stop_of_an_unknown_foreign_or_ended_run_is_refused_and_uses_no_key(rig):
    ended, live = rig.run(agent_of("hi")).id, rig.submit("a")
    with pytest.raises(NotFound, match="no run"):
        rig.client.stop(str(uuid4()), key="k")
    with pytest.raises(NotFound, match="no run"):
        rig.client.for_owner("bob").stop(live, key="k")
    with pytest.raises(RunEnded, match="completed"):
        rig.client.stop(ended, key="k")
    assert rig.client.get(live).stop_requested_at is None
    assert rig.client.stop(live, key="k").status == "accepted"


@pytest.mark.parametrize("by", ["stop task", "turn task"])
def test_a_run_stopped_before_any_worker_saw_it_never_asks_the_model(rig, by):
    agent = agent_of("hi")
    run_id = rig.submit(agent)
    rig.stop(run_id)
    if by == "stop task":
        rig.do_chores(rig.node())  # It needs no agent.
    else:
        rig.resume(agent, run_id)
    run = rig.client.get(run_id)
    assert (run.status, run.usage.requests, agent.model.requests) == ("cancelled", 0, [])
    assert rig.types(run_id)[-2:] == ["model/effect-not-started", "turn/end"]
    assert rig.data(run_id, "turn/end")[0].outcome == "interrupted"


def test_a_stop_that_lands_after_a_tool_keeps_its_result_and_fences_the_model(rig):
    act = Act()
    agent = agent_of(Call("act"), "done", tools=[act.tool])
    node, run_id = rig.node(agent), rig.submit(agent)
    at(node, "after dispatch act", lambda: rig.stop(run_id))
    assert node.execute(run_id) == "cancelled"
    assert [(r.status, r.content) for r in results(rig, run_id)] == [("ok", "acted")]
    assert rig.types(run_id)[-2:] == ["model/effect-not-started", "turn/end"]
    assert len(agent.model.requests) == 1


def test_a_fenced_call_is_interrupted_and_settled_admissions_do_not_block_the_end(rig):
    act = Act()
    agent = agent_of(Call("act", n=1), Call("act", n=2), "done", tools=[act.tool])
    node, run_id = rig.node(agent), rig.submit(agent)
    at(node, "after dispatch scripted", lambda: rig.stop(run_id), nth=2)
    assert node.execute(run_id) == "cancelled"
    told = [(r.status, r.is_error) for r in results(rig, run_id)]
    assert (told, act.calls) == ([("ok", False), ("interrupted", True)], [1])
    assert len(rig.data(run_id, "tool/admitted")) == 1


@pytest.mark.parametrize("effect", ["scripted", "act"])
def test_a_stopped_run_with_an_open_admission_is_reconciled_not_cancelled(rig, effect):
    agent = agent_of(Call("act"), "done", tools=[Act(recovery="read_only").tool])
    run_id = rig.crash(agent, f"before dispatch {effect}")
    with pytest.raises(Conflict, match="no recorded Stop"):
        plan(rig, run_id)
    rig.stop(run_id)
    rig.advance(60)
    rig.do_chores(rig.node(agent))
    assert (plan(rig, run_id), rig.client.get(run_id).ended) == ("reconcile", False)


def test_a_stop_in_the_first_of_three_calls_gives_each_one_result_in_order(rig):
    act = Act(gated=True)
    agent = agent_of([Call("act", n=n) for n in range(3)], "done", tools=[act.tool])
    node, run_id = rig.node(agent), rig.submit(agent)
    executing = rig.in_background(node.execute, run_id)
    act.started()
    assert not act.contexts[0].stopping
    rig.stop(run_id)
    rig.do_chores(node)
    until(lambda: act.contexts[0].stopping)
    assert rig.client.get(run_id).status == "running"
    act.gate.set()
    assert (executing.result(60), act.calls) == ("cancelled", [0])
    told = results(rig, run_id)
    assert [r.status for r in told] == ["ok", "interrupted", "interrupted"]
    assert [r.call_id for r in told] == [c.call_id for c in rig.data(run_id, "tool/call")]


def test_a_recorded_stop_wins_over_the_answer_that_follows_it(rig):
    agent = agent_of("the answer")
    node, run_id = rig.node(agent), rig.submit(agent)
    at(node, "after dispatch", lambda: rig.stop(run_id))
    assert node.execute(run_id) == "cancelled"
    assert rig.data(run_id, "assistant/message")[0].message.text == "the answer"


def test_a_queued_run_is_cancelled_whatever_its_place_and_the_order_holds(rig):
    agent = agent_of("hi")
    first, second, third = (rig.submit(agent, session="s") for _ in range(3))
    rig.stop(second)
    rig.do_chores(rig.node())
    statuses = [rig.resume(agent, run_id).status for run_id in (second, third, first, third)]
    assert statuses == ["cancelled", "queued", "completed", "completed"]


def test_a_run_replaced_by_a_newer_one_never_wakes_from_its_back_off(rig):
    def reply(request):
        if request.messages[-1].text == "old":
            raise ModelBusy("429", retry_after=30)
        return "hi"

    agent = agent_of(reply)
    old = rig.run(agent, "old", session="s")
    assert (old.status, old.waits[0].kind) == ("waiting", "backoff")
    new = rig.submit(agent, "new", session="s", if_busy="interrupt")
    assert rig.resume(agent, old.id, after=31).status == "cancelled"
    assert rig.resume(agent, new).status == "completed"
    assert (rig.resume(agent, old.id, after=31).waits, len(agent.model.requests)) == ([], 2)
