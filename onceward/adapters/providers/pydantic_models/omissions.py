"""What a history must go without: thinking whose prefix has changed, and parts that were refused.

A reply records both in its `opaque`, so any worker, later, leaves out the same.
"""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from pydantic_core import to_json

from onceward.adapters.providers.pydantic_models.repairs import plain
from onceward.adapters.providers.pydantic_models.replies import OPAQUE
from onceward.core.conversation.attachments import is_text
from onceward.core.conversation.inference import ModelRequest
from onceward.core.conversation.messages import File, Message, Part, Text, Thinking

Omission = Literal["signatures", "files"]

_PREFIX = "prefix"
_WITHOUT = "without"
_REMEMBERED = 1000

_refused: dict[str, tuple[Omission, ...]] = {}
"""By transcript, from a refusal until the next try. A try on another worker learns it again."""


def omitting(messages: Sequence[Message], now: Collection[Omission]) -> list[Message]:
    """Leave out what `now` names, and what any earlier request had to go without."""
    shown: list[Message] = []
    for message in messages:
        for omission in (message.opaque or {}).get(_WITHOUT, ()):
            shown = _without(shown, omission)
        shown.append(message)
    for omission in now:
        shown = _without(shown, omission)
    return shown


def refused_in(messages: Sequence[Message]) -> tuple[Omission, ...]:
    return _refused.get(_fingerprint(messages), ()) if _refused else ()


def learn(messages: Sequence[Message], omission: Omission) -> bool:
    """Note that the provider refused these parts. False if leaving them out changes nothing."""
    known = refused_in(messages)
    if omitting(messages, (*known, omission)) == omitting(messages, known):
        return False
    _refused[_fingerprint(messages)] = (*known, omission)
    if len(_refused) > _REMEMBERED:
        del _refused[next(iter(_refused))]
    return True


def with_valid_thinking(
    messages: Sequence[Message], request: ModelRequest
) -> tuple[list[Message], str]:
    """Drop the thinking that was signed over another prefix. Also gives the next reply's prefix."""
    tools = [(tool.name, tool.description, tool.parameters) for tool in request.tools]
    head = [
        request.instructions,
        tools,
        request.output_schema,
        request.settings.get("native_tools"),
    ]
    prefix = hashlib.sha256(to_json(head, fallback=repr))
    shown = []
    for message in messages:
        if (message.opaque or {}).get(_PREFIX) != prefix.hexdigest()[:16]:
            parts = tuple(part for part in message.parts if not isinstance(part, Thinking))
            message = replace(message, parts=parts)
        prefix.update(to_json([message.role, message.parts]))
        shown.append(message)
    return shown, prefix.hexdigest()[:16]


def marked(reply: Message, prefix: str | None, omitted: Collection[Omission]) -> Message:
    marks = {_PREFIX: prefix, _WITHOUT: sorted(omitted)}
    return replace(reply, opaque={**(reply.opaque or {}), **{k: v for k, v in marks.items() if v}})


def _fingerprint(messages: Sequence[Message]) -> str:
    return hashlib.sha256(to_json(messages)).hexdigest()


def _without(messages: Sequence[Message], omission: Omission) -> list[Message]:
    if omission == "signatures":
        return [plain(m) if OPAQUE in (m.opaque or {}) else m for m in messages]
    return list(_without_files(messages)) if omission == "files" else list(messages)


def _without_files(messages: Sequence[Message]) -> Iterator[Message]:
    """The question's own attachments stay: an answer that ignored them would mislead."""

    def shown(part: Part) -> Part:
        if isinstance(part, File) and not is_text(part.media_type):
            return Text(
                f"[A file of type {part.media_type} is not shown: the provider refused it.]"
            )
        return part

    question = next((m for m in reversed(messages) if m.role == "user"), None)
    for message in messages:
        keep = message is question
        yield message if keep else replace(message, parts=tuple(map(shown, message.parts)))
