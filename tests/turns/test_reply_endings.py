"""How a reply ended decides whether its calls run, and what the run comes to."""

import pytest

from onceward import Agent, Attachment, Limits
from onceward.core.conversation.messages import Message, ToolCall, ToolResult
from onceward.core.engine import events as ev
from onceward.core.engine.runs import RunConfig
from onceward.testing import Call
from tests.turns.chats import journal, reply, run_family
from tests.turns.parts import MIB, Act, Recorded, agent_of, results

PNG = b"\x89PNG\r\n\x1a\n...IEND"


def test_a_call_that_was_cut_off_never_runs_and_a_whole_one_before_it_does(rig):
    act = Act()
    cut = reply(("act", {"n": 1}), ("act", {}), finish="length")
    run = rig.run(agent_of(cut, "done", tools=[act.tool]))
    assert (run.text, run.finish_reason, act.calls) == ("done", "stop", [1])
    assert {r.effect: r.code for r in results(rig, run.id)} == {"1.0": None, "1.1": "call_cut_off"}


def test_a_cut_off_call_has_its_result_in_the_commit_that_journals_it(any_rig):
    rig = any_rig
    agent = agent_of(reply(("act", {}), finish="length"), "done", tools=[Act().tool])
    node, run_id = rig.node(agent), rig.submit(agent)
    node.runtime.backend.database.probe = lambda point: (
        point.startswith("after dispatch") and node.runtime.draining.set()
    )
    node.execute(run_id)
    assert rig.types(run_id).count("tool/call") == rig.types(run_id).count("tool/result") == 1


def test_a_cut_off_call_that_the_first_release_journalled_and_left_never_runs(any_rig):
    rig, act = any_rig, Act()
    agent = agent_of("never asked", "done", tools=[act.tool])
    run_id, message = rig.submit(agent), Message("assistant", (ToolCall("c", "act", {}),))

    def as_it_did(draft):
        draft.freeze(RunConfig(limits=Limits(), tools=("act",), model=agent.model.name))
        draft.add(
            ev.StepStart(1),
            ev.ModelRequested("1", 1, 1, agent.model.name),
            ev.AssistantMessage("1", 1, message, agent.model.name, 5, 5, "length"),
            ev.ToolCalled("1.0", "c", "act", {}),
        )
        draft.release("queued", wake_in=0)

    journal(rig, run_id, as_it_did)
    run = rig.resume(agent, run_id)
    assert (run.text, act.calls, results(rig, run_id)[0].code) == ("done", [], "call_cut_off")


@pytest.mark.parametrize(
    ("part", "options"), [(("act", '{"n": 1'), {}), ("12", {"output_type": int})]
)
def test_a_reply_that_is_cut_off_at_every_try_fails_soon_and_names_the_cap(any_rig, part, options):
    act, cut = Act(), reply(part, finish="length", finish_detail="max_tokens (16)")
    run = any_rig.run(agent_of(*[cut] * 9, tools=[act.tool], **options))
    assert (run.error.code, run.usage.requests, act.calls) == ("reply_cut_off", 3, [])
    assert "max_tokens (16)" in run.error.message


def test_text_that_was_cut_off_completes_and_says_so(rig):
    run = rig.run(agent_of(reply("It was a dark and", finish="length")))
    assert (run.status, run.text, run.finish_reason) == ("completed", "It was a dark and", "length")


@pytest.mark.parametrize(
    ("finish", "code"),
    [
        ("length", "reply_cut_off"),
        ("stop", "reply_empty"),
        ("content_filter", "provider_content_filter"),
    ],
)
def test_no_answer_at_all_is_a_named_failure(any_rig, finish, code):
    run = any_rig.run(agent_of(reply(finish=finish)))
    assert (run.status, run.error.code, run.finish_reason) == ("failed", code, finish)


def test_a_model_may_have_nothing_to_add_after_its_calls(any_rig):
    run = any_rig.run(agent_of(Call("act"), reply(), tools=[Act().tool]))
    assert (run.status, run.text) == ("completed", "")


def test_the_calls_of_a_filtered_reply_never_run(any_rig):
    act = Act()
    filtered = reply(("act", {"n": 1}), "and", finish="content_filter")
    run = any_rig.run(agent_of(filtered, tools=[act.tool]))
    assert (run.error.code, act.calls) == ("provider_content_filter", [])


def test_a_parent_is_told_that_its_delegates_answer_was_cut_off(any_rig):
    child = Agent("helper", model=Recorded([reply("The total is 12", finish="length")]))
    parent = agent_of(Call("helper", task="Add up"), "done", tools=[child.as_delegate()])
    run_id = run_family(any_rig, parent)
    (result,) = results(any_rig, run_id)
    assert result.content.startswith("The total is 12\n[This answer is incomplete")


@pytest.mark.parametrize(
    ("value", "count"),
    [(PNG, 1), (["The kettle", Attachment(data=PNG, media_type="image/png"), PNG], 2)],
    ids=["alone", "among text"],
)
def test_a_tools_image_reaches_the_model_as_an_image_in_this_turn_and_the_next(rig, value, count):
    agent = agent_of(Call("act"), "done", tools=[Act(value).tool])
    rig.run(agent, session="s"), rig.run(agent, session="s")
    for request in agent.model.requests[1:3]:
        result, *files = request.messages[2].parts
        assert [(f.media_type, request.read_file(f.artifact_id)) for f in files] == [
            ("image/png", PNG)
        ] * count
        assert ("iVBOR" in result.content, [tool.name for tool in request.tools]) == (0, ["act"])
    assert all(isinstance(part, ToolResult) for part in rig.client.transcript("s")[2].parts)


def test_an_image_that_providers_would_refuse_for_its_size_is_kept_and_not_shown(any_rig):
    agent = agent_of(Call("act"), "done", tools=[Act(PNG + bytes(4 * MIB)).tool])
    run = any_rig.run(agent)
    (result,) = agent.model.requests[-1].messages[-1].parts
    assert (len(run.artifacts), "too large to show" in result.content) == (1, True)
