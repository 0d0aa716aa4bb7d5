"""Agents on the real SDKs, which the worker's environment points at the scripted provider."""

import sys
from pathlib import Path

from onceward import Agent, Fleet, MCPServer
from tests.fleet.app import work
from tests.support.provider import MODELS
from tests.support.world import World

SHOP = Path(__file__).parents[1] / "providers" / "mcp_shop.py"
shop = MCPServer.stdio(sys.executable, str(SHOP), str(World().folder / "mcp.log"))

fleet = Fleet(
    [
        *(Agent(protocol, model=model, tools=[work]) for protocol, model in MODELS.items()),
        Agent("overloaded", model="openai-chat:gpt-4o-mini"),
        Agent("mcp", model=MODELS["chat"], tools=[shop]),
    ]
)
