"""Pydantic AI's tool calls, with each outcome told apart before the framework can retry it."""

import inspect
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import pydantic_ai as ai
from pydantic_ai import durable_exec

from onceward.adapters.frameworks import shared
from onceward.adapters.frameworks.pydantic_agents.passes import Pass
from onceward.core.adopted.hosts import UNSUPPORTED, Answer, Invocation
from onceward.core.definitions.pending import Pending
from onceward.core.engine.outcomes import ASKS_APPROVAL
from onceward.core.engine.results import encode_result
from onceward.core.errors import ToolError
from onceward.core.workflows.plain import Unstorable, as_plain

_RETRY = "model_retry"
_NO_TIMEOUT = 10**8
"""Its own timeout would be told to the model as a failure, so ours takes its place."""


class ToolRaised(Exception):
    """Pydantic AI would have had the model try again, but the call may have taken effect."""


async def call(
    current: Pass,
    operation: durable_exec.DurableOperation[Any, Any, Any],
    kind: str,
    params: Any,
    handle: Callable[[Any], Awaitable[Any]],
) -> Any:
    ctx, tool = params.ctx, getattr(params, "tool", None)
    definition = tool.tool_def if tool else params.tool_def
    timeout = definition and definition.timeout
    if tool and kind == "function":
        timeout = timeout or getattr(tool.toolset, "timeout", None)
    if timeout and tool:
        params = replace(
            params, tool=replace(tool, tool_def=replace(definition, timeout=_NO_TIMEOUT))
        )

    async def run(approved: bool, changed: dict[str, Any] | None = None) -> Answer:
        given = params
        if approved:
            given = replace(params, ctx=copy(ctx))
            given.ctx.tool_call_approved = True
        if changed is not None:
            given = replace(given, tool_args=validate(changed))
            await _run_own_validator(tool, given)
        result = await handle(given)
        # A dynamic toolset may be an MCP server's, or have a timeout of its own.
        _raise_if_failed(result, trusted=kind == "function")
        return _answer(operation.result_codec, result)

    def validate(changed: dict[str, Any]) -> Any:
        return tool.args_validator.validate_json(json.dumps(changed)) if tool else changed

    def edited(changed: dict[str, Any]) -> Invocation:
        return replace(
            asked,
            named=shared.with_defaults(schema, changed),
            validated=partial(validate, changed),
            run=partial(run, changed=changed),
        )

    call_id = ctx.tool_call_id or ""
    name, arguments = current.host.asked(call_id) or (params.name, _plain(params.tool_args))
    schema = definition.parameters_json_schema if definition else {}
    asked = Invocation(
        name=name,
        alias=params.name,
        arguments=arguments,
        call_id=call_id,
        named=shared.with_defaults(schema, arguments) | params.tool_args,
        validated=dict
        if kind == "function"
        else partial(shared.uncoerced, schema, params.tool_args),
        as_run=_as_run(arguments, _plain(params.tool_args))
        if isinstance(arguments, dict)
        else None,
        schema=lambda: schema,
        edited=edited,
        approval=call_id in current.gated,
        timeout=timeout,
        run=run,
    )
    answer = await current.host.call(asked)
    if answer.error:
        raise ai.ModelRetry(answer.text) if answer.error == _RETRY else ai.ToolFailed(answer.text)
    return operation.result_codec.load(
        answer.native or {"kind": "tool_return", "result": answer.text}
    )


async def _run_own_validator(tool: Any, params: Any) -> None:
    try:
        check = tool and tool.args_validator_func
        if check and inspect.isawaitable(said := check(params.ctx, **params.tool_args)):
            await said
    except (ai.ModelRetry, ai.ToolFailed) as error:
        raise ToolError(str(error), code="invalid_arguments") from None


def _raise_if_failed(result: Any, *, trusted: bool) -> None:
    if result.kind == "approval_required":
        raise ToolError("The tool asks for approval.", code=ASKS_APPROVAL)
    if result.kind == "call_deferred":
        raise ToolError(
            "A tool raised CallDeferred, which nobody would complete. Return a Pending.",
            code=UNSUPPORTED,
        )
    if result.kind in ("model_retry", "tool_failed") and trusted:
        raise ToolError(result.message, code=_RETRY if result.kind == _RETRY else ToolError.code)
    if not hasattr(result, "result"):
        raise ToolRaised(getattr(result, "message", None) or result.kind.replace("_", " "))


def _answer(codec: Any, result: Any) -> Answer:
    """It does not raise, since the effect has happened."""
    value = result.result
    if isinstance(value, Pending):
        return Answer("", pending=value)
    if type(value) is str and not result.side_effects:
        return Answer(value)
    shown = getattr(value, "return_value", value)
    with suppress(Exception):
        text, native = ai.ToolReturnPart("", shown).model_response_str(), codec.dump(result)
        return Answer(text, native, needs_native=bool(result.side_effects))
    return Answer(encode_result(shown).data.decode(errors="replace"))


async def operate(current: Pass, name: str, params: Any, work: Callable[[], Awaitable[Any]]) -> Any:
    """A capability's own operation may be an effect too."""

    async def run(approved: bool) -> Answer:
        return Answer("Done.", [await work()])

    arguments = _plain(getattr(params, "arguments", {}))
    answer = await current.host.call(Invocation(name=name, arguments=arguments, run=run))
    if answer.native is None:
        raise ToolError(f"The operation {name} has no result: {answer.text}", code="agent_failed")
    return answer.native[0]


def _plain(arguments: dict[str, Any]) -> dict[str, Any]:
    """Those that tell one call from another, and are sure to be the same at a replay."""
    found = {}
    for name, value in arguments.items():
        if not type(value).__module__.startswith("pydantic_ai"):
            with suppress(Unstorable):
                found[name] = as_plain(value)
    return found


def _as_run(given: Any, run: Any) -> Any:
    """What has become of each value that the model gave. Defaults may differ at a replay."""
    if isinstance(given, dict) and isinstance(run, dict):
        return {name: _as_run(it, run.get(name, it)) for name, it in given.items()}
    if isinstance(given, list) and isinstance(run, list) and len(given) == len(run):
        return list(map(_as_run, given, run))
    return run
