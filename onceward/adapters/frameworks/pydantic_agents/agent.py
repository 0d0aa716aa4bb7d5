"""Checking a Pydantic AI agent, and running it with our durability."""

from contextlib import suppress
from importlib import import_module
from typing import Any

import pydantic_ai as ai
from pydantic_ai import capabilities, durable_exec, toolsets
from pydantic_core import SchemaValidator, core_schema

from onceward.adapters.frameworks import shared
from onceward.adapters.frameworks.pydantic_agents import outputs
from onceward.adapters.frameworks.pydantic_agents.durability import Durability
from onceward.adapters.frameworks.pydantic_agents.passes import PASS, Pass
from onceward.adapters.frameworks.pydantic_agents.requests import report_answers
from onceward.adapters.providers.pydantic_models.model import PydanticModel
from onceward.core.adopted.agents import PYDANTIC_AI
from onceward.core.adopted.hosts import UNSUPPORTED, Framework, Host
from onceward.core.errors import ConfigurationError

_ONLY_OUR_LIMITS = ai.UsageLimits(request_limit=None)


class Adopted(Framework):
    need = PYDANTIC_AI

    def __init__(self, agent: Any) -> None:
        if not isinstance(agent, ai.Agent):
            raise shared.refusal(f"give adopt the Agent itself, not a {type(agent).__name__}.")
        self._agent, self.name = agent, agent.name
        self.output_type = shared.structured(agent.output_type)
        self._reader, self.model = shared.ANY_PROVIDER, str(agent.model or "its own")
        if isinstance(model := agent.model, ai.models.Model):
            ours = PydanticModel(model, f"{model.system}:{model.model_name}")
            self.model, self.context_window, self._reader = (
                ours.name,
                ours.context_window,
                ours.reader,
            )
        self._tools = outputs.functions_in(agent.output_type)
        self.tools, self._varies = self._tools, False
        found: list[Any] = []
        agent.root_capability.apply(found.append)
        self._fallbacks = [it for it in found if isinstance(it, capabilities.ModelFallback)]
        if any(
            isinstance(tool, ai.MCPServerTool) for it in found for tool in it.get_native_tools()
        ):
            raise shared.hosted_mcp()
        self.screens_results = any(map(_may_change_results, found))
        self._added: list[Any] = [capabilities.ReinjectSystemPrompt(id="onceward_system_prompt")]
        for toolset in agent.toolsets:
            toolset.apply(self._check_toolset)
            self.screens_results |= toolset.id != "<agent>"  # A wrapper may be the user's own.
        engines = [it for it in found if isinstance(it, durable_exec.BaseDurabilityCapability)]
        if others := [it for it in engines if not isinstance(it, Durability)]:
            raise shared.refusal(f"it has {type(others[0]).__name__}. Remove that capability.")
        if not engines:
            models = (m for it in self._fallbacks for m in it.models if not isinstance(m, str))
            registered = {f"{m.system}:{m.model_name}#{n}": m for n, m in enumerate(models)}
            self._added.append(Durability(name=agent.name or "agent", models=registered))
            try:
                self._added[-1].for_agent(agent)
            except ai.UserError as error:
                raise shared.refusal(str(error)) from None

    def load(self) -> None:
        with suppress(ImportError):  # If MCP is installed, any run looks for its toolsets.
            import_module("pydantic_ai.mcp")

    def _check_toolset(self, toolset: Any) -> None:
        if isinstance(toolset, toolsets.WrapperToolset):  # What it wraps is visited too.
            return
        if isinstance(toolset, toolsets.FunctionToolset):
            for name, tool in toolset.tools.items():
                if tool.tool_def.durable is False:
                    raise shared.refusal(f"tool {name!r} has durable=False. Remove that.")
                takes = tool.function_schema.single_arg_name
                names = tool.function_schema.json_schema.get("properties", {})
                self._tools[name] = [*names, *([takes] if takes else [])]
        elif isinstance(toolset, toolsets.DynamicToolset):
            self._varies = True
        elif not any(kind.__name__ == "MCPToolset" for kind in type(toolset).__mro__):
            raise shared.refusal(
                f"the calls of its {type(toolset).__name__} would not be admitted. Offer those "
                "tools through a FunctionToolset."
            )
        # A wrapper may rename a function's tool, and its policy may go by that name.
        self.finds_tools |= toolset.id != "<agent>"

    async def run(self, host: Host) -> Any:
        *history, last = await shared.conversation(host, self._reader, self._tools)
        *results, prompt = last.parts
        assert isinstance(last, ai.ModelRequest) and isinstance(prompt, ai.UserPromptPart)
        if results:
            last.parts = list(last.parts[:-1])
            history.append(last)
        PASS.set(Pass(host, self.model, falls_back=bool(self._fallbacks), varies=self._varies))
        result = await self._agent.run(
            prompt.content,
            message_history=history,
            deps=host.deps,
            usage_limits=_ONLY_OUR_LIMITS,
            infer_name=False,
            toolsets=[_OwnTools(host)],
            capabilities=self._added,
        )
        if isinstance(result.output, ai.DeferredToolRequests):
            names = ", ".join(it.tool_name for it in result.output.calls)
            raise ConfigurationError(
                f"The agent deferred its call of {names}, which nobody would complete.",
                code=UNSUPPORTED,
            )
        report_answers(host, result.all_messages())
        return result.output


def _may_change_results(capability: object) -> bool:
    hooks = ("after_tool_execute", "wrap_tool_execute", "get_wrapper_toolset", "for_run")
    base, kind = capabilities.AbstractCapability, type(capability)
    is_ours = kind.__module__.startswith(("pydantic_ai.", "onceward."))
    is_open = isinstance(capability, capabilities.Hooks) or not is_ours
    return is_open and any(getattr(kind, it) is not getattr(base, it) for it in hooks)


class _OwnTools(toolsets.AbstractToolset[Any]):
    """Onceward's tools, which the engine validates and runs."""

    def __init__(self, host: Host) -> None:
        self._host = host

    @property
    def id(self) -> None:
        return None

    async def get_tools(self, ctx: ai.RunContext[Any]) -> dict[str, toolsets.ToolsetTool[Any]]:
        definitions = [
            ai.ToolDefinition(
                name=it.name, description=it.description, parameters_json_schema=it.parameters
            )
            for it in self._host.own_tools()
        ]
        return {
            it.name: toolsets.ToolsetTool(
                toolset=self, tool_def=it, max_retries=ctx.max_retries or 1, args_validator=_ANY
            )
            for it in definitions
        }

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: ai.RunContext[Any], tool: Any
    ) -> str:
        answer = await self._host.call_own(name, tool_args, ctx.tool_call_id or "")
        if answer.error:
            raise ai.ToolFailed(answer.text)
        return answer.text


_ANY = SchemaValidator(core_schema.dict_schema())
