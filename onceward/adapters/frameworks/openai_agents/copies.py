"""Copies of an agent and of those that it leads to, whose every effect goes to the host."""

import copy
import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import agents

from onceward.adapters.frameworks.openai_agents import inner_agents, tools
from onceward.adapters.frameworks.openai_agents.requests import HostedModel
from onceward.core.adopted.hosts import Host
from onceward.core.workflows.plain import Unstorable, as_plain


class Copies:
    def __init__(
        self,
        host: Host,
        provider: agents.ModelProvider,
        servers: Mapping[int, Any],
        check: Callable[[Any], None],
    ) -> None:
        self._host, self._provider, self._servers, self._check = host, provider, servers, check
        self._made: dict[tuple[int, bool], Any] = {}
        self._has_listed = False

    def of(self, agent: Any, *, aside: bool = False) -> Any:
        """`aside` is for an agent that is used as a tool, and has a conversation of its own."""
        if (key := (id(agent), aside)) in self._made:
            return self._made[key]
        self._check(agent)
        own = self._made[key] = copy.copy(agent)
        model = agent.model
        model = model if isinstance(model, agents.Model) else self._provider.get_model(model)
        own.model = HostedModel(self._host, model, aside=aside)
        # The request's own deadline is the host's, which no pause or replay can set off.
        own.model_settings = replace(agent.model_settings, timeout=None)
        own.mcp_servers = [self._servers.get(id(it), it) for it in agent.mcp_servers]
        own.handoffs = [self._handoff(it, aside) for it in agent.handoffs]
        own.input_guardrails = [self._guardrail(it) for it in agent.input_guardrails]
        own.output_guardrails = [self._guardrail(it) for it in agent.output_guardrails]
        list_tools = own.get_all_tools
        wrapped: dict[int, tuple[Any, Any]] = {}

        async def get_all_tools(context: agents.RunContextWrapper[Any]) -> list[Any]:
            found = await list_tools(context)
            if not self._has_listed:
                self._has_listed = True
                await self._check_policies(found, context, own)
            for tool in found:
                if id(tool) not in wrapped:
                    wrapped[id(tool)] = (tool, self._tool(tool, agent, aside))
            ours = [] if aside else [tools.own(self._host, it) for it in self._host.own_tools()]
            return [*(wrapped[id(tool)][1] for tool in found), *ours]

        own.get_all_tools = get_all_tools
        return own

    async def _check_policies(self, found: list[Any], context: Any, agent: Any) -> None:
        if self._servers:
            listed = [
                it for s in self._servers.values() for it in await s.list_tools(context, agent)
            ]
            self._host.check_policies([it.name for it in (*found, *listed)], complete=True)

    def _tool(self, tool: Any, agent: Any, aside: bool) -> Any:
        if not isinstance(tool, agents.FunctionTool):
            return tool
        if (inner := inner_agents.inner_agent(tool)) is None:
            is_final = agent.tool_use_behavior != "run_llm_again"
            return tools.admitted(self._host, tool, aside=aside, is_final=is_final)
        return tools.gated(self._host, inner_agents.running(tool, self.of(inner, aside=True)))

    def _handoff(self, handoff: Any, aside: bool) -> Any:
        if not isinstance(handoff, agents.Handoff):
            return self.of(handoff, aside=aside)

        async def hand_off(context: agents.RunContextWrapper[Any], arguments: str) -> Any:
            return self.of(await handoff.on_invoke_handoff(context, arguments), aside=aside)

        return replace(handoff, on_invoke_handoff=hand_off)

    def _guardrail(self, guardrail: Any) -> Any:
        """It is recorded, since one that asks a model may not say the same twice."""
        name = guardrail.get_name()

        async def recorded(*arguments: Any) -> agents.GuardrailFunctionOutput:
            async def judge() -> list[Any]:
                said = guardrail.guardrail_function(*arguments)
                said = await said if inspect.isawaitable(said) else said
                with suppress(Unstorable):
                    return [as_plain(said.output_info), bool(said.tripwire_triggered)]
                return [None, bool(said.tripwire_triggered)]

            return agents.GuardrailFunctionOutput(*await self._host.step(name, judge))

        return replace(guardrail, guardrail_function=recorded, name=name)
