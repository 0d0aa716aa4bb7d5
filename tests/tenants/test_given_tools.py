"""`tools` as a function of `Context`."""

import json
import sys
from functools import cache

import psutil
import pytest

from onceward import Agent, MCPServer, Rate, adopt, tool
from onceward.tasks.engine import borrowed
from onceward.testing import Call, Harness, ScriptedModel
from tests.adopted.scripted import MAKERS
from tests.data.parts import tables_with
from tests.providers.test_mcp import SCRIPT
from tests.support.cluster import key
from tests.support.waiting import until
from tests.tenants.parts import run_as
from tests.turns.parts import Act, agent_of


def test_each_tenant_is_offered_its_own_and_they_are_erased_with_its_runs(any_rig):
    async def tools_of(ctx):
        return [tool(name=f"for_{ctx.owner}", description="Theirs.")(lambda: ctx.owner)]

    rig, agent = any_rig, agent_of(Call("for_ann"), "done", tools=tools_of)
    runs = {name: run_as(rig, name, agent) for name in ("ann", "bob")}
    offered = [[it.name for it in request.tools] for request in agent.model.requests]
    assert offered == [["for_ann"]] * 2 + [["for_bob"]] * 2
    bob = rig.client.for_owner("bob")
    assert [it.data.code for it in bob.events(runs["bob"].id) if it.type == "tool/result"] == [
        "unknown_tool"
    ]
    assert "for_bob" in str(bob.request(runs["bob"].id, agent=agent).body)
    bob.erase_owner()
    assert tables_with(rig, "for_bob") == set()


def test_the_names_are_frozen_and_a_run_that_has_begun_outlasts_a_failing_function(sqlite_rig):
    rig, act, added = sqlite_rig, Act(approval=True), Act(name="added")
    given = {"tools": [act.tool]}
    agent = agent_of(Call("act"), Call("added"), "done", tools=lambda ctx: given["tools"])
    run = rig.run(agent)
    rig.client.approve(run.id, run.waits[0].id, key=key())
    given.clear()
    assert "tools function of agent 'a' raised KeyError" in str(rig.resume(agent, run.id).waits)
    given["tools"] = [act.tool, added.tool]
    assert (rig.resume(agent, run.id).text, act.calls, added.calls) == ("done", [0], [])


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (lambda ctx: ctx.metadata["tenant"], "raised KeyError"),
        (lambda ctx: None, "takes a list of tools"),
        (lambda ctx: [print], "'print' is not a tool"),
        (lambda ctx: [Act().tool, Act().tool], "two tools are named 'act'"),
        (lambda ctx: [Act(gates=[Rate("model", 2)]).tool], "differ in their limit"),
        (
            lambda ctx: [Agent("b", model="test").as_delegate()],
            "list its delegate 'b' in the Fleet",
        ),
    ],
)
def test_a_function_that_gives_no_tools_fails_a_new_run(sqlite_rig, function, said):
    run = sqlite_rig.run(agent_of("done", tools=function, gates=[Rate("model", 1)]))
    assert (run.error.code, run.usage.requests) == ("invalid_configuration", 0)
    assert said in run.error.message


def test_it_may_give_a_delegate_and_serve_an_adopted_agent():
    child = Agent("child", model=ScriptedModel(["Helped."]))
    lead = agent_of(Call("child", task="go"), "done", tools=lambda ctx: [child.as_delegate()])
    act = Act()
    theirs = adopt(MAKERS["pydantic-ai"]("shop", {}, [["act"]]), extra_tools=lambda _: [act.tool])
    with Harness([lead, child, theirs]) as harness:
        assert [harness.run(it, "go").text for it in (lead, theirs)] == ["done", "done"]
        assert (harness.client.runs(agent="child")[0].text, act.calls) == ("Helped.", [0])


@pytest.mark.long
@pytest.mark.parametrize("keeps", [False, True])
def test_a_tenants_server_has_its_credentials_alone_and_is_closed(
    sqlite_rig, tmp_path, monkeypatch, keeps
):
    def server_of(name):
        env = {"GIVEN": f"token-of-{name}"}
        return MCPServer.stdio(sys.executable, SCRIPT, tmp_path / "log", env=env, only=["whoami"])

    seen = []

    def note(request):
        seen.append(json.loads(request.messages[-1].parts[0].content))
        return "done"

    rig, give = sqlite_rig, cache(server_of) if keeps else server_of
    node = rig.node(agent_of(Call("whoami"), note, tools=lambda ctx: [give(ctx.owner)]))
    for name in ("ann", "bob", "ann", "ann"):
        node.execute(rig.client.for_owner(name).submit("a", "go", key=key()).run_id)
    assert [it[1] for it in seen] == [f"token-of-{it}" for it in ("ann", "bob", "ann", "ann")]
    assert (seen[2][0] == seen[3][0]) == keeps
    assert tables_with(rig, "token-of") == {"onceward_events"}  # As the tool's own result.
    monkeypatch.setattr(borrowed.clock, "now", lambda now=borrowed.clock.now: now() + 61)
    node.runtime.borrowed.close_idle()
    until(lambda: not any(psutil.pid_exists(it[0]) for it in seen))


@pytest.mark.long
def test_a_servers_tools_have_gates(sqlite_rig, tmp_path):
    gates = {"whoami": [Rate("shop", 1, per=60)]}
    server = MCPServer.stdio(sys.executable, SCRIPT, tmp_path / "log", gates=gates)
    run = sqlite_rig.run(agent_of(*[Call("whoami")] * 2, "done", tools=[server]))
    server.close()
    assert (run.waits[0].data["gate"], run.usage.tool_calls) == ("shop", 1)
