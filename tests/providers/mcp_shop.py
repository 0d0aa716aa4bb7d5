"""An MCP server made with the official SDK. It notes every call in a file before acting on it.

Run as `mcp_shop.py LOG` for stdio, or `mcp_shop.py LOG FD` for HTTP on a listening socket.
"""

import asyncio
import json
import os
import socket
import sys
from pathlib import Path
from typing import Annotated

import mcp_types as types
from mcp.server.mcpserver import Context, Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.shared.exceptions import MCPError
from pydantic import Field
from starlette.responses import Response

PNG = b"\x89PNG\r\n\x1a\n kettle IEND"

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
    return ["The kettle", Image(data=PNG, format="png")]


@server.tool(name="greet.guest")
def greet(name: Annotated[str, Field(pattern=r"^\p{L}+$")]) -> str:
    return f"Hello {name}"


@server.tool()
def greet_guest() -> str:
    return "Hello stranger"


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


def behind_gateway(app):
    """A file beside the log names a method, and the status with which it is turned away."""

    async def gateway(scope, receive, send):
        rule = Path(sys.argv[1] + ".gateway")
        method, status = rule.read_bytes().split() if rule.exists() else (None, None)
        if method == b"*" or (b"mcp-method", method) in scope.get("headers", ()):
            await Response("No", int(status), {"Retry-After": "7"})(scope, receive, send)
        else:
            await app(scope, receive, send)

    return gateway


if __name__ == "__main__":
    if len(sys.argv) == 2:
        server.run()
    else:
        import uvicorn

        config = uvicorn.Config(behind_gateway(server.streamable_http_app()), log_level="critical")
        uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[2]))])
