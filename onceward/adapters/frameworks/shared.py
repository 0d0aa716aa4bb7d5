"""What the adapters share: refusing, history, arguments, and functions that a framework closed."""

import asyncio
import dataclasses
import inspect
from base64 import b64encode
from collections.abc import Callable, Mapping
from types import CellType, FunctionType
from typing import Any

from pydantic import BaseModel
from pydantic_ai import messages as ai

from onceward.adapters.providers.pydantic_models.prompts import to_messages
from onceward.adapters.providers.pydantic_models.repairs import Reader, plain, repaired
from onceward.core.adopted.hosts import Host
from onceward.core.conversation.messages import File
from onceward.core.errors import ConfigurationError
from onceward.core.limits import KIB

ANY_PROVIDER = Reader(
    origins=(),
    chat_completions=False,
    needs_tools=False,
    needs_answers=False,
    binds_thinking=False,
    any_media=False,
    image_bytes=3840 * KIB,
)


def refusal(problem: str) -> ConfigurationError:
    return ConfigurationError(f"The agent cannot be adopted: {problem}")


async def conversation(
    host: Host, reader: Reader, tools: Mapping[str, object]
) -> list[ai.ModelMessage]:
    """The history and this turn's message, made valid for the provider."""
    messages = host.messages
    if reader.binds_thinking:  # What stood before that thinking may have moved.
        messages = [plain(it) if it.role == "assistant" else it for it in messages]
    arguments = (repaired(messages, reader, tools), host.request_for_files, reader)
    if any(isinstance(part, File) for message in messages for part in message.parts):
        return await asyncio.to_thread(to_messages, *arguments)
    return to_messages(*arguments)


def data_url(file: ai.BinaryContent) -> str:
    return f"data:{file.media_type};base64,{b64encode(file.data).decode()}"


def with_defaults(schema: Mapping[str, Any], given: object) -> dict[str, Any]:
    """Every argument that the schema names, as the model gave it or else by its default."""
    arguments = given if isinstance(given, dict) else {}
    properties = schema.get("properties", {})
    return {
        name: arguments.get(name, about.get("default") if isinstance(about, dict) else None)
        for name, about in properties.items()
    }


def uncoerced(schema: Mapping[str, Any], arguments: object) -> dict[str, Any]:
    """For a tool that validates by itself. It may read "false" as false, where we would not."""
    for name, value in with_defaults(schema, arguments).items():
        about = schema["properties"][name]
        wanted = about.get("type") if isinstance(about, dict) else None
        if isinstance(value, str) and wanted in ("boolean", "integer", "number", "array", "object"):
            raise TypeError(f"{name} is text, where the schema asks for {wanted}")
    return {}


def hosted_mcp() -> ConfigurationError:
    return refusal(
        "its provider would call an MCP server's tools, without admission. Connect the agent to "
        "that server itself."
    )


def structured(kind: object) -> Any:
    """The output's type, if a workflow can read it back."""
    is_record = isinstance(kind, type) and issubclass(kind, BaseModel)
    return (
        kind if is_record or (isinstance(kind, type) and dataclasses.is_dataclass(kind)) else None
    )


def closed_over(function: object, name: str) -> Any:
    """A variable of the function that made this one, for which the framework has no accessor."""
    if isinstance(function, FunctionType) and name in function.__code__.co_freevars:
        return inspect.getclosurevars(function).nonlocals[name]
    raise unknown_version()


def unknown_version() -> ConfigurationError:
    return refusal(
        "this version of its framework is built in a way that Onceward does not know. Install a "
        "supported one."
    )


def reclosed(function: Any, **variables: object) -> Callable[..., Any]:
    """A copy of the function in which these variables of its maker have other values."""
    code = function.__code__
    cells = tuple(
        CellType(variables[name]) if name in variables else cell
        for name, cell in zip(code.co_freevars, function.__closure__, strict=True)
    )
    copy = FunctionType(code, function.__globals__, function.__name__, function.__defaults__, cells)
    copy.__annotations__, copy.__kwdefaults__ = function.__annotations__, function.__kwdefaults__
    copy.__dict__.update(function.__dict__)
    return copy
