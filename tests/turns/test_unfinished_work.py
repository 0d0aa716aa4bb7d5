"""Work that is under way elsewhere, or may yet succeed, is not written off."""

import pytest

from onceward import Agent, History
from onceward.core.conversation.inference import ModelBusy, ModelRefused, ModelReply
from onceward.core.conversation.messages import Message, ProviderPart, Text
from onceward.testing import Call
from tests.turns.chats import failing, question, sent
from tests.turns.parts import Act, Recorded, finish


@pytest.mark.parametrize("history", [History(), History(tokens=1500)], ids=["whole", "abridged"])
def test_a_later_turn_is_told_that_a_stopped_delegate_may_have_acted(sqlite_rig, history):
    rig, act, gated = sqlite_rig, Act(), Act(approval=True, name="gated")
    model = Recorded([Call("act"), Call("gated")])
    clerk = Agent("clerk", model=model, tools=[act.tool, gated.tool])
    model = Recorded([lambda r: "No." if question(r) == "Well?" else Call("clerk", task="Refund")])
    parent = Agent(
        "a",
        model=model,
        tools=[clerk.as_delegate(name="clerk")],
        history=history,
    )
    node, run_id = rig.node(parent), rig.submit(parent, "Please. " * 1000, session="s")
    node.execute(run_id)
    node.execute(rig.client.get(run_id).waits[0].data["child_id"])
    rig.stop(run_id)
    rig.do_chores(node)
    assert (rig.resume(parent, run_id).status, act.calls) == ("cancelled", [0])

    assert rig.run(parent, "Well?", session="s").status == "completed"
    shown = sent(model.requests[-1])
    assert "is not undone" in shown and "before this call was carried out" not in shown


def test_a_fallback_that_refuses_does_not_end_the_wait_for_a_model_that_cools_down(sqlite_rig):
    first = Recorded([failing(ModelBusy("429", retry_after=60))], name="first")
    second = Recorded([failing(*[ModelRefused("401")] * 9)], name="second")
    rig, agent = sqlite_rig, Agent("a", model=first, fallback_models=[second])
    run = rig.resume(agent, rig.run(agent).id, after=5)
    assert run.status == "waiting"
    assert finish(rig, agent, run.id).model == "scripted:first"


def test_a_later_turn_is_told_what_the_providers_own_tools_did(any_rig):
    made = {"tool_name": "mcp_server:shop", "tool_call_id": "srv_1"}
    parts = (
        ProviderPart({"pydantic_ai": {"part_kind": "builtin-tool-call", **made, "args": {"n": 7}}}),
        ProviderPart(
            {"pydantic_ai": {"part_kind": "builtin-tool-return", **made, "content": "paid"}}
        ),
        Text("Done."),
    )
    acted = ModelReply(message=Message("assistant", parts))
    model = Recorded([lambda request: acted if question(request) == "Pay." else "Hello."])
    agent = Agent("a", model=model, history=History(tokens=1500))
    for text in ("Pay.", *["Hi. " * 300] * 5, "Well?"):
        any_rig.run(agent, text, session="s")
    shown = sent(model.requests[-1])
    assert "Pay." not in shown
    assert r"mcp_server:shop({\"n\": 7}) done" in shown and "paid" in shown
