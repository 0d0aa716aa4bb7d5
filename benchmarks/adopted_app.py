"""The same agent in each framework, on OpenAI's real SDK.

As a module, it is the fleet that adopts them. As a program, it runs one of them by itself and
prints the milliseconds of CPU that a turn took: `python -m benchmarks.adopted_app FRAMEWORK`.
"""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable
from typing import Any

import agents
import openai
import pydantic_ai
from langchain.agents import create_agent

from benchmarks import chat_server, shop
from onceward import Fleet, Limits, adopt

agents.set_tracing_disabled(True)  # Or that SDK would send every run to OpenAI.

AGENTS: dict[str, Any] = {
    "pydantic-ai": pydantic_ai.Agent(
        "openai-chat:gpt-4o", instructions=shop.INSTRUCTIONS, tools=shop.TOOLS
    ),
    "openai-agents": agents.Agent(
        "support",
        model=agents.OpenAIChatCompletionsModel("gpt-4o", openai.AsyncOpenAI()),
        instructions=shop.INSTRUCTIONS,
        tools=[agents.function_tool(function) for function in shop.TOOLS],
    ),
    "langchain": create_agent("openai:gpt-4o", shop.TOOLS, system_prompt=shop.INSTRUCTIONS),
}
fleet = Fleet([adopt(it, name=name, limits=Limits(steps=100)) for name, it in AGENTS.items()])


async def _pydantic_ai(agent: Any, history: list[Any]) -> tuple[str, list[Any]]:
    async def read(_: object, events: Any) -> None:
        async for _ in events:
            pass

    result = await agent.run(shop.QUESTION, message_history=history, event_stream_handler=read)
    return result.output, result.all_messages()


async def _openai_agents(agent: Any, history: list[Any]) -> tuple[str, list[Any]]:
    asked = [*history, {"role": "user", "content": shop.QUESTION}]
    result = agents.Runner.run_streamed(agent, asked)
    async for _ in result.stream_events():
        pass
    return result.final_output, result.to_input_list()


async def _langchain(agent: Any, history: list[Any]) -> tuple[str, list[Any]]:
    asked = {"messages": [*history, ("user", shop.QUESTION)]}
    async for mode, value in agent.astream(asked, stream_mode=["messages", "values"]):
        history = value["messages"] if mode == "values" else history
    return history[-1].text, history


_TURNS: dict[str, Callable[[Any, list[Any]], Awaitable[tuple[str, list[Any]]]]] = {
    "pydantic-ai": _pydantic_ai,
    "openai-agents": _openai_agents,
    "langchain": _langchain,
}


async def _bare_cost(name: str) -> float:
    async def session(turns: int) -> None:
        history: list[Any] = []
        for _ in range(turns):
            text, history = await _TURNS[name](AGENTS[name], history)
            if text != "".join(chat_server.ANSWER):
                raise RuntimeError(f"{name} gave a wrong answer.")

    await asyncio.gather(*(session(2) for _ in range(shop.SESSIONS)))
    before = time.process_time()
    await asyncio.gather(*(session(shop.TURNS) for _ in range(shop.SESSIONS)))
    return (time.process_time() - before) / shop.SESSIONS / shop.TURNS * 1000


if __name__ == "__main__":
    print(asyncio.run(_bare_cost(sys.argv[1])))
