"""From our request to Pydantic AI's, in a shape that every provider accepts."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_ai import messages as ai
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.native_tools import AbstractNativeTool
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition
from pydantic_core import to_json

from onceward.adapters.pydantic_models.replies import OPAQUE
from onceward.core.inference import ModelRefused, ModelRequest
from onceward.core.messages import File, Message, Part, Text, Thinking, ToolCall, ToolResult

NATIVE_TOOLS = "native_tools"
"""A model setting of our own: provider-side tools, such as `[{"kind": "web_search"}]`."""

_NATIVE_TOOLS = TypeAdapter(list[AbstractNativeTool])
_READ_BY_ALL = ("image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf")
_TEXT_SUBTYPES = ("json", "xml", "yaml", "toml", "javascript", "sql")
_CALL_ID_FOR_ALL = re.compile(r"[A-Za-z0-9_-]{1,40}")
_EMPTY = "(empty)"  # Anthropic refuses a text block that is blank


def to_messages(request: ModelRequest, *, any_media: bool) -> list[ai.ModelMessage]:
    """The transcript. It blocks to read files. `any_media` sends even the unusual ones."""
    messages: list[ai.ModelMessage] = []
    asked: list[ai.ModelRequestPart] = []
    for message in _with_usable_ids(request.messages):
        if message.role != "assistant":
            asked.extend(_request_parts(message, request, any_media))
        elif response := _response(message):
            messages += [ai.ModelRequest(asked), response] if asked else [response]
            asked = []
    return [*messages, ai.ModelRequest(asked)] if asked else messages


def to_parameters(request: ModelRequest, *, native_output: bool) -> ModelRequestParameters:
    """The instructions, the tools and the form of the answer."""
    instructions = [request.instructions] if request.instructions.strip() else []
    schema = request.output_schema
    output = None
    if schema is not None and native_output and _is_closed_object(schema):
        output = OutputObjectDefinition(schema, name="answer")
    elif schema is not None:
        # Not Pydantic AI's prompted mode, which makes OpenAI answer with an object, never a list.
        instructions.append(
            "Your final answer must be JSON that fits this JSON Schema, with no other text and "
            f"no Markdown:\n{json.dumps(schema, ensure_ascii=False)}"
        )
    return ModelRequestParameters(
        function_tools=[
            ToolDefinition(
                name=tool.name,
                description=tool.description or None,
                parameters_json_schema=tool.parameters,
            )
            for tool in request.tools
        ],
        native_tools=_native_tools(request),
        instruction_parts=[ai.InstructionPart(content=text) for text in instructions],
        output_mode="native" if output else "text",
        output_object=output,
    )


def _native_tools(request: ModelRequest) -> list[AbstractNativeTool]:
    try:
        return _NATIVE_TOOLS.validate_python(request.settings.get(NATIVE_TOOLS, []))
    except ValidationError as error:
        reason = error.errors()[0]["msg"]
        raise ModelRefused(f"The model setting {NATIVE_TOOLS} is not valid: {reason}") from None


def _is_closed_object(schema: dict[str, Any]) -> bool:
    """Providers enforce a schema only for an object, and only if all its keys are named."""

    def has_free_keys(node: object) -> bool:
        if isinstance(node, dict):
            free = node.get("additionalProperties", False) is not False
            return free or any(map(has_free_keys, node.values()))
        return isinstance(node, list) and any(map(has_free_keys, node))

    return schema.get("type") == "object" and "properties" in schema and not has_free_keys(schema)


def _with_usable_ids(messages: Sequence[Message]) -> Iterator[Message]:
    """Rename each call whose id is a repeat, or was imported in a form that a provider refuses.

    It stays in the history, so a refusal of it would fail every later turn as well.
    """
    taken: set[str] = set()
    unanswered: dict[str, list[str]] = {}

    def renamed(part: Part, imported: bool) -> Part:
        if isinstance(part, ToolResult) and (ids := unanswered.get(part.call_id)):
            return replace(part, call_id=ids.pop(0))
        if not isinstance(part, ToolCall):
            return part
        usable = part.id not in taken and (not imported or _CALL_ID_FOR_ALL.fullmatch(part.id))
        id = part.id if usable else f"renamed_{len(taken)}"
        while id in taken:
            id += "_"
        taken.add(id)
        unanswered.setdefault(part.id, []).append(id)
        return replace(part, id=id)

    for message in messages:
        imported = OPAQUE not in (message.opaque or {})
        yield replace(message, parts=tuple(renamed(part, imported) for part in message.parts))


def _request_parts(
    message: Message, request: ModelRequest, any_media: bool
) -> Iterator[ai.ModelRequestPart]:
    content: list[ai.UserContent] = []
    for part in message.parts:
        if isinstance(part, ToolResult):
            yield ai.ToolReturnPart(
                part.tool,
                part.content if part.content.strip() else _EMPTY,
                part.call_id,
                outcome="failed" if part.is_error else "success",
            )
        elif isinstance(part, Text) and part.text.strip():
            content.append(part.text)
        elif isinstance(part, File):
            content.append(_file(part, request, any_media))
    if content or message.role == "user":
        only = content[0] if len(content) == 1 else None
        yield ai.UserPromptPart(only if isinstance(only, str) else content or _EMPTY)


def _file(file: File, request: ModelRequest, any_media: bool) -> ai.UserContent:
    media_type = file.media_type.partition(";")[0].strip().lower()
    label = f"Attachment {json.dumps(file.name or file.artifact_id, ensure_ascii=False)}"
    subtype = media_type.replace("+", "/").replace("/x-", "/").rpartition("/")[2]
    if media_type.startswith("text/") or subtype in _TEXT_SUBTYPES:
        text = request.read_file(file.artifact_id).decode("utf-8-sig", "replace")
        return f"{label} ({media_type}):\n{text}"
    if any_media or media_type in _READ_BY_ALL:
        data = request.read_file(file.artifact_id)
        return ai.BinaryContent(data, media_type=media_type, identifier=file.name)
    # The file stays in the history, so a refusal of it would fail every later turn as well.
    return f"{label} ({media_type}) is of a type that you cannot read."


def _response(message: Message) -> ai.ModelResponse | None:
    """None for a message that says nothing, which providers refuse."""
    parts = [p for p in message.parts if not isinstance(p, Text) or p.text.strip()]
    if message.partial:
        # Its signatures and ids are incomplete, or name a response that the provider dropped.
        parts = [p for p in parts if isinstance(p, Text | ToolCall)]
    while parts and isinstance(parts[-1], Thinking):  # it is valid only before what it led to
        parts.pop()
    dumped = [d for part in parts if (d := _response_part(part, whole=not message.partial))]
    if not dumped:
        return None
    kept = {} if message.partial else (message.opaque or {}).get(OPAQUE, {})
    stored = to_json([{**kept, "kind": "response", "parts": dumped}])
    [response] = ai.ModelMessagesTypeAdapter.validate_json(stored)
    assert isinstance(response, ai.ModelResponse)
    return response


def _response_part(part: Part, *, whole: bool) -> dict[str, Any]:
    if isinstance(part, ToolResult | File):
        return {}
    kept: dict[str, Any] = (part.opaque or {}).get(OPAQUE, {}) if whole else {}
    if isinstance(part, Text | Thinking):
        return {**kept, "part_kind": part.kind, "content": part.text}
    if isinstance(part, ToolCall):
        # Some servers parse past arguments, and would refuse the session for good over bad ones.
        raw = isinstance(part.arguments, str)
        arguments = {"INVALID_JSON": part.arguments} if raw else part.arguments
        own = {"tool_name": part.tool, "args": arguments, "tool_call_id": part.id}
        return {**kept, "part_kind": "tool-call", **own}
    return kept
