"""The SDK's function tools, without its habit of telling the model of any exception."""

import copy
import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

import agents
from agents.tool_context import ToolContext
from pydantic import TypeAdapter

from onceward.adapters.frameworks import shared
from onceward.adapters.frameworks.sdk_requests import tool_call
from onceward.core.adopted.hosts import Answer, Host, Invocation
from onceward.core.conversation.inference import ToolSchema
from onceward.core.errors import ToolError
from onceward.core.workflows.plain import Unstorable, as_plain

_Rich = agents.ToolOutputText | agents.ToolOutputImage | agents.ToolOutputFileContent
_RICH: TypeAdapter[Any] = TypeAdapter(_Rich | list[_Rich])


def admitted(host: Host, tool: agents.FunctionTool, *, aside: bool) -> agents.FunctionTool:
    inner, outer = _raising(tool), _raising(tool)

    async def invoke(context: ToolContext[Any], text: str) -> Any:
        async def run(approved: bool) -> Answer:
            try:
                return _answer(await inner.on_invoke_tool(context, text))
            except agents.ModelBehaviorError as error:
                if error.message.startswith(f"Invalid JSON input for tool {context.tool_name}"):
                    raise ToolError(error.message, code="invalid_arguments") from None
                raise

        call_id = "" if aside else context.tool_call_id
        answer = await host.call(_invocation(tool, context, text, call_id, run))
        if answer.native is None:
            return answer.text
        return _RICH.validate_python(answer.native["rich"])

    outer.on_invoke_tool, outer.needs_approval, outer.timeout_seconds = invoke, False, None
    return outer


def gated(host: Host, tool: agents.FunctionTool) -> agents.FunctionTool:
    """For an agent as a tool, whose own calls are admitted one by one."""
    outer = copy.copy(tool)

    async def invoke(context: ToolContext[Any], text: str) -> Any:
        async def run(approved: bool) -> Answer:
            return Answer("The agent may begin.")

        gate = replace(_invocation(tool, context, text, "", run), is_gate=True)
        answer = await host.call(gate)
        return answer.text if answer.error else await tool.on_invoke_tool(context, text)

    outer.on_invoke_tool, outer.needs_approval, outer.timeout_seconds = invoke, False, None
    return outer


def own(host: Host, schema: ToolSchema) -> agents.FunctionTool:
    async def invoke(context: ToolContext[Any], text: str) -> str:
        arguments = tool_call("", "", text).arguments
        return (await host.call_own(schema.name, arguments, context.tool_call_id)).text

    return agents.FunctionTool(
        schema.name, schema.description, schema.parameters, invoke, strict_json_schema=False
    )


def _raising(tool: agents.FunctionTool) -> agents.FunctionTool:
    """As if it had been made with `failure_error_function=None`."""
    own = copy.copy(tool)
    own._failure_error_function, own._use_default_failure_error_function = None, False
    return own


def _invocation(
    tool: agents.FunctionTool, context: ToolContext[Any], text: str, call_id: str, run: Any
) -> Invocation:
    arguments, asks = tool_call("", "", text).arguments, tool.needs_approval

    def needs_approval() -> Any:
        assert callable(asks)
        return asks(context, json.loads(text or "{}"), context.tool_call_id)

    return Invocation(
        name=tool.name,
        arguments=arguments,
        call_id=call_id,
        named=shared.with_defaults(tool.params_json_schema, arguments),
        approval=needs_approval if callable(asks) else bool(asks),
        timeout=tool.timeout_seconds,
        run=run,
    )


def _answer(output: Any) -> Answer:
    """The SDK gives the model `str(output)`, unless that is content of its own kinds."""
    items = output if isinstance(output, list | tuple) else [output]
    kinds = [it.get("type") if isinstance(it, dict) else getattr(it, "type", None) for it in items]
    if items and all(kind in ("text", "image", "file") for kind in kinds):
        with suppress(ValueError, Unstorable):
            rich = _RICH.validate_python(as_plain(items))
            text = "\n".join(getattr(it, "text", None) or f"[{it.type}]" for it in rich)
            return Answer(text, None if set(kinds) == {"text"} else {"rich": as_plain(rich)})
    return Answer(str(output))
