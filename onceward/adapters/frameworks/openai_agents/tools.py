"""The SDK's function tools, without its habit of telling the model of any exception."""

import copy
import inspect
import json
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import replace
from hashlib import sha256
from typing import Any

import agents
from agents.tool_context import ToolContext
from agents.util._approvals import evaluate_function_tool_approval
from pydantic import TypeAdapter

from onceward.adapters.frameworks import shared
from onceward.adapters.frameworks.sdk_requests import tool_call
from onceward.core.adopted import carrying
from onceward.core.adopted.hosts import Answer, Host, Invocation
from onceward.core.conversation.inference import ToolSchema
from onceward.core.definitions.pending import Pending
from onceward.core.errors import ToolError
from onceward.core.workflows.plain import Unstorable, as_plain

_Rich = agents.ToolOutputText | agents.ToolOutputImage | agents.ToolOutputFileContent
_RICH: TypeAdapter[Any] = TypeAdapter(_Rich | list[_Rich])


BRANCH: ContextVar[str] = ContextVar("onceward_openai_branch", default="")
"""Names the call whose inner agent is running."""


def admitted(
    host: Host, tool: agents.FunctionTool, *, aside: bool, is_final: bool
) -> agents.FunctionTool:
    """`is_final` says that its value may become the agent's output."""
    inner, outer = _raising(tool), _raising(tool)
    hint = getattr(_signature(tool), "return_annotation", Any)
    hint = Any if hint is inspect.Signature.empty else hint

    async def invoke(context: ToolContext[Any], text: str) -> Any:
        def invocation(text: str) -> Invocation:
            async def run(approved: bool) -> Answer:
                output = await _invoke(inner, context, text)
                return _answer(
                    output, hint, is_needed=is_final or bool(tool.tool_output_guardrails)
                )

            return replace(
                _invocation(tool, context, text, "" if aside else context.tool_call_id, run),
                inner_id=context.tool_call_id if aside else "",
                edited=lambda arguments: invocation(json.dumps(arguments)),
            )

        answer = await host.call(invocation(text))
        if answer.native is None:
            return answer.text
        if "rich" in answer.native:
            return _RICH.validate_python(answer.native["rich"])
        return carrying.unpack(answer.native["value"], hint)

    outer.on_invoke_tool, outer.needs_approval, outer.timeout_seconds = invoke, False, None
    return outer


def gated(host: Host, tool: agents.FunctionTool) -> agents.FunctionTool:
    """For an agent as a tool, whose own calls are admitted one by one.

    If it raises, the run fails. Told of that, the outer model would have it do its work again.
    """
    inner, outer = _raising(tool), _raising(tool)

    async def invoke(context: ToolContext[Any], text: str) -> Any:
        async def run(approved: bool) -> Answer:
            return Answer("The agent may begin.")

        gate = replace(_invocation(tool, context, text, "", run), is_gate=True)
        if (answer := await host.call(gate)).error:
            return answer.text
        place = ascii([BRANCH.get(), context.tool_call_id, tool.name, text])
        token = BRANCH.set(sha256(place.encode()).hexdigest()[:16])
        try:
            return await _invoke(inner, context, text)
        except _InvalidArguments as error:
            return error.message
        finally:
            BRANCH.reset(token)

    outer.on_invoke_tool, outer.needs_approval, outer.timeout_seconds = invoke, False, None
    return outer


class _InvalidArguments(ToolError):
    code = "invalid_arguments"


async def _invoke(tool: agents.FunctionTool, context: ToolContext[Any], text: str) -> Any:
    try:
        return await tool.on_invoke_tool(context, text)
    except agents.ModelBehaviorError as error:
        if error.message.startswith(f"Invalid JSON input for tool {context.tool_name}"):
            raise _InvalidArguments(error.message) from None
        raise


def _signature(tool: agents.FunctionTool) -> Any:
    """What `function_tool` made of its function. None for a tool that was made in another way."""
    body = getattr(tool.on_invoke_tool, "_invoke_tool_impl", None)
    is_decorated = getattr(body, "__qualname__", "").startswith("function_tool.")
    return shared.closed_over(body, "schema") if is_decorated else None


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

    async def needs_approval() -> bool:
        """The SDK also asks a person whenever validation would change what its predicate saw."""
        found = await evaluate_function_tool_approval(tool, context, text, context.tool_call_id)
        return found.outcome != "invoke"

    def validated() -> dict[str, Any]:
        if signature := _signature(tool):
            return dict(signature.params_pydantic_model(**json.loads(text or "{}")))
        return shared.uncoerced(tool.params_json_schema, arguments)

    return Invocation(
        name=tool.name,
        arguments=arguments,
        call_id=call_id,
        named=shared.with_defaults(tool.params_json_schema, arguments),
        validated=validated,
        schema=lambda: tool.params_json_schema,
        approval=needs_approval if callable(asks) else bool(asks),
        timeout=tool.timeout_seconds,
        run=run,
    )


def _answer(output: Any, hint: Any, *, is_needed: bool) -> Answer:
    """The SDK gives the model `str(output)`, unless that is content of its own kinds."""
    if isinstance(output, Pending):
        return Answer("", pending=output)
    items = output if isinstance(output, list | tuple) else [output]
    kinds = [it.get("type") if isinstance(it, dict) else getattr(it, "type", None) for it in items]
    if items and all(kind in ("text", "image", "file") for kind in kinds):
        with suppress(ValueError, Unstorable):
            rich = _RICH.validate_python(as_plain(items))
            text = "\n".join(getattr(it, "text", None) or f"[{it.type}]" for it in rich)
            return Answer(text, None if set(kinds) == {"text"} else {"rich": as_plain(rich)})
    if isinstance(output, str):
        return Answer(output)
    packed = carrying.pack(output, hint)
    return Answer(str(output), packed and {"value": packed}, needs_native=is_needed)
