"""Any text or value is kept, or refused by a rule, and the run ends."""

from functools import reduce
from typing import Any

import pytest

from onceward import InvalidCommand, ToolError, tool
from onceward.testing import Call
from tests.turns.parts import Act, agent_of, finish, results

ODD = "nul\0 \u2028\u2029 \U0001f600 '\"\\ %s :name \\u0000 \r\n\ufeff"
LONE = "half \ud83d"


@tool(recovery="read_only")
def echo(value: Any) -> Any:
    return value


def nested(depth):
    return reduce(lambda inner, _: [inner], range(depth), 0)


def test_odd_text_is_kept_exactly_wherever_it_appears(rig):
    agent = agent_of(Call("echo", value=ODD), ODD, tools=[echo], instructions=ODD)
    rig.run(agent, ODD, session="s")
    run = rig.run(agent, ODD, session="s", metadata={ODD: ODD})
    request = agent.model.requests[-1]
    user, calling, result, answer = request.messages[:4]
    kept = [user.text, calling.calls[0].arguments["value"], result.parts[0].content, answer.text]
    assert [*kept, request.instructions, run.text, *run.metadata] == [ODD] * 7


def test_odd_text_in_an_exception_a_decision_or_a_tools_name_is_kept(rig):
    agent = agent_of([Call(ODD), Call("act")], "done", tools=[Act(OSError(ODD + LONE)).tool])
    run = rig.run(agent)
    assert ODD in run.held[0].message
    rig.client.resolve(run.id, run.held[0].id, "done", result=ODD, reason=ODD, key="k")
    rig.client.stop(run.id, key="s", reason=ODD)
    assert rig.resume(agent, run.id).status == "cancelled"
    unknown, resolved = results(rig, run.id)
    assert (unknown.tool, resolved.content) == (ODD, ODD)


def test_a_lone_surrogate_is_refused_from_a_caller_and_escaped_from_anyone_else(rig):
    for bad in ({"text": LONE}, {"text": "go", "metadata": {"a": LONE}}):
        with pytest.raises(InvalidCommand, match="surrogate"):
            rig.client.submit("a", key="k", **bad)
    calls = [Call("echo", value=LONE), Call("act")]
    run = rig.run(agent_of(calls, LONE, tools=[echo, Act(LONE).tool], instructions=LONE))
    assert [run.text, *(r.content for r in results(rig, run.id))] == ["half \\ud83d"] * 3


def test_no_result_or_argument_keeps_a_run_from_ending(rig):
    cycle = []
    cycle.append(cycle)
    values = [None, float("nan"), 10**400, object(), {1: {2}}, cycle, nested(500), iter([1])]
    arguments = [float("inf"), 10**400, nested(63), nested(300)]
    calls = [Call("act", n=n) for n in range(len(values))]
    calls += [Call("echo", value=value) for value in arguments]
    agent = agent_of(calls, "done", tools=[Act(values.__getitem__).tool, echo])
    for _ in ("alone", "as history"):
        run = rig.run(agent, session="s")
        assert (run.status, len(results(rig, run.id))) == ("completed", len(calls))


@pytest.mark.parametrize("after_doubt", [False, True])
@pytest.mark.parametrize(
    "error",
    [ToolError(LONE), ToolError(OSError("wrapped")), ToolError("taken", code=409)],
    ids=["surrogate", "exception as message", "number as code"],
)
def test_a_tool_error_may_hold_anything(any_rig, error, after_doubt):
    errors = [OSError()] * after_doubt

    def fail(_):
        raise errors.pop() if errors else error

    agent = agent_of(Call("act"), "done", tools=[Act(fail, recovery="idempotent").tool])
    run = finish(any_rig, agent, any_rig.submit(agent))
    assert run.status == ("reconciling" if after_doubt else "completed")
    assert any_rig.types(run.id)


@pytest.mark.parametrize("depth", [65, 199, 200, 300])
def test_an_output_that_nests_too_deep_to_read_back_is_invalid(any_rig, depth):
    run = any_rig.run(agent_of("[" * depth + "]" * depth, "[]", output_type=list[Any]))
    assert (run.status, run.output) == ("completed", [])
