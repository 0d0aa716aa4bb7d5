"""Joining a stream's adjacent deltas, since the SDKs spend most of their time on each event."""

import json
import re
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json

_END = b"\n\n"
_VARYING = ("obfuscation", "sequence_number", "created")
_ANTHROPIC = {"text_delta": "text", "thinking_delta": "thinking"}
_RESPONSES = ("response.output_text.delta", "response.reasoning_summary_text.delta")
_CHAT = ("content", "reasoning_content", "reasoning")
_TEXT = ("text", "response.output_text.delta", "content")
_MARKUP = re.compile(r"[<>\[\]\u200b-\u200d\u2060]")
"""Pydantic AI may take it for part of a tag or a special token, and say something else."""


@dataclass(slots=True)
class _Run:
    """Events that differ only in their piece of text."""

    raw: bytes
    head: bytes
    event: dict[str, Any]
    holder: dict[str, Any]
    key: str
    pieces: list[str]
    is_text: bool
    varying: dict[str, Any]
    """The first event's own values of what differs anyway."""

    def takes(self, later: "_Run") -> bool:
        # Pydantic AI drops a blank piece at the start or after a tag, so those stay apart.
        first, piece = self.pieces[0], later.pieces[0]
        if not first.strip() or ">" in first or ">" in piece:
            return False
        return (self.head, self.event) == (later.head, later.event)

    def written(self) -> bytes:
        if len(self.pieces) == 1:
            return self.raw
        self.holder[self.key] = "".join(self.pieces)
        data = json.dumps(self.event | self.varying).encode()
        self.holder[self.key] = ""
        return b"%bdata: %b" % (self.head, data)


class Joiner:
    """Takes one stream's bytes, in order. What it does not know passes as it is."""

    def __init__(self) -> None:
        self._tail = _END
        self._last: _Run | None = None
        self._kept: _Run | None = None
        self.in_text = False
        """Whether the last bytes ended with a piece of the answer that is not blank."""

    @property
    def last_text(self) -> str | None:
        """That of the event which the last joined bytes ended with, if it was text."""
        return "".join(self._last.pieces) if self._last else None

    def keep_back(self, data: bytes) -> str | None:
        """If all this only goes on with that text, keep it for the next `join`, and give it."""
        *events, rest = data.split(_END)
        if rest or self._last is None or _MARKUP.search(self._last.pieces[-1]):
            return None
        runs = [run for run in map(_parse, events) if run and self._last.takes(run)]
        text = "".join(run.pieces[0] for run in runs)
        if len(runs) < len(events) or not text or _MARKUP.search(text):
            return None
        if self._kept:
            self._kept.pieces.append(text)
        elif text.strip():
            self._kept, runs[0].pieces = runs[0], [text, ""]
        else:
            return None
        return text

    def join(self, data: bytes) -> bytes:
        *events, rest = data.split(_END)
        is_whole, self._tail = self._tail == _END, (self._tail + data[-2:])[-2:]
        found: list[_Run | bytes] = [self._kept.written()] if self._kept else []
        for raw in events:
            run, last = _parse(raw) if is_whole else None, found[-1] if found else None
            if run and isinstance(last, _Run) and last.takes(run):
                last.pieces += run.pieces
            else:
                found.append(run or raw)
            is_whole = True
        last = found[-1] if found else None
        self.in_text = isinstance(last, _Run) and last.is_text and bool(last.pieces[0].strip())
        self._last = last if isinstance(last, _Run) and self.in_text and not rest else None
        self._kept = None
        return _END.join([*(it if isinstance(it, bytes) else it.written() for it in found), rest])


def _parse(raw: bytes) -> _Run | None:
    head, marker, data = raw.partition(b"data: ")
    is_named = head.startswith(b"event: ") and head.find(b"\n") == len(head) - 1
    if not marker or (head and not is_named) or b"\n" in data or b"\r" in raw:
        return None
    try:
        event = from_json(data)
        holder, key, kind = _place(event)
        piece, holder[key] = holder[key], ""
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    if not isinstance(piece, str):
        return None
    varying = {name: event.pop(name) for name in _VARYING if name in event}
    return _Run(raw, head, event, holder, key, [piece], kind in _TEXT, varying)


def _place(event: dict[str, Any]) -> tuple[dict[str, Any], str, str]:
    """Where the piece is, and its kind. Raises unless that is all that the event adds."""
    kind = event.get("type")
    if kind == "content_block_delta":
        key = _ANTHROPIC[event["delta"]["type"]]
        return event["delta"], key, key
    if kind in _RESPONSES and not event.get("logprobs"):
        return event, "delta", str(kind)
    (choice,) = event["choices"]
    (key,) = (name for name, value in choice["delta"].items() if value and name != "role")
    extras = [value for name, value in choice.items() if name not in ("index", "delta")]
    if key not in _CHAT or any(extras) or event.get("usage"):
        raise LookupError(key)
    return choice["delta"], key, key
