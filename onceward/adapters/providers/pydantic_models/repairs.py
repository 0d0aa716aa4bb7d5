"""Making a transcript valid for the provider that will read it. The journal is never changed.

A message stays in the history, so one that a provider refuses would fail every later turn too.
Each repair depends only on what came before it, so the start of a request stays the same from one
step to the next, as prompt caching and signed thinking need.
"""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from onceward.adapters.providers.pydantic_models.replies import OPAQUE
from onceward.core.conversation.messages import (
    File,
    Message,
    Part,
    ProviderPart,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
)

EMPTY = "(empty)"  # Anthropic refuses a text block that is blank
_NAME_FOR_ALL = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
_ID_FOR_ALL = re.compile(r"[A-Za-z0-9_-]{1,40}")
_ID_FOR_ITS_AUTHOR = re.compile(r"[\w.:-]{1,40}", re.ASCII)
_CHAT_THINKING_FIELDS = ("content", "reasoning", "reasoning_content")
_NO_RESULT = "No result was recorded. It is unknown whether this call took effect."
_NOTE_CHARACTERS = 500


@dataclass(frozen=True, slots=True, kw_only=True)
class Reader:
    """What the provider that will read a transcript takes."""

    origins: Collection[tuple[str, str]]
    """The providers and base URLs whose signatures, ids and special parts it understands."""
    chat_completions: bool
    """Some models on such servers need their own ids back, such as `functions.note:0`."""
    needs_tools: bool
    """It refuses earlier calls in a request that offers no tools."""
    needs_answers: bool
    """It refuses a user's message right after a tool's result."""
    binds_thinking: bool
    """It refuses thinking unless all that came before it is unchanged."""
    any_media: bool
    """It may take files of other types than images and PDFs."""
    image_bytes: int

    def wrote(self, message: Message) -> bool:
        kept = _kept(message)
        name, url = kept.get("provider_name") or "", kept.get("provider_url")
        return OPAQUE in (message.opaque or {}) and any(
            name in (system, "") and (not url or url == base) for system, base in self.origins
        )


def repaired(messages: Sequence[Message], reader: Reader, tools: Collection[str]) -> list[Message]:
    """Every assistant message says something and follows a question, and every call is answered."""
    finished = _finished_provider_calls(messages)
    last = next((m for m in reversed(messages) if m.role != "tool"), None)
    readable = (
        _reply(message, reader, finished, goes_on=message is last and bool(message.calls))
        if message.role == "assistant"
        else message
        for message in messages
    )
    paired = _paired((m for m in readable if m.parts or m.role == "user"), reader, tools)
    if reader.needs_tools and not tools:
        paired = map(_without_calls, paired)
    if reader.needs_answers:
        paired = _results_apart(paired)
    return list(_alternating(paired, reader))


def plain(message: Message) -> Message:
    """A reply as any provider can read it: no signatures, no thinking, no special parts."""
    parts: list[Part] = []
    for part in message.parts:
        if isinstance(part, Text | ToolCall):
            parts.append(replace(part, opaque=None))
        elif _provider_call(part):
            parts.append(_provider_call_note(part))
    return Message(message.role, tuple(parts))


def _kept(holder: Message | Part) -> dict[str, Any]:
    kept: dict[str, Any] = (getattr(holder, "opaque", None) or {}).get(OPAQUE, {})
    return kept


def _provider_call(part: Part) -> str | None:
    """The id, if this is a call of one of the provider's own tools."""
    kept = _kept(part)
    return kept.get("tool_call_id") if kept.get("part_kind") == "builtin-tool-call" else None


def _finished_provider_calls(messages: Sequence[Message]) -> set[str]:
    parts = (_kept(p) for m in messages for p in m.parts if isinstance(p, ProviderPart))
    return {p["tool_call_id"] for p in parts if p.get("part_kind") == "builtin-tool-return"}


def _provider_call_note(part: Part) -> Text:
    """A provider's own tool can have an effect, which the next model must still know of."""
    kept = _kept(part)
    arguments = _as_text(kept.get("args") or {})[:_NOTE_CHARACTERS]
    return Text(f"[Used the provider's tool {kept.get('tool_name')}: {arguments}]\n")


def _reply(message: Message, reader: Reader, finished: set[str], *, goes_on: bool) -> Message:
    # A partial reply's signatures are incomplete, or name a response that the provider dropped.
    if message.partial or not reader.wrote(message):
        message = plain(message)
    parts: list[Part] = []
    for part in message.parts:
        # The provider finishes a call of its own tool after ours are answered, but only then.
        if (id := _provider_call(part)) and id not in finished and not goes_on:
            parts.append(_provider_call_note(part))
        elif isinstance(part, Text):
            parts += [part] if part.text.strip() else []
        elif isinstance(part, ToolCall) or (_kept(part) and not _other_protocol(part, reader)):
            parts.append(part)
    while parts and isinstance(parts[-1], Thinking):  # it is valid only before what it led to
        parts.pop()
    return message if tuple(parts) == message.parts else replace(message, parts=tuple(parts))


def _other_protocol(part: Part, reader: Reader) -> bool:
    """OpenAI's two protocols share a provider and a URL, but not their thinking."""
    kept = _kept(part)
    if not isinstance(part, Thinking) or kept.get("provider_name") != "openai":
        return False
    return (kept.get("id") in _CHAT_THINKING_FIELDS) != reader.chat_completions


def _paired(
    messages: Iterator[Message], reader: Reader, tools: Collection[str]
) -> Iterator[Message]:
    """Give each call a name and an id that the provider takes, and exactly one result."""
    taken: set[str] = set()
    waiting: list[tuple[str, ToolCall]] = []

    def usable(call: ToolCall, own: bool) -> ToolCall:
        pattern = _ID_FOR_ITS_AUTHOR if own and reader.chat_completions else _ID_FOR_ALL
        id = call.id
        if id in taken or not pattern.fullmatch(id):
            id = f"renamed_{len(taken)}"
        while id in taken:
            id += "_"
        taken.add(id)
        name = call.tool
        if name not in tools and not _NAME_FOR_ALL.fullmatch(name):
            # Marked, or `look up` would seem to have been a call of the real `look_up`.
            name = f"invalid_{re.sub(r'[^A-Za-z0-9_]', '_', name)}"[:64]
        # Some servers parse past arguments, and would refuse the session for good over bad ones.
        raw = call.arguments
        arguments = {"INVALID_JSON": raw} if isinstance(raw, str) else raw
        waiting.append((call.id, sent := ToolCall(id, name, arguments, call.opaque)))
        return sent

    def answer(part: Part) -> Part:
        if not isinstance(part, ToolResult):
            return part
        for index, (id, call) in enumerate(waiting):
            if id == part.call_id:
                del waiting[index]
                return replace(part, call_id=call.id, tool=call.tool)
        return _result_note(part)

    def unanswered() -> Iterator[Message]:
        if waiting:
            yield Message(
                "tool", tuple(ToolResult(c.id, c.tool, _NO_RESULT, True) for _, c in waiting)
            )
            waiting.clear()

    for message in messages:
        if message.role != "tool":
            yield from unanswered()
        if message.role == "assistant":
            own = message.opaque is not None
            parts = [usable(p, own) if isinstance(p, ToolCall) else p for p in message.parts]
        else:
            parts = [answer(part) for part in message.parts]
        yield replace(message, parts=tuple(parts))
    yield from unanswered()


def _result_note(result: ToolResult) -> Text:
    outcome = "failed" if result.is_error else "returned"
    return Text(f"[The tool {result.tool} {outcome}: {result.content}]\n")


def _without_calls(message: Message) -> Message:
    def told(part: Part) -> Part:
        if isinstance(part, ToolCall):
            return Text(f"[Called the tool {part.tool}: {_as_text(part.arguments)}]\n")
        return _result_note(part) if isinstance(part, ToolResult) else part

    return replace(message, parts=tuple(map(told, message.parts)))


def _results_apart(messages: Iterator[Message]) -> Iterator[Message]:
    """Chat Completions can carry a tool's image, or a note, only in a user's message."""
    for role, run in groupby(messages, lambda message: message.role):
        group = list(run)
        if role != "tool":
            yield from group
            continue
        parts = [part for message in group for part in message.parts]
        if results := tuple(part for part in parts if isinstance(part, ToolResult)):
            yield Message("tool", results)
        if rest := tuple(part for part in parts if not isinstance(part, ToolResult)):
            yield Message("user", rest)


def _alternating(messages: Iterator[Message], reader: Reader) -> Iterator[Message]:
    previous = "assistant"
    for message in messages:
        if message.role == previous == "assistant":
            yield Message("user", (Text(EMPTY),))
        elif (previous, message.role) == ("tool", "user") and reader.needs_answers:
            yield Message("assistant", (Text(EMPTY),))
        if message.role == "user" and not any(map(_says_something, message.parts)):
            message = Message("user", (Text(EMPTY),))
        yield message
        previous = message.role
    if previous == "assistant":
        yield Message("user", (Text(EMPTY),))


def _says_something(part: Part) -> bool:
    return isinstance(part, File) or (isinstance(part, Text) and bool(part.text.strip()))


def _as_text(arguments: object) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
