"""Each framework's own MCP client, against a real server."""

import asyncio
import sys
from pathlib import Path

import pytest

from onceward import Policy
from tests.adopted.kits import KITS
from tests.support.cluster import key
from tests.support.provider import Reply

SERVER = str(Path(__file__).with_name("mcp_bank.py"))


def with_server(name, ledger):
    command = {"command": sys.executable, "args": [SERVER, str(ledger)]}
    if name == "openai-agents":
        from agents.mcp import MCPServerStdio

        server = MCPServerStdio(command, client_session_timeout_seconds=60)
        return KITS[name].agent(mcp_servers=[server])
    from fastmcp.client.transports import StdioTransport

    transport = StdioTransport(**command, keep_alive=False)
    if name == "pydantic-ai":
        from pydantic_ai.mcp import MCPToolset

        return KITS[name].agent(toolsets=[MCPToolset(transport, id="bank", init_timeout=60)])
    from langchain.mcp import MCPAdapter

    async def listed():
        async with MCPAdapter(transport) as adapter:
            return await adapter.list_tools()

    return KITS[name].agent(tools=asyncio.run(listed()))


@pytest.mark.long
@pytest.mark.parametrize("name", KITS)
def test_a_servers_tool_is_admitted_and_its_error_is_an_unknown_outcome(
    name, provider, serve, tmp_path
):
    ledger = tmp_path / "ledger"
    policy = Policy(approval=lambda order: order == "7")
    harness = serve(with_server(name, ledger), tools={"refund": policy})
    provider.script(*(Reply(calls=[("refund", {"order": it})]) for it in ("7", "bad")), "Done.")
    run = harness.run("support", "go")
    assert (len(run.waits), ledger.exists()) == (1, False), run.error
    harness.client.approve(run.id, run.waits[0].id, key=key())
    (held,) = harness.client.wait(run.id).held
    assert (held.arguments, b"refunded 7" in provider.requests[-1].raw) == ({"order": "bad"}, True)
    harness.client.resolve(run.id, held.id, "done", result="by hand", key=key())
    assert (harness.client.wait(run.id).text, ledger.read_text()) == ("Done.", "7\nbad\n")
