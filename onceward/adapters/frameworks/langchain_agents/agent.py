"""Checking what `create_agent` made, and running a copy with our middleware innermost.

A compiled agent takes no more middleware, and does not keep what it was made from. So the copy has
the agent's own nodes, but for the two that ask the model and call the tools.
"""

import copy
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pydantic_ai as ai
from langchain.agents.middleware import (
    AgentMiddleware,
    HumanInTheLoopMiddleware,
    ModelFallbackMiddleware,
    ShellToolMiddleware,
)
from langchain_core import messages as lc
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from onceward.adapters.frameworks import shared
from onceward.adapters.frameworks.langchain_agents import middleware, requests, tools
from onceward.adapters.frameworks.langchain_agents.passes import PASS, Pass
from onceward.core.adopted.agents import LANGCHAIN
from onceward.core.adopted.hosts import UNSUPPORTED, Framework, Host
from onceward.core.errors import ConfigurationError

_MODEL_MIDDLEWARE = "awrap_model_call_handler"
_UNNAMED = "LangGraph"


class Adopted(Framework):
    need = LANGCHAIN

    def __init__(self, agent: Any) -> None:
        nodes: Any = agent.builder.nodes if isinstance(agent, CompiledStateGraph) else {}
        ask = getattr(nodes["model"].runnable, "afunc", None) if "model" in nodes else None
        if ask is None or not ask.__qualname__.startswith("create_agent."):
            raise shared.refusal(
                "only what langchain.agents.create_agent gives can be. The nodes of another graph "
                "would run again at every replay, effects and all."
            )
        if strangers := [it for it in nodes if it not in ("model", "tools") and "." not in it]:
            raise shared.refusal(f"its node {strangers[0]!r} would run again at every replay.")
        if agent.interrupt_before_nodes or agent.interrupt_after_nodes:
            raise shared.refusal("nobody would resume its breakpoints. Use Policy(approval=True).")
        self._agent, self.name = agent, None if agent.name == _UNNAMED else agent.name
        self.model = requests.name_of(requests.checked(shared.closed_over(ask, "model")))
        answer = shared.closed_over(ask, "initial_response_format")
        self.output_type = shared.structured(getattr(answer, "schema", None))
        requests.check_tools(shared.closed_over(ask, "default_tools"))
        chain = shared.closed_over(ask, _MODEL_MIDDLEWARE)
        sync_chain = shared.closed_over(nodes["model"].runnable.func, "wrap_model_call_handler")
        theirs = middleware.usable("awrap_model_call", chain, sync_chain)
        layers = [*middleware.owners(chain)]
        for each in (it.runnable for it in nodes.values()):
            layers += [
                it
                for name in ("func", "afunc")
                for it in middleware.owners(getattr(each, name, None), 2)
                if isinstance(it, AgentMiddleware)
            ]
        if any(isinstance(it, ShellToolMiddleware) for it in layers):
            raise shared.refusal(
                "its ShellToolMiddleware would start a new shell at every replay. Offer a tool "
                "that runs one command."
            )
        self._falls_back = any(isinstance(it, ModelFallbackMiddleware) for it in layers)
        self._asks_people = any(isinstance(it, HumanInTheLoopMiddleware) for it in layers)
        wraps_tools = "tools" in nodes and nodes["tools"].runnable._awrap_tool_call is not None
        self.screens_results = bool(layers) or wraps_tools
        self.finds_tools = wraps_tools and theirs is not None  # Middleware may bring its own.
        self._builder = copy.copy(agent.builder)
        model_node = copy.copy(nodes["model"].runnable)
        model_node.afunc = shared.reclosed(ask, **{_MODEL_MIDDLEWARE: requests.innermost(theirs)})
        self._builder.nodes = nodes | {"model": replace(nodes["model"], runnable=model_node)}
        self.tools = {}
        if "tools" in nodes:
            node = tools.admitting(nodes["tools"].runnable)
            self._builder.nodes["tools"] = replace(nodes["tools"], runnable=node)
            self.tools = {name: list(tool.args) for name, tool in node.tools_by_name.items()}
        self._graph = self._builder.compile(store=agent.store, name=agent.name)

    def check_own_tools(self, names: list[str]) -> None:
        if names and "tools" not in self._builder.nodes:
            raise shared.refusal("it has no tool, and so no way to call extra_tools. Give it one.")

    async def run(self, host: Host) -> Any:
        history = await shared.conversation(host, shared.ANY_PROVIDER, self.tools)
        given: Any = {"messages": [it for message in history for it in _messages(message)]}
        PASS.set(current := Pass(host, falls_back=self._falls_back))
        graph, options = self._graph, {}
        if self._asks_people:  # An interrupt needs a checkpoint, but only within this pass.
            graph, options = graph.copy({"checkpointer": InMemorySaver()}), {"durability": "exit"}
        config: Any = dict(self._agent.config or {})
        config["configurable"] = {"thread_id": host.session, **config.get("configurable", {})}
        while True:
            state = await graph.ainvoke(given, config, context=host.deps, **options)
            if not (interrupts := state.get("__interrupt__")):
                break
            given = Command(resume={it.id: _let_through(current, it.value) for it in interrupts})
        requests.report_answers(host, state["messages"])
        if (output := state.get("structured_response")) is not None:
            return output
        return str(state["messages"][-1].text)


def _let_through(current: Pass, asked: Any) -> dict[str, Any]:
    """Each call goes on to its admission, where a person must approve it."""
    if isinstance(asked, dict) and "action_requests" in asked:
        current.gated += [(it["name"], it["args"]) for it in asked["action_requests"]]
        return {"decisions": [{"type": "approve"}] * len(asked["action_requests"])}
    if isinstance(asked, dict) and asked.get("type") == "tool_approval":
        current.gated.append((asked["name"], asked["args"]))
        return {"type": "approve"}
    raise ConfigurationError(
        "The agent's middleware called interrupt(), which nobody would resume. Use "
        "HumanInTheLoopMiddleware, or Policy(approval=True).",
        code=UNSUPPORTED,
    )


def _messages(message: ai.ModelMessage) -> Iterator[lc.BaseMessage]:
    if isinstance(message, ai.ModelResponse):
        calls = [
            {"id": it.tool_call_id, "name": it.tool_name, "args": it.args_as_dict()}
            for it in message.tool_calls
        ]
        yield lc.AIMessage(message.text or "", tool_calls=calls)
    for part in message.parts:
        if isinstance(part, ai.ToolReturnPart):
            yield lc.ToolMessage(
                part.content if isinstance(part.content, str) else part.model_response_str(),
                tool_call_id=part.tool_call_id,
                name=part.tool_name,
                status="success" if part.outcome == "success" else "error",
            )
        elif isinstance(part, ai.UserPromptPart):
            said = part.content
            yield lc.HumanMessage(said if isinstance(said, str) else [_block(it) for it in said])


def _block(item: Any) -> str | dict[str, Any]:
    if isinstance(item, str):
        return {"type": "text", "text": item}
    kind, extras = "image" if item.is_image else "file", {"filename": item.identifier}
    return {"type": kind, "base64": item.base64, "mime_type": item.media_type, "extras": extras}
