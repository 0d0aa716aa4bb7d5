"""The real turn's agent, once for each provider."""

from benchmarks import shop
from onceward import Agent, Fleet, tool

_TOOLS = [tool(function) for function in shop.TOOLS]
fleet = Fleet(
    [
        Agent(name, model=model, instructions=shop.INSTRUCTIONS, tools=_TOOLS)
        for name, model in shop.MODELS.items()
    ],
    on_event=shop.on_end,
)
