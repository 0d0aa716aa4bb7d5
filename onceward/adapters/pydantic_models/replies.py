"""From Pydantic AI's response to a reply that the journal can store."""

import json
import re
from dataclasses import replace
from typing import Any

from pydantic_ai import messages as ai
from pydantic_core import from_json

from onceward.core.inference import ModelReply
from onceward.core.messages import Message, Part, ProviderPart, Text, Thinking, ToolCall
from onceward.core.results import clean_text

OPAQUE = "pydantic_ai"
"""Our key in an `opaque`. A session can change models, and another kind may have left its own."""

# What decides whether a provider may be sent a response's signed parts again.
_RESPONSE_FIELDS = (
    "model_name",
    "model_id",
    "provider_name",
    "provider_url",
    "canonical_system",
    "provider_details",
    "provider_response_id",
    "finish_reason",
    "history_digest",
    "metadata",
)
_OWN_FIELDS = ("part_kind", "content", "tool_name", "args", "tool_call_id")
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


def to_reply(response: ai.ModelResponse, *, wants_json: bool = False) -> ModelReply:
    [dumped] = storable(ai.ModelMessagesTypeAdapter.dump_python([response], mode="json"))
    parts = [_part(part) for part in dumped["parts"]]
    if wants_json:
        parts = [_unfenced(part) for part in parts]
    kept = {name: dumped[name] for name in _RESPONSE_FIELDS if dumped.get(name) is not None}
    if "@" in kept.get("provider_url", ""):  # it holds a password
        del kept["provider_url"]
    # Pydantic AI gives zeros for what was not reported, and no real prompt has zero tokens.
    usage = response.usage
    return ModelReply(
        message=Message("assistant", tuple(parts), opaque={OPAQUE: kept}),
        input_tokens=usage.input_tokens or None,
        output_tokens=usage.output_tokens or (0 if usage.input_tokens and not parts else None),
        finish_reason=response.finish_reason,
    )


def storable(value: Any) -> Any:
    """JSON that UTF-8 can hold. A stream may split an emoji in two; the halves are joined."""
    if isinstance(value, str) and not value.isascii():
        halves = value.encode("utf-16-le", "surrogatepass")
        return clean_text(halves.decode("utf-16-le", "surrogatepass"))
    if isinstance(value, dict):
        return {storable(key): storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [storable(item) for item in value]
    return value


def _part(part: dict[str, Any]) -> Part:
    rest = {name: v for name, v in part.items() if name not in _OWN_FIELDS and v is not None}
    opaque = {OPAQUE: rest} if rest else None
    match part["part_kind"]:
        case "text":
            return Text(part["content"], opaque)
        case "thinking":
            return Thinking(part["content"], opaque)
        case "tool-call":
            arguments = _arguments(part["args"])
            return ToolCall(part["tool_call_id"], part["tool_name"], arguments, opaque)
        case _:
            return ProviderPart({OPAQUE: part})


def _arguments(sent: dict[str, Any] | str | None) -> dict[str, Any] | str:
    if not isinstance(sent, str):
        return sent or {}
    try:
        parsed = from_json(sent.strip() or "{}")
        json.dumps(parsed, allow_nan=False)  # NaN and 1e999 parse, but would not be stored as sent
    except ValueError:
        return sent
    return parsed if isinstance(parsed, dict) else sent


def _unfenced(part: Part) -> Part:
    """A model that is only asked for JSON often wraps it in Markdown."""
    if isinstance(part, Text) and (fenced := _FENCED.fullmatch(part.text.strip())):
        return replace(part, text=fenced[1].strip())
    return part
