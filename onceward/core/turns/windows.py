"""Choosing the turns that the model is shown. Every function here is pure.

Lists of turns are newest first.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

from onceward.core.conversation.attachments import is_text
from onceward.core.conversation.history import BYTES_PER_TOKEN, History, Window
from onceward.core.engine.events import HistoryWindow
from onceward.core.limits import KIB
from onceward.core.turns import past_calls

UNKNOWN_WINDOW_TOKENS = 64_000
ABRIDGED_BYTES = 4 * KIB
MOST_ABRIDGED = 4
"""Each is read whole, so this bounds what a turn reads."""
_IMAGE_BYTES = 1600 * BYTES_PER_TOKEN
_SMALLEST_BUDGET = 512
_SMALLEST_CONTEXT_TOKENS = 2048


@dataclass(frozen=True, slots=True)
class PastTurn:
    id: str
    position: int
    status: str
    size: int
    """What it adds to a prompt, in bytes, with its files."""
    kind: str
    agent: str = ""
    identity: Hashable = None
    """More than its id, which a caller may choose again after an erasure."""


def budget_of(history: History, context_window: int | None, learned: int | None = None) -> int:
    """In bytes. `learned` is a context window that the provider's refusals have shown."""
    tokens = history.tokens
    if tokens is None:
        tokens = (context_window or learned or UNKNOWN_WINDOW_TOKENS) // 2
    return min(tokens, learned // 2 if learned else tokens) * BYTES_PER_TOKEN


def file_weight(media_type: str, size: int) -> int:
    """In bytes of text. Providers scale images down, and most of a document is not its words."""
    if is_text(media_type):
        return size
    return _IMAGE_BYTES if media_type.startswith("image/") else max(size // 8, _IMAGE_BYTES)


def inherit(earlier: Iterable[tuple[HistoryWindow, str]]) -> Window:
    """The window that a turn starts with, given earlier ones with the statuses of their runs.

    A remedy counts only if it worked. And a history that was cut to make room for one large turn
    is there again for the next.
    """
    learned: dict[str, int] = {}
    for event, status in earlier:
        if event.is_remedy and status != "completed":
            continue
        learned = event.window.learned | learned
        if event.cause != "overflow":
            return replace(event.window, learned=learned)
    return Window(learned=learned)


def reopen(window: Window, history: History, budget: int) -> Window:
    """Bounds that have grown bring earlier turns back, unless a summary stands for those."""
    grown = history.turns > (window.turns or 0) or budget > (window.budget or 0)
    if grown and window.turns is not None and window.summary is None:
        return replace(window, first=0, calls=(), earlier_calls={}, turns=None, budget=None)
    return window


def advance(window: Window, turns: Sequence[PastTurn], history: History, budget: int) -> Window:
    """The same start for as long as all since then fits. Then a jump that leaves room to grow.

    `turns` has one more than `history` allows, if there are that many.
    """
    room = budget - preface_bytes(window)
    since = [turn for turn in turns if turn.position >= window.first]
    shown = fitting(since[: history.turns], budget, room)
    if len(shown) < len(since):
        shown = fitting(since[: history.turns - history.turns // 3], budget, room * 3 // 5)
        first = shown[-1].position if shown else turns[0].position + 1
        window = replace(window, first=first, turns=history.turns, budget=budget)
    return _showing(window, shown, budget)


def shorten(window: Window, turns: Sequence[PastTurn], own: int, stated: int | None) -> Window:
    """After an overflow: at most half as much history, and in the end none.

    `own` is the size of the rest of the request, and `stated` the provider's limit in tokens.
    """
    since = [turn for turn in turns if turn.position >= window.first]
    shown_now = shown_bytes(window, turns)
    budget = min(shown_now, window.budget or shown_now) // 2
    if stated:
        budget = min(budget, stated * BYTES_PER_TOKEN // 2, stated * BYTES_PER_TOKEN - own)
    if budget < _SMALLEST_BUDGET or not since:
        budget = 1 if since else 0  # What the tools did is the last thing to go.
    shown = fitting(since, budget, budget)
    first = shown[-1].position if shown else turns[0].position + 1
    summary = window.summary if window.summary and window.summary.size < budget else None
    return _showing(replace(window, first=first, budget=budget, summary=summary), shown, budget)


def can_shorten(window: Window, turns: Sequence[PastTurn]) -> bool:
    return bool(turns) and shown_bytes(window, turns) > 0


def context_shown(sent: int, stated: int | None) -> int:
    """The most tokens, as we estimate them, that fit where `sent` bytes did not."""
    estimate = max(sent // BYTES_PER_TOKEN, _SMALLEST_CONTEXT_TOKENS)
    return min(estimate, stated or estimate)


def withhold(window: Window, turns: Sequence[PastTurn]) -> Window:
    """After the filter's refusal: first what the provider may never have read, then everything."""
    shown = [t for t in turns if t.position >= window.first and t.position not in window.withheld]
    unproven = next((n for n, turn in enumerate(shown) if turn.status == "completed"), len(shown))
    if shown and turns[0].position not in window.withheld:
        suspects = shown[: max(unproven, 1)]
    else:
        suspects = shown
        window = replace(window, summary=None, calls=tuple(map(past_calls.bare, window.calls)))
    withheld = sorted({*window.withheld, *(turn.position for turn in suspects)})
    return replace(window, withheld=tuple(withheld))


def fitting(turns: Sequence[PastTurn], budget: int, room: int) -> list[PastTurn]:
    """The newest turns that fit `room`, and in any case the last one if it fits `budget`.

    A turn that could never fit counts as abridged, or it would hide all that went before.
    """
    shown: list[PastTurn] = []
    used = abridged = 0
    for turn in turns:
        abridged += turn.size > budget
        used += turn.size if turn.size <= budget else ABRIDGED_BYTES
        if used > (room if shown else budget) or abridged > MOST_ABRIDGED:
            break
        shown.append(turn)
    return shown


def shown_bytes(window: Window, turns: Sequence[PastTurn]) -> int:
    return preface_bytes(window) + sum(
        ABRIDGED_BYTES if turn.position in window.abridged else turn.size
        for turn in turns
        if turn.position >= window.first
    )


def preface_bytes(window: Window) -> int:
    return sum(map(past_calls.size, window.calls)) + (window.summary.size if window.summary else 0)


def forget_pruned(window: Window, oldest: int) -> Window:
    """What retention has removed must not live on in a summary or a list of calls."""
    if oldest <= window.oldest or not (window.summary or window.calls or window.earlier_calls):
        return window
    calls = tuple(call for call in window.calls if call.position >= oldest)
    return replace(window, oldest=oldest, summary=None, calls=calls, earlier_calls={})


def _showing(window: Window, shown: Sequence[PastTurn], budget: int) -> Window:
    return replace(window, abridged=tuple(t.position for t in shown if t.size > budget))
