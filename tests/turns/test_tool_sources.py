import sys

import pytest

from onceward import Agent, MCPServer, tool
from onceward.testing import Call, Harness, ScriptedModel
from tests.providers.test_mcp import SCRIPT
from tests.support.waiting import until


def test_a_clash_of_tool_names_is_named(tmp_path, caplog):
    servers = [MCPServer.stdio(sys.executable, SCRIPT, tmp_path / n, only=["find"]) for n in "ab"]
    found = []
    own = tool(name="find")(lambda order: found.append(order))
    model = ScriptedModel([Call("find", order="7"), "Done."])
    agents = [
        Agent("two", model=model, tools=servers),
        Agent("own", model=model, tools=[own, servers[0]]),
    ]
    try:
        with Harness(agents) as harness:
            assert "both have a tool named 'find'. Give" in harness.run("two", "Go").error.message
            assert harness.run("own", "Go").status == "completed" and found == ["7"]
        assert "has its own tool named 'find'" in caplog.text
    finally:
        for server in servers:
            server.close()


@pytest.mark.timeout(40)  # The listing itself is allowed 60 s.
@pytest.mark.parametrize("news", ["stop", "drain"])
def test_a_silent_server_keeps_no_turn_from_a_stop_or_a_drain(any_rig, news):
    rig, server = any_rig, MCPServer.stdio(sys.executable, "-c", "import sys; sys.stdin.read()")
    agent = Agent("clerk", model=ScriptedModel(["Done."]), tools=[server])
    node, run_id = rig.node(agent), rig.submit(agent)
    try:
        turn = rig.in_background(node.execute, run_id)
        until(lambda: server._listings)
        if news == "stop":
            rig.stop(run_id)
            node.runtime.request_reload(run_id)
        else:
            node.runtime.draining.set()
        turn.result()
        assert rig.client.get(run_id).status == {"stop": "cancelled", "drain": "queued"}[news]
    finally:
        server.close()
