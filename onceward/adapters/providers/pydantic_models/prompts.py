"""From our request to Pydantic AI's."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_ai import messages as ai
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.native_tools import AbstractNativeTool
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition
from pydantic_core import to_json

from onceward.adapters.providers.pydantic_models.repairs import EMPTY, Reader
from onceward.adapters.providers.pydantic_models.replies import OPAQUE
from onceward.core.conversation.attachments import decode_text, is_text
from onceward.core.conversation.inference import ModelRefused, ModelRequest
from onceward.core.conversation.messages import (
    File,
    Message,
    Part,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
)

NATIVE_TOOLS = "native_tools"
"""A model setting of our own: provider-side tools, such as `[{"kind": "web_search"}]`."""

_NATIVE_TOOLS = TypeAdapter(list[AbstractNativeTool])
_READ_BY_ALL = ("image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf")


def to_messages(
    repaired: Sequence[Message], request: ModelRequest, reader: Reader
) -> list[ai.ModelMessage]:
    """The transcript. It blocks to read files."""
    messages: list[ai.ModelMessage] = []
    for replying, run in groupby(repaired, lambda message: message.role == "assistant"):
        group = list(run)
        messages += map(to_response, group) if replying else [_request(group, request, reader)]
    return messages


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
    # As one part, since some chat templates refuse a second system message.
    system = [ai.InstructionPart(content="\n\n".join(instructions))] if instructions else []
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
        instruction_parts=system,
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


def _request(messages: Sequence[Message], request: ModelRequest, reader: Reader) -> ai.ModelRequest:
    """The results, then all else as one prompt: chat templates refuse two prompts in a row."""
    results: list[ai.ToolReturnPart] = []
    prompt: list[ai.UserContent] = []
    for message in messages:
        result = None
        for part in message.parts:
            if isinstance(part, ToolResult):
                result = ai.ToolReturnPart(
                    part.tool,
                    part.content if part.content.strip() else EMPTY,
                    part.call_id,
                    outcome="failed" if part.is_error else "success",
                )
                results.append(result)
            elif isinstance(part, File) and result:
                said = result.content if isinstance(result.content, list) else [result.content]
                result.content = [*said, _file(part, request, reader)]
            elif isinstance(part, File):
                prompt.append(_file(part, request, reader))
            elif isinstance(part, Text) and part.text.strip():
                prompt.append(part.text)
    only = prompt[0] if len(prompt) == 1 else None
    asked = [ai.UserPromptPart(only if isinstance(only, str) else prompt)] if prompt else []
    return ai.ModelRequest([*results, *asked])


def _file(file: File, request: ModelRequest, reader: Reader) -> ai.UserContent:
    """The file stays in the history, so one that cannot be sent is only named."""
    media_type = file.media_type.partition(";")[0].strip().lower()
    name = json.dumps(file.name or file.artifact_id, ensure_ascii=False)
    label = f"Attachment {name} ({media_type})"
    if is_text(file.media_type):
        data = request.read_file(file.artifact_id)
        try:
            return f"{label}:\n{decode_text(data, file.media_type)}"
        except ValueError as error:  # Earlier versions stored these.
            return f"{label} cannot be shown. It {error}"
    if reader.any_media or media_type in _READ_BY_ALL:
        data = request.read_file(file.artifact_id)
        if media_type.startswith("image/") and len(data) > reader.image_bytes:
            return f"{label} is not shown: its {len(data)} bytes are more than you can be sent."
        return ai.BinaryContent(data, media_type=media_type, identifier=file.name)
    return f"{label} is of a type that you cannot read."


def to_response(message: Message) -> ai.ModelResponse:
    kept = (message.opaque or {}).get(OPAQUE, {})
    parts = [dumped for part in message.parts if (dumped := _response_part(part))]
    stored = to_json([{**kept, "kind": "response", "parts": parts}])
    [response] = ai.ModelMessagesTypeAdapter.validate_json(stored)
    assert isinstance(response, ai.ModelResponse)
    return response


def _response_part(part: Part) -> dict[str, Any]:
    if isinstance(part, ToolResult | File):
        return {}
    kept: dict[str, Any] = (part.opaque or {}).get(OPAQUE, {})
    if isinstance(part, Text | Thinking):
        return {**kept, "part_kind": part.kind, "content": part.text}
    if isinstance(part, ToolCall):
        own = {"tool_name": part.tool, "args": part.arguments, "tool_call_id": part.id}
        return {**kept, "part_kind": "tool-call", **own}
    return kept
