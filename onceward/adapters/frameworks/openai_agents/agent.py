"""Checking an agent of the OpenAI Agents SDK, and running a copy of it."""

import re
from collections.abc import Iterator
from contextlib import AsyncExitStack
from typing import Any

import agents
import pydantic_ai as ai

from onceward.adapters.frameworks import shared
from onceward.adapters.frameworks.openai_agents import inner_agents, servers
from onceward.adapters.frameworks.openai_agents.copies import Copies
from onceward.adapters.frameworks.openai_agents.inner_agents import inner_agent
from onceward.adapters.frameworks.openai_agents.requests import name_of, report_answers
from onceward.core.adopted.agents import OPENAI_AGENTS
from onceward.core.adopted.hosts import Framework, Host

_ON_THE_PROVIDER = (
    agents.FileSearchTool,
    agents.WebSearchTool,
    agents.ImageGenerationTool,
    agents.CodeInterpreterTool,
    agents.ToolSearchTool,
)
_ONLY_OUR_LIMITS = 10**6


class Adopted(Framework):
    need = OPENAI_AGENTS

    def __init__(self, agent: Any) -> None:
        if not isinstance(agent, agents.Agent):
            raise shared.refusal(f"give adopt an Agent, not a {type(agent).__name__}.")
        self._agent, self.name = agent, re.sub(r"[^\w.-]+", "-", agent.name.strip(), flags=re.ASCII)
        self.model, self.output_type = name_of(agent.model), shared.structured(agent.output_type)
        self._provider = agents.MultiProvider()
        self._servers: dict[int, Any] = {}
        tools: dict[str, list[str]] = {}
        for each in _reachable(agent):
            check(each)
            self._servers |= {id(server): server for server in each.mcp_servers}
            for tool in each.tools:
                if isinstance(tool, agents.FunctionTool):
                    tools[tool.name] = list(tool.params_json_schema.get("properties", {}))
                    self.screens_results |= bool(tool.tool_output_guardrails)
        guarded = (getattr(it, "tool_output_guardrails", None) for it in self._servers.values())
        self.screens_results |= any(guarded)
        self.tools, self.finds_tools = tools, bool(self._servers)

    async def run(self, host: Host) -> Any:
        history = await shared.conversation(host, shared.ANY_PROVIDER, self.tools)
        async with AsyncExitStack() as stack:
            connected = {key: await servers.connect(it, stack) for key, it in self._servers.items()}
            copies = Copies(host, self._provider, connected, check)
            result = await agents.Runner.run(
                copies.of(self._agent),
                [item for message in history for item in _items(message)],
                context=host.deps,
                max_turns=_ONLY_OUR_LIMITS,
                run_config=agents.RunConfig(tool_not_found_behavior="return_error_to_model"),
            )
        if host.untold:
            report_answers(host, result.to_input_list())
        return result.final_output


def check(agent: Any) -> None:
    if type(agent).__module__.startswith("agents.sandbox"):
        raise shared.refusal(f"{agent.name!r} runs commands in a sandbox, without admission.")
    for tool in agent.tools:
        if not isinstance(tool, (agents.FunctionTool, *_ON_THE_PROVIDER)):
            raise shared.refusal(
                f"the calls of the {type(tool).__name__} of {agent.name!r} would not be admitted. "
                "Offer that work as a function tool, or through an MCP server of the agent's own."
            )
        if inner_agent(tool) is not None:
            inner_agents.check(tool)
    for server in agent.mcp_servers:
        if getattr(server, "max_retry_attempts", 0):
            raise shared.refusal(
                f"the MCP server {server.name!r} repeats a call that fails. Remove its "
                "max_retry_attempts."
            )


def _reachable(first: Any) -> list[Any]:
    found = [first]
    for agent in found:
        targets = [getattr(it, "_agent_ref", lambda it=it: it) for it in agent.handoffs]
        others = [*(target and target() for target in targets), *map(inner_agent, agent.tools)]
        for other in others:
            if isinstance(other, agents.Agent) and not any(other is it for it in found):
                found.append(other)
    return found


def _items(message: ai.ModelMessage) -> Iterator[Any]:
    for part in message.parts:
        match part:
            case ai.TextPart():
                yield {"role": "assistant", "content": part.content}
            case ai.ToolCallPart():
                call = {"name": part.tool_name, "arguments": part.args_as_json_str()}
                yield {"type": "function_call", "call_id": part.tool_call_id, **call}
            case ai.ToolReturnPart():
                output = part.model_response_str()
                yield {
                    "type": "function_call_output",
                    "call_id": part.tool_call_id,
                    "output": output,
                }
            case ai.UserPromptPart(content=str()):
                yield {"role": "user", "content": part.content}
            case ai.UserPromptPart():
                yield {"role": "user", "content": [_content(it) for it in part.content]}


def _content(item: Any) -> dict[str, Any]:
    if isinstance(item, str):
        return {"type": "input_text", "text": item}
    if item.is_image:
        return {"type": "input_image", "image_url": shared.data_url(item), "detail": "auto"}
    return {"type": "input_file", "file_data": shared.data_url(item), "filename": item.identifier}
