"""Retrying a workflow, with the children that it failed on."""

import pytest

from onceward import Agent, ToolError, workflow
from onceward.core.conversation.inference import ModelRefused
from onceward.testing import Call, Harness, ScriptedModel
from tests.support.cluster import key
from tests.turns.parts import Act


def retried(harness, run):
    return harness.client.wait(harness.client.retry(run.id, key=key()).run_id)


def until_mended(broken, result="ok", error=ToolError):
    def work(*_):
        if broken:
            raise error("It is down.")
        return result

    return work


@pytest.mark.parametrize("kind", ["step", "call"])
def test_what_it_failed_on_is_tried_again_and_nothing_else_is(kind):
    broken, charge = [True], Act()
    flaky = Act(until_mended(broken), name="flaky")

    @workflow
    def order(flow):
        flow.call(charge.tool, n=len(flow.uuid() + flow.run_id))
        flow.step(str, flow.run_id + flow.uuid())
        return flow.call(flaky.tool) if kind == "call" else flow.step(until_mended(broken))

    with Harness(order) as harness:
        again = retried(harness, harness.run(order))
        assert again.status == "failed"
        broken.clear()
        assert (retried(harness, again).output, len(charge.calls)) == ("ok", 1)
    assert len({it.effect_key for it in flaky.contexts}) == (kind == "call")


def test_a_failure_that_it_has_compensated_for_stands():
    broken, undo = [True], Act(name="undo")
    ship = Act(until_mended(broken))

    @workflow
    def order(flow):
        try:
            flow.call(ship.tool)
        except ToolError:
            flow.call(undo.tool)
            raise

    with Harness(order) as harness:
        failed = harness.run(order)
        broken.clear()
        assert (retried(harness, failed).status, ship.calls, undo.calls) == ("failed", [0], [0])


def test_a_failed_child_goes_on_from_where_it_ended():
    broken, pay = [True], Act()
    model = ScriptedModel([Call("act"), until_mended(broken, "Paid.", ModelRefused)])
    clerk = Agent("clerk", model=model, tools=[pay.tool])

    @workflow
    def inner(flow):
        return flow.child(clerk, "Pay")

    @workflow
    def outer(flow):
        return flow.child(inner)

    with Harness([clerk, inner, outer]) as harness:
        again = retried(harness, harness.run(outer))
        assert again.error.code == "child_failed"
        broken.clear()
        assert (retried(harness, again).output, pay.calls) == ("Paid.", [0])
        assert harness.client.erase_session(again.session).runs == 9


def test_a_stopped_one_waits_again_and_keeps_its_events_and_its_child():
    pay = Act()

    @workflow
    def inner(flow):
        flow.call(pay.tool)
        return flow.event("go")

    @workflow
    def outer(flow):
        return [flow.child(inner), flow.event("kept")]

    with Harness([inner, outer]) as harness:
        run, client = harness.run(outer), harness.client
        child = run.waits[0].data["child_id"]
        client.workflows.send(run.id, "kept", 2, key=key())
        client.stop(run.id, key=key())
        assert client.wait(run.id).status == "cancelled"
        again = client.retry(run.id, key=key()).run_id
        client.workflows.send(child, "go", 1, key=key())
        assert (client.wait(again).output, pay.calls) == ([1, 2], [0])


def test_a_run_that_carries_a_retry_on_has_keys_of_its_own():
    broken, pay = [True], Act()

    @workflow
    def loop(flow, left: int):
        flow.call(pay.tool)
        flow.step(until_mended(broken))
        return flow.continue_as_new(left=left - 1) if left else "done"

    with Harness(loop) as harness:
        failed = harness.run(loop, {"left": 1})
        broken.clear()
        retried(harness, failed)
        harness.settle()
    assert len({it.effect_key for it in pay.contexts}) == len(pay.calls) == 2
