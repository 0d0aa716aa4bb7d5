"""An MCP server on stdio. Each call is a line in the file that is its argument."""

import sys
from pathlib import Path

from mcp.server import MCPServer

server = MCPServer("bank")


@server.tool()
def refund(order: str) -> str:
    with Path(sys.argv[1]).open("a") as ledger:
        ledger.write(f"{order}\n")
    if order == "bad":
        raise RuntimeError("It broke halfway.")
    return f"refunded {order}"


if __name__ == "__main__":
    server.run()
