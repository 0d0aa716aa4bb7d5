"""How many tokens a request may use, before its provider has said."""

from pydantic_core import to_json

from onceward.core.conversation.history import BYTES_PER_TOKEN
from onceward.core.conversation.inference import ModelRequest
from onceward.core.conversation.messages import File, Part, Text, Thinking, ToolCall, ToolResult

_FILE_TOKENS = 1600


def estimate_tokens(request: ModelRequest) -> int:
    """Its prompt by size, and `max_tokens` if that is set."""
    most = request.settings.get("max_tokens")
    return prompt_tokens(request) + (most if isinstance(most, int) else 0)


def prompt_tokens(request: ModelRequest) -> int:
    parts = (part for message in request.messages for part in message.parts)
    size = len(request.instructions.encode()) + len(to_json(request.tools)) + sum(map(_size, parts))
    return size // BYTES_PER_TOKEN + 1


def _size(part: Part) -> int:
    match part:
        case Text() | Thinking():
            return len(part.text.encode())
        case ToolResult():
            return len(part.content.encode())
        case ToolCall():
            return len(to_json(part.arguments))
        case File():
            return _FILE_TOKENS * BYTES_PER_TOKEN
        case _:
            return len(to_json(part.opaque))
