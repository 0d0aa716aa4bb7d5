"""From Pydantic AI's response to a reply that the journal can store."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any

from pydantic_ai import messages as ai
from pydantic_core import from_json

from onceward.core.conversation.inference import ModelReply
from onceward.core.conversation.messages import (
    Message,
    Part,
    ProviderPart,
    Text,
    Thinking,
    ToolCall,
)
from onceward.core.engine.results import clean_text
from onceward.core.numbers import parse_exactly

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
_OVERSHOOT_TOKENS = 16  # speculative decoding adds several at a time
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
_FINISHED = re.compile("eos|end|stop|complete|tool|function", re.IGNORECASE)
_JSON_LINE = re.compile(r"^[{\[]", re.MULTILINE)


def to_reply(
    response: ai.ModelResponse, *, wants_json: bool = False, max_tokens: int | None = None
) -> ModelReply:
    [dumped] = storable(ai.ModelMessagesTypeAdapter.dump_python([response], mode="json"))
    parts = [_part(part) for part in dumped["parts"]]
    reason, detail = _ending(response, max_tokens)
    if wants_json and reason == "stop":
        parts = _json_alone(parts)
    kept = {name: dumped[name] for name in _RESPONSE_FIELDS if dumped.get(name) is not None}
    if "@" in kept.get("provider_url", ""):  # it holds a password
        del kept["provider_url"]
    # Pydantic AI gives zeros for what was not reported, and no real prompt has zero tokens.
    usage = response.usage
    counted = bool(usage.input_tokens)  # Providers leave out the details that are zero.
    return ModelReply(
        message=Message("assistant", tuple(parts), opaque={OPAQUE: kept}),
        input_tokens=usage.input_tokens or None,
        output_tokens=usage.output_tokens or (0 if usage.input_tokens and not parts else None),
        finish_reason=reason,
        finish_detail=detail,
        cached_tokens=usage.cache_read_tokens if counted else None,
        cache_write_tokens=usage.cache_write_tokens if counted else None,
        reasoning_tokens=_reasoning_tokens(response) if counted else None,
        cost=cost_of(response),
    )


def _ending(response: ai.ModelResponse, max_tokens: int | None) -> tuple[str, str | None]:
    details = response.provider_details or {}
    said = str(details.get("finish_reason") or "")
    if response.finish_reason == "content_filter":
        return "content_filter", storable(str(details.get("refusal") or said)) or None
    if "context_window" in said or said == "model_length":
        return "length", "the context window"
    # vLLM says `tool_calls` for any reply that has one, even if the cap ended it.
    capped = max_tokens is not None and _ended_at(response, max_tokens)
    if capped and (response.finish_reason == "length" or response.tool_calls):
        return "length", f"max_tokens ({max_tokens})"
    if response.finish_reason == "length":
        return "length", "max_tokens or the context window" if said == "length" else "max_tokens"
    if said and response.finish_reason is None and not _FINISHED.search(said):
        # A reason such as vLLM's `abort` or Google's `OTHER` does not say that the reply is whole.
        return "length", f"a limit of the provider's ({storable(said)})"
    return "tool_call" if response.tool_calls else "stop", None


def _ended_at(response: ai.ModelResponse, cap: int) -> bool:
    """A reply that is far past the cap was not held to it. Some caps leave out the thinking."""
    used, thought = response.usage.output_tokens, response.usage.output_reasoning_tokens or 0
    return any(0 <= count - cap <= _OVERSHOOT_TOKENS for count in (used, used - thought))


def _reasoning_tokens(response: ai.ModelResponse) -> int | None:
    """Some providers count thinking only as output."""
    return response.usage.output_reasoning_tokens or (None if response.thinking else 0)


def cost_of(response: ai.ModelResponse) -> Decimal | None:
    if response.usage.cost is not None:  # A gateway said what it charged.
        return response.usage.cost
    if response.usage.input_tokens:
        with suppress(Exception):  # The reply is in hand, and a price is not worth losing it for.
            return response.cost().total_price
    return None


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
            arguments = parsed_arguments(part["args"])
            return ToolCall(part["tool_call_id"], part["tool_name"], arguments, opaque)
        case _:
            return ProviderPart({OPAQUE: part})


def parsed_arguments(sent: dict[str, Any] | str | None) -> dict[str, Any] | str:
    if not isinstance(sent, str):
        return sent or {}
    try:
        parsed = from_json(sent.strip() or "{}")
        json.dumps(parsed, allow_nan=False)  # NaN and 1e999 parse, but would not be stored as sent
    except ValueError:
        return sent
    return parse_exactly(sent.strip() or "{}") if isinstance(parsed, dict) else sent


def _json_alone(parts: list[Part]) -> list[Part]:
    """Make the answer the reply's only text, if it can be told apart. The rest is kept as thinking.

    A model that is only asked for JSON often wraps it in Markdown or introduces it, and one that
    uses its provider's tools says so first.
    """
    start = len(parts)
    while start and isinstance(parts[start - 1], Text):
        start -= 1
    texts = [part for part in parts[start:] if isinstance(part, Text)]
    whole = "".join(part.text for part in texts)
    if not texts or (answer := _json_in(whole)) is None:
        return parts
    before = [Thinking(p.text) if isinstance(p, Text) else p for p in parts[:start]]
    if answer == whole:
        return [*before, *texts]
    prose = _FENCED.sub("", whole.replace(answer, "", 1)).strip()
    return [*before, *([Thinking(prose)] if prose else []), replace(texts[0], text=answer)]


def _json_in(text: str) -> str | None:
    """All of the text, or its one fenced block, or the lines that end it."""
    fenced, line = _FENCED.search(text), _JSON_LINE.search(text)
    for found in (text, fenced and fenced[1].strip(), line and text[line.start() :]):
        with suppress(ValueError):
            if found:
                from_json(found)
                return found
    return None
