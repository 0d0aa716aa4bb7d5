"""How much of a session the model is shown. The journal itself stays whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from onceward.core.errors import ConfigurationError
from onceward.core.limits import KIB, MIB
from onceward.core.messages import File, Message, Part, Text

BYTES_PER_TOKEN = 3
"""Lower than any common tokenizer's ratio for prose, so that the estimate errs towards fitting."""
UNKNOWN_WINDOW_TOKENS = 64_000
EXCERPT_BYTES = KIB
MOST_ABRIDGED = 4
"""Each is read whole, so this bounds what a turn reads."""
FILE_BYTES = 12 * MIB
MOST_FILES = 20
"""Of earlier attachments. Providers limit a request's bytes and images apart from its tokens."""


@dataclass(frozen=True, slots=True, kw_only=True)
class History:
    """Show the newest whole turns that fit both bounds, so no call is parted from its result."""

    turns: int = 50
    tokens: int | None = None
    """An estimate. By default, half of the model's context window."""

    def __post_init__(self) -> None:
        for name, value in (("turns", self.turns), ("tokens", self.tokens or 0)):
            if type(value) is not int or value < 0:
                raise ConfigurationError(
                    f"History.{name} must be a whole number, 0 or more, not {value!r}."
                )


def turns_that_fit(
    history: History, sizes: Sequence[int], context_window: int | None
) -> list[bool]:
    """For each earlier turn to show, whether it is shown whole. `sizes` are bytes, newest first.

    A turn that could never fit is abridged, or it would hide itself and all that went before.
    """
    tokens = history.tokens
    if tokens is None:
        tokens = (context_window or UNKNOWN_WINDOW_TOKENS) // 2
    room = budget = tokens * BYTES_PER_TOKEN
    whole: list[bool] = []
    for size in sizes:
        room -= size if size <= budget else 3 * EXCERPT_BYTES
        if room < 0 or (size > budget and whole.count(False) == MOST_ABRIDGED):
            break
        whole.append(size <= budget)
    return whole


def abridged(turn: Sequence[Message]) -> list[Message]:
    """The start of the question and of the last answer, with no calls."""
    answers = [message for message in turn if message.role == "assistant" and message.text]
    return [_excerpt(message) for message in (*turn[:1], *answers[-1:])]


def files_that_fit(messages: Sequence[Message], sizes: Mapping[str, int]) -> list[Message]:
    """Keep the newest files among those in `sizes`. Each other one leaves a note."""
    kept: set[str] = set()
    room = FILE_BYTES
    for part in (part for message in reversed(messages) for part in message.parts):
        if isinstance(part, File) and part.artifact_id in sizes:
            room -= sizes[part.artifact_id]
            if room >= 0 and len(kept) < MOST_FILES:
                kept.add(part.artifact_id)

    def shown(part: Part) -> Part:
        if isinstance(part, File) and part.artifact_id not in kept:
            return Text(f"[An attachment of type {part.media_type} is no longer shown.]")
        return part

    return [replace(message, parts=tuple(map(shown, message.parts))) for message in messages]


def _excerpt(message: Message) -> Message:
    text = message.text.encode()[:EXCERPT_BYTES].decode(errors="ignore")
    if text != message.text or not text:
        text += "\n[The rest is too long to show.]"
    return Message(message.role, (Text(text),))
