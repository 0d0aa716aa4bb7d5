"""Look-ups and notifications have bounded shares of a worker, and our own faults a bounded life."""

import pytest

from onceward import Agent, Done
from onceward.core.limits import GIVE_UP_AT_TAKEOVER
from onceward.models.engine import notes
from onceward.tasks.delegates.child import ChildTurn
from onceward.tasks.engine import notifications
from onceward.tasks.engine.application import shares
from onceward.tasks.handlers import TaskHandlers
from onceward.tasks.turns.driver import Turn
from onceward.testing import Call, ScriptedModel
from tests.support.waiting import until
from tests.turns.parts import LEASE, QUIET, Act, acting, agent_of, results


def test_slow_look_ups_take_only_their_share_and_the_rest_are_asked_later(
    any_rig, gate, monkeypatch
):
    monkeypatch.setattr(shares, "PATIENCE_SECONDS", 0.05)
    rig, slow, quick, asked = any_rig, Act(OSError()), Act(OSError(), name="quick"), []
    agent = agent_of(lambda it: Call(it.messages[0].text), "done", tools=[slow.tool, quick.tool])
    held = [rig.run(agent, "act").id for _ in range(3)]
    slow.tool.reconciler(lambda: asked.append(1) or (gate.wait(60) and Done()))
    quick.tool.reconciler(lambda: Done())
    node = TaskHandlers(rig.node(agent).runtime.fleet, rig.backend, "small", slots=4)
    looking = [rig.in_background(node.execute, run_id) for run_id in held[:2]]
    until(lambda: len(asked) == 2)
    fresh = rig.submit(agent, "act")
    assert (node.execute(held[2]), node.execute(fresh), len(asked)) == ("reconciling", "queued", 2)
    assert node.execute(rig.submit(agent, "quick")) == "completed"
    gate.set()
    assert {it.result(60) for it in looking} | set(map(node.execute, (held[2], fresh))) == {
        "completed"
    }
    assert len(slow.calls) == 4


def test_an_event_whose_hook_hangs_keeps_no_slot_and_loses_few_threads(any_rig, gate):
    rig, agent, heard = any_rig, agent_of("done"), []
    rig.settings = rig.settings.model_copy(update={"hook_seconds": 0.1})
    poisoned, other = rig.submit(agent), rig.submit(agent)

    def on_event(event):
        heard.append(event.run_id)
        if event.run_id == poisoned:
            gate.wait(60)

    node = rig.node(agent, on_event=on_event)
    node.runtime.notifier.patience = 0.01
    assert [node.execute(it) for it in (poisoned, other)] == ["completed"] * 2
    most = notifications._HUNG_FOR_ONE_EVENT
    until(lambda: rig.do_chores(node) and node.runtime.caller.stuck() == {"on_event hook": most})
    until(lambda: rig.do_chores(node) == ["under way"])
    assert (heard.count(poisoned), other in heard) == (most, True)
    gate.set()
    until(lambda: not rig.do_chores(node))


def until_it_gives_up(rig, node, run_id):
    """Says how many executions raised."""
    for raised in range(2 * GIVE_UP_AT_TAKEOVER):
        try:
            node.execute(run_id)
        except ZeroDivisionError:
            rig.advance(LEASE)
        else:
            return raised
    raise AssertionError("it is tried for ever")


@pytest.mark.parametrize("unknown", [False, True])
def test_a_driver_that_cannot_be_made_is_given_up_and_hides_no_effect(rig, monkeypatch, unknown):
    agent = acting(Act())
    run_id = rig.crash(agent, "after dispatch act") if unknown else rig.submit(agent)
    rig.advance(QUIET)
    monkeypatch.setattr(Turn, "offer_tools", lambda _: 1 / 0)
    assert until_it_gives_up(rig, rig.node(agent), run_id) <= GIVE_UP_AT_TAKEOVER
    run = rig.client.get(run_id)
    assert run.status == ("reconciling" if unknown else "failed")
    assert unknown or "ZeroDivisionError" in run.error.message
    assert "1 / 0" in rig.backend.read(lambda tx: notes.of_run(tx, run_id))[0].text


@pytest.mark.parametrize("stop", [False, True])
def test_a_run_whose_end_hook_always_raises_still_ends_and_its_parent_goes_on(
    rig, monkeypatch, stop
):
    child = Agent("child", model=ScriptedModel(["helped"]))
    agent = agent_of(Call("child", task="go"), "done", tools=[child.as_delegate()])
    parent, node = rig.run(agent), rig.node(agent)
    child_id = parent.waits[0].data["child_id"]
    monkeypatch.setattr(ChildTurn, "on_end", staticmethod(lambda *_: 1 / 0))
    if stop:
        rig.stop(child_id)
        assert "queued" in rig.do_chores(node)
    assert until_it_gives_up(rig, node, child_id)
    assert rig.client.get(child_id).ended
    assert rig.resume(agent, parent.id).status == "completed"
    assert results(rig, parent.id)[0].is_error
