"""An MCP server made with the official SDK. It notes every call in a file before acting on it.

Run as `mcp_shop.py LOG` for stdio, or `mcp_shop.py LOG FD` for HTTP on a listening socket.
"""

import asyncio
import json
import os
import socket
import sys
from pathlib import Path

import mcp_types as types
from mcp.server.mcpserver import Context, Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.shared.exceptions import MCPError

server = MCPServer("shop", log_level="CRITICAL")


def note(ctx, tool):
    meta = dict(ctx.request_context.meta or {})
    with Path(sys.argv[1]).open("a") as log:
        print(json.dumps({"tool": tool, "key": meta.get("onceward/effect_key")}), file=log)


@server.tool(annotations=types.ToolAnnotations(read_only_hint=True))
def find(ctx: Context, order: str) -> str:
    """Find an order."""
    note(ctx, "find")
    if order != "7":
        raise ToolError("No such order")
    return "A kettle"


@server.tool(name="orders.tag", annotations=types.ToolAnnotations(idempotent_hint=True))
def tag(size: int) -> str:
    return "x" * size


@server.tool(structured_output=False)
def photo():
    return ["The kettle", Image(data=b"PNG", format="png")]


@server.tool()
def whoami() -> str:
    return json.dumps([os.getpid(), os.environ.get("GIVEN"), os.environ.get("WORKER_SECRET")])


@server.tool()
async def refund(ctx: Context, cents: int, then: str = "") -> str | types.InputRequiredResult:
    note(ctx, "refund")
    match then:
        case "raise":
            raise RuntimeError("after the money moved")
        case "die":
            os._exit(1)
        case "hang":
            await asyncio.Event().wait()
        case "ask":
            return types.InputRequiredResult(request_state="more")
        case "mismatch":
            raise MCPError(types.HEADER_MISMATCH, "Header mismatch")
    return f"Refunded {cents}"


if __name__ == "__main__":
    if len(sys.argv) == 2:
        server.run()
    else:
        import uvicorn

        config = uvicorn.Config(server.streamable_http_app(), log_level="critical")
        uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[2]))])
