"""An output function is a tool by another name, so its calls are admitted too."""

import inspect
from collections.abc import Awaitable, Callable
from typing import Any

import pydantic_ai as ai
from pydantic_ai.exceptions import ToolRetryError
from pydantic_ai.output import OutputContext

from onceward.adapters.frameworks import shared
from onceward.adapters.frameworks.pydantic_agents.passes import PASS, Pass
from onceward.core.adopted.hosts import UNSUPPORTED, Answer, Invocation
from onceward.core.errors import ToolError
from onceward.core.workflows.plain import Unstorable, as_plain


def functions_in(spec: Any) -> dict[str, list[str]]:
    """The names of each output function's parameters."""
    if inspect.isfunction(spec) or inspect.ismethod(spec):
        return {spec.__name__: list(inspect.signature(spec).parameters)}
    inner = spec if isinstance(spec, list | tuple) else []
    if type(spec).__module__ == "pydantic_ai.output":
        inner = [getattr(spec, it, None) for it in ("output", "outputs", "output_function")]
    return {name: takes for it in inner for name, takes in functions_in(it).items()}


async def call(
    current: Pass, about: OutputContext, output: Any, handler: Callable[[Any], Awaitable[Any]]
) -> Any:
    made = []

    async def run(approved: bool) -> Answer:
        PASS.set(None)
        try:
            made.append(await handler(output))
        except ai.ModelRetry as error:
            raise ToolError(error.message) from None
        except ToolRetryError as error:
            raise ToolError(str(error.tool_retry.content)) from None
        try:
            return Answer("Final result processed.", [as_plain(made[-1])])
        except Unstorable as error:
            raise ToolError(
                f"{name} did run, but in its result {error}.", code=UNSUPPORTED
            ) from None

    name, call_id = about.function_name or "output", ""
    arguments: Any = {"output": as_plain(output)}
    asked = (name, arguments)
    if about.tool_call:
        call_id = about.tool_call.tool_call_id
        asked = current.host.asked(call_id) or asked
    schema = about.object_def.json_schema if about.object_def else {}
    named = shared.with_defaults(schema, output if isinstance(output, dict) else asked[1])
    answer = await current.host.call(
        Invocation(
            name=asked[0], alias=name, arguments=asked[1], call_id=call_id, named=named, run=run
        )
    )
    if answer.error:
        raise ai.ModelRetry(answer.text)
    if answer.native is None:  # A reconciler or a person gave it.
        return answer.text
    return made[-1] if made else answer.native[0]
