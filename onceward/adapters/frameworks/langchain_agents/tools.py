"""LangChain's tool calls, with each outcome told apart before the framework can report it."""

import copy
import traceback
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from langchain_core import messages as lc
from langchain_core.tools import ToolException
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.errors import GraphInterrupt
from langgraph.prebuilt.tool_node import ToolInvocationError
from langgraph.types import Command

from onceward.adapters.frameworks import shared
from onceward.adapters.frameworks.langchain_agents.middleware import usable
from onceward.adapters.frameworks.langchain_agents.passes import PASS
from onceward.core.adopted.hosts import UNSUPPORTED, Answer, Host, Invocation
from onceward.core.definitions.pending import Pending
from onceward.core.errors import ToolError
from onceward.core.workflows.plain import as_plain

Execute = Callable[[Any], Awaitable[Any]]

_SERIALIZER = JsonPlusSerializer()


def admitting(node: Any) -> Any:
    """A copy of the agent's `ToolNode`, which turns no exception into a message."""
    own = copy.copy(node)
    theirs = usable("awrap_tool_call", node._awrap_tool_call, node._wrap_tool_call)

    async def middleware(request: Any, execute: Execute) -> Any:
        async def ours(request: Any) -> Any:
            return await _call(request, execute)

        return await (ours(request) if theirs is None else theirs(request, ours))

    own._awrap_tool_call, own._handle_tool_errors, own.afunc = middleware, False, own._afunc
    return own


def own(host: Host) -> list[dict[str, Any]]:
    """Only the model sees these. Their calls go straight to the host."""
    return [
        {
            "type": "function",
            "function": {
                "name": it.name,
                "description": it.description,
                "parameters": it.parameters,
            },
        }
        for it in host.own_tools()
    ]


async def _call(request: Any, execute: Execute) -> Any:
    current, call, tool = PASS.get(), request.tool_call, request.tool
    host, name, arguments = current.host, call["name"], as_plain(call["args"])
    asked = host.asked(call["id"])
    if asked and isinstance(asked[1], str):
        return _message(call, Answer("The arguments are not a whole JSON object.", error="invalid"))
    if tool is None and any(it.name == name for it in host.own_tools()):
        return _message(call, await host.call_own(name, arguments, call["id"]))
    if tool is None:
        return await execute(request)

    def invocation(given: Any) -> Invocation:
        return Invocation(
            name=name,
            arguments=arguments,
            call_id=call["id"],
            named=shared.with_defaults({"properties": tool.args}, as_plain(given)),
            validated=lambda: _validated(tool, given),
            schema=lambda: _schema_of(tool),
            edited=invocation,
            approval=is_gated,
            run=lambda _: _run(request.override(tool_call={**call, "args": given}), execute),
        )

    is_gated = _is_gated(current.gated, name, asked, call["args"])
    answer = await host.call(invocation(call["args"]))
    if answer.native is None:
        return _message(call, answer)
    kind, data = answer.native
    return _SERIALIZER.loads_typed((kind, b64decode(data)))


async def _run(request: Any, execute: Execute) -> Answer:
    update = {"handle_tool_error": False, "handle_validation_error": False}
    raising, jobs = request.tool.model_copy(update=update), []
    sync_body, async_body = raising._run, raising._arun

    def without_job(value: Any) -> Any:
        """The framework would make text of a `Pending`."""
        if not isinstance(value, Pending):
            return value
        jobs.append(value)
        return ("", None) if raising.response_format == "content_and_artifact" else ""

    @wraps(sync_body)
    def run(*args: Any, **kwargs: Any) -> Any:
        return without_job(sync_body(*args, **kwargs))

    @wraps(async_body)
    async def arun(*args: Any, **kwargs: Any) -> Any:
        return without_job(await async_body(*args, **kwargs))

    vars(raising).update(_run=run, _arun=arun)
    try:
        result = await execute(request.override(tool=raising))
    except ToolInvocationError as error:
        frames = traceback.walk_tb(error.source.__traceback__)
        parsing = (it for it, _ in frames if it.f_code.co_name == "_parse_input")
        if any(it.f_locals.get("self") is raising for it in parsing):
            raise ToolError(error.message, code="invalid_arguments") from None
        raise error.source from None  # It came from the tool's body.
    except ToolException as error:
        if "mcp" in type(error).__module__:  # `isError` does not say that nothing happened.
            raise
        raise ToolError(str(error)) from None
    except GraphInterrupt:
        message = f"Tool {raising.name!r} called interrupt(). Use Policy(approval=True) instead."
        raise ToolError(message, code=UNSUPPORTED) from None
    return Answer("", pending=jobs[0]) if jobs else _answer(result)


def _schema_of(tool: Any) -> dict[str, Any]:
    schema = tool.tool_call_schema
    return dict(schema if isinstance(schema, dict) else schema.model_json_schema())


def _validated(tool: Any, arguments: Any) -> dict[str, Any]:
    """The tool's own schema has its validators, but may want what only the framework injects."""
    for schema in (tool.args_schema, tool.tool_call_schema):
        if getattr(schema, "model_fields", {}).keys() == tool.args.keys() and tool.args:
            return dict(schema.model_validate(arguments))
    return shared.uncoerced({"properties": tool.args}, arguments)


def _is_gated(gated: list[tuple[str, Any]], name: str, asked: Any, arguments: Any) -> bool:
    """Middleware may have changed the call before it was asked about, or since."""
    forms = [(name, arguments), *([asked] if asked else [])]
    return any(form in gated for form in forms) or (
        asked != (name, arguments) and any(name == it for it, _ in gated)
    )


def _message(call: Any, answer: Answer) -> lc.ToolMessage:
    status = "error" if answer.error else "success"
    return lc.ToolMessage(answer.text, tool_call_id=call["id"], name=call["name"], status=status)


def _answer(result: Any) -> Answer:
    """It does not raise, since the effect has happened."""
    is_message = isinstance(result, lc.ToolMessage)
    if is_message and isinstance(result.content, str) and result.artifact is None:
        return Answer(result.content, None if result.status == "success" else _native(result))
    messages: list[Any] = []
    for each in result if isinstance(result, list) else [result]:
        update = each.update if isinstance(each, Command) else None
        messages += update.get("messages", []) if isinstance(update, dict) else [each]
    text = "\n".join(it.text for it in messages if isinstance(it, lc.ToolMessage))
    return Answer(text, _native(result), needs_native=not is_message)


def _native(result: Any) -> list[str] | None:
    """As the framework's own checkpoints would hold it."""
    with suppress(Exception):
        kind, data = _SERIALIZER.dumps_typed(result)
        return [kind, b64encode(data).decode()]
    return None
