"""What an `Agent` may be given, and what of it a run keeps."""

import asyncio
import threading
from datetime import UTC, date, datetime
from uuid import UUID

import pytest
from pydantic import BaseModel

from onceward import Agent, Attachment, ConfigurationError, Context, Done, Limits, ToolError, tool
from onceward.testing import Call, ScriptedModel
from tests.support.cluster import key
from tests.support.waiting import until
from tests.turns.parts import LEASE, Act, Recorded, agent_of, results, stored


class Refund(BaseModel):
    cents: int
    on: date


@pytest.fixture
def rig(any_rig):
    return any_rig


def test_a_turn_journals_each_boundary_in_order_and_commits_once_for_each(rig):
    agent, commits = agent_of(Call("act"), "done", tools=[Act().tool]), []
    node, run_id = rig.node(agent), rig.submit(agent)
    node.runtime.backend.database.probe = commits.append
    node.execute(run_id)
    asking = ["step/start", "model/request", "assistant/message"]
    calling = ["tool/call", "tool/admitted", "tool/result"]
    expected = ["session/created", "turn/start", *asking, *calling, *asking, "turn/end"]
    assert rig.types(run_id) == expected
    assert [event.seq for event in rig.client.events(run_id, after=10)] == [11, 12]
    assert sum(point.startswith("after commit") for point in commits) == 4


def test_a_tool_is_told_about_its_run_and_the_model_never_sees_the_metadata(rig):
    act = Act(timeout=3600)
    agent = agent_of([Call("act")] * 2, "done", tools=[act.tool])
    run = rig.run(agent, session="s", metadata={"plan": "gold"})
    first, second = act.contexts
    assert (first.run_id, first.owner, first.session, first.epoch) == (run.id, "alice", "s", 1)
    assert (first.metadata, "gold" in repr(agent.model.requests)) == ({"plan": "gold"}, False)
    assert UUID(first.effect_key) != UUID(second.effect_key)
    assert 3400 < (first.deadline - datetime.now(UTC)).total_seconds() <= 3600


def test_an_unknown_tool_and_invalid_arguments_go_back_to_the_model_with_no_admission(rig):
    act = Act()
    run = rig.run(agent_of([Call("akt"), Call("act", n="x")], "sorry", tools=[act.tool]))
    assert [r.code for r in results(rig, run.id)] == ["unknown_tool", "invalid_arguments"]
    assert (run.text, act.calls, rig.data(run.id, "tool/admitted")) == ("sorry", [], [])


@pytest.mark.parametrize(
    ("error", "options", "told"),
    [
        (ToolError("no such order"), {}, True),
        (KeyError("no such order"), {"fails_with": LookupError}, True),
        (OSError("no such order"), {"recovery": "read_only"}, True),
        (OSError("no such order"), {"fails_with": LookupError}, False),
        (SystemExit("no such order"), {}, False),
    ],
)
def test_the_model_hears_of_an_exception_only_if_nothing_happened(rig, error, options, told):
    run = rig.run(agent_of(Call("act"), "done", tools=[Act(error, **options).tool]))
    heard = [r.is_error and "no such order" in r.content for r in results(rig, run.id)]
    assert (run.status, heard) == (("completed", [True]) if told else ("reconciling", []))


def test_async_tools_and_reconcilers_work_and_a_timeout_cancels_the_coroutine(rig):
    cancelled = threading.Event()

    @tool
    async def quick(word: str) -> str:
        await asyncio.sleep(0)
        return word

    @tool(timeout=0.3)
    async def stuck() -> str:
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    @stuck.reconciler
    async def find(ctx: Context):
        return Done(ctx.owner)

    agent = agent_of([Call("quick", word="hi"), Call("stuck")], "done", tools=[quick, stuck])
    run = rig.run(agent)
    if run.status == "reconciling":  # On a busy machine the look-up can time out too.
        run = rig.resume(agent, run.id, after=60)
    assert ([r.content for r in results(rig, run.id)], cancelled.wait(60)) == (
        ["hi", "alice"],
        True,
    )


def test_parallel_calls_overlap_and_the_model_gets_their_results_in_order(rig):
    def last_first(n):
        until(lambda: rig.client.runs()[0].usage.tool_calls == 3)
        until(lambda: len(results(rig, act.contexts[0].run_id)) == 2 - n)
        return str(n)

    act = Act(last_first)
    calls = [Call("act", n=n) for n in range(3)]
    agent = agent_of(calls, "done", tools=[act.tool], parallel_tools=True)
    assert rig.run(agent).status == "completed"
    assert [part.content for part in agent.model.requests[1].messages[-1].parts] == list("012")


def test_one_unknown_call_among_parallel_ones_holds_the_run_and_keeps_the_others_results(rig):
    act = Act(lambda n: 6 // n)
    calls = [Call("act", n=n) for n in range(3)]
    agent = agent_of(calls, "done", tools=[act.tool], parallel_tools=True)
    run = rig.run(agent)
    assert sorted(result.content for result in results(rig, run.id)) == ["3", "6"]
    rig.client.resolve(run.id, run.held[0].id, "done", result="0", key=key())
    assert (rig.resume(agent, run.id).status, sorted(act.calls)) == ("completed", [0, 1, 2])


def test_an_output_is_validated_and_an_invalid_one_is_sent_back_with_the_reason(rig):
    good = '```json\n{"cents": "5", "on": "2030-01-02"}\n```'
    agent = agent_of('{"cents": "many"}', good, output_type=Refund)
    assert rig.run(agent).output == {"cents": 5, "on": "2030-01-02"}
    first, second = agent.model.requests
    assert set(first.output_schema["properties"]) == {"cents", "on"}
    assert second.messages[-1].role == "user" and "cents" in second.messages[-1].text


def test_an_output_that_stays_invalid_fails_the_run_after_two_corrections(rig):
    agent = agent_of(*["no"] * 9, output_type=Refund)
    run = rig.run(agent)
    assert (run.error.code, run.output, len(agent.model.requests)) == ("output_invalid", None, 3)


def test_attachments_are_artifacts_that_the_model_can_read(rig):
    agent = agent_of(
        lambda request: request.read_file(request.messages[0].parts[0].artifact_id).hex()
    )
    scan = Attachment(data=b"\0\xff", media_type="application/pdf", name="scan.pdf")
    run = rig.run(agent, "", attachments=[scan])
    assert (run.text, [(a.name, a.size) for a in run.artifacts]) == ("00ff", [("scan.pdf", 2)])


def test_the_model_and_the_instructions_may_depend_on_the_context(rig):
    models = {"free": Recorded(["small"]), "gold": Recorded(["large"])}
    agent = Agent(
        "a",
        model=lambda ctx: models[ctx.metadata["plan"]],
        instructions=lambda ctx: f"Serve {ctx.owner}.",
    )
    assert [rig.run(agent, metadata={"plan": plan}).text for plan in models] == ["small", "large"]
    assert models["gold"].requests[0].instructions == "Serve alice."
    error = rig.run(agent).error
    assert error.code == "invalid_configuration" and "KeyError" in error.message


def test_a_run_keeps_the_configuration_of_its_first_claim_through_a_deploy(rig):
    act, added = Act(recovery="read_only"), Act(name="added")
    replies = (Call("act"), Call("added"), "done")
    old = agent_of(*replies, tools=[act.tool], instructions="old", model_settings={"seed": 1})
    new = agent_of(
        *replies,
        tools=[act.tool, added.tool],
        instructions="new",
        model_settings={"seed": 2},
        limits=Limits(steps=1),
    )
    run = rig.resume(new, rig.crash(old, "after dispatch act"), after=LEASE)
    request = new.model.requests[-1]
    assert (run.status, request.instructions, request.settings) == ("completed", "old", {"seed": 1})
    assert ([schema.name for schema in request.tools], added.calls) == (["act"], [])


def test_a_worker_that_lacks_a_tool_leaves_the_run_to_others_and_the_run_says_so(rig):
    able = agent_of(Call("act"), "done", tools=[Act(recovery="read_only").tool])
    run_id = rig.crash(able, "after dispatch act")
    before = rig.types(run_id)
    for _ in range(6):
        run = rig.resume(agent_of("wrong"), run_id, after=LEASE)
    (wait,) = run.waits
    assert (wait.kind, "act" in wait.data["reason"], rig.types(run_id)) == ("worker", True, before)
    assert rig.resume(able, run_id).text == "done"


def test_a_run_whose_agent_nobody_serves_says_so_and_is_not_lost(rig):
    run_id = rig.submit("typo")
    (wait,) = rig.resume(agent_of("hi"), run_id).waits
    assert (wait.kind, "'typo'" in wait.data["reason"]) == ("worker", True)
    assert rig.resume(Agent("typo", model=Recorded(["hi"])), run_id).text == "hi"


def test_credentials_in_the_model_settings_reach_the_model_and_are_never_stored(rig):
    settings = {"extra_headers": {"Authorization": "hunter2"}, "extra_body": {"key": "hunter2"}}
    agent = agent_of("hi", model_settings=settings)
    rig.run(agent)
    assert (agent.model.requests[0].settings, "hunter2" in stored(rig)) == (settings, False)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"model": 42}, "model is a name such as .* not 42"),
        ({"model": None}, "not None"),
        ({"model": " "}, "model is a name"),
        ({"model": ScriptedModel}, "the class ScriptedModel itself"),
        ({"model": {"api_key": "secret"}}, "not an object of type dict"),
        ({"fallback_models": "openai:gpt-4o"}, r"fallback_models=\[\.\.\.\]"),
        ({"fallback_models": [7]}, "a fallback model is"),
        ({"instructions": ["Be brief."]}, "instructions is text or a function"),
        ({"model_settings": [("seed", 1)]}, "model_settings takes a dict"),
        ({"tools": tool(name="t")(lambda: None)}, r"tools=\[\.\.\.\]"),
    ],
)
def test_an_option_of_the_wrong_kind_is_refused_when_the_agent_is_defined(options, named):
    with pytest.raises(ConfigurationError, match=named):
        Agent("a", **{"model": "openai:gpt-4o", **options})
