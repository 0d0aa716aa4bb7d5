"""How much of a session the model is shown. The journal itself stays whole."""

from collections.abc import Sequence
from dataclasses import dataclass

from onceward.core.errors import ConfigurationError

BYTES_PER_TOKEN = 3
"""Lower than any common tokenizer's ratio for prose, so that the estimate errs towards fitting."""
UNKNOWN_WINDOW_TOKENS = 64_000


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


def turns_that_fit(history: History, sizes: Sequence[int], context_window: int | None) -> int:
    """How many of the earlier turns to show, given their sizes in bytes, newest first."""
    tokens = history.tokens
    if tokens is None:
        tokens = (context_window or UNKNOWN_WINDOW_TOKENS) // 2
    room = tokens * BYTES_PER_TOKEN
    for count, size in enumerate(sizes):
        room -= size
        if room < 0:
            return count
    return len(sizes)
