"""What the model is told of turns that were edited or regenerated away: their effects stand."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace

from onceward.core.conversation.history import PastCall
from onceward.core.conversation.messages import Message, Part, Text
from onceward.core.engine import events as ev
from onceward.core.limits import KIB
from onceward.core.sessions import copies
from onceward.core.turns import past_calls

OPENING = "\n\n[Not from the user: part of this conversation was replaced, but what it did stands. "
_MARK = "replaced_turns"
_ROOM = 8 * KIB


def is_notice(part: Part) -> bool:
    return isinstance(part, Text) and _MARK in (part.opaque or {})


def opening_of(journal: Iterable[ev.Event]) -> Message:
    return next(it.data.message for it in journal if isinstance(it.data, ev.TurnStart))


def effects_of(journal: Iterable[ev.Event]) -> list[PastCall]:
    """The calls that changed something, or may have."""
    events = [event.data for event in journal]
    children = {it.effect for it in events if isinstance(it, ev.WaitStart) and it.outlasts_stop}
    for at, data in enumerate(events):  # A child that was stopped may have done part of its work.
        if isinstance(data, ev.ToolResulted) and data.effect in children:
            events[at] = replace(data, source="tool")
    return [call for call in past_calls.of_turn(0, events, withheld=False) if not call.read_only]


def to_begin_afresh(leaving: Sequence[Sequence[ev.Event]], message: Message) -> Message:
    """`leaving` are the journals of the turns that this message takes the place of."""
    calls = [call for journal in leaving for call in effects_of(journal)]
    return _with_notice(message, map(opening_of, leaving), calls)


def to_go_on(leaving: Sequence[Sequence[ev.Event]], for_retry: list[ev.Event]) -> list[ev.Event]:
    """The journal that a new answer to the first of them begins with.

    A reply that is asked for again may hold calls that its provider made.
    """
    own, *later = leaving
    kept = copies.without_last_answer(for_retry)
    numbers = {event.seq for event in kept}
    dropped = [
        it for it in own if it.seq not in numbers and isinstance(it.data, ev.AssistantMessage)
    ]
    calls = [call for journal in (dropped, *later) for call in effects_of(journal)]
    opening = _with_notice(opening_of(own), map(opening_of, leaving), calls)
    return [
        replace(it, data=replace(it.data, message=opening))
        if isinstance(it.data, ev.TurnStart)
        else it
        for it in kept
    ]


def _with_notice(
    message: Message, carried: Iterable[Message], calls: Sequence[PastCall]
) -> Message:
    """One notice, of these calls and of those in the notices of the `carried` messages."""
    listed: list[PastCall] = []
    counted = Counter[str]()
    for part in (part for it in carried for part in it.parts if is_notice(part)):
        assert isinstance(part, Text) and part.opaque
        listed += [PastCall(**call) for call in part.opaque[_MARK]["calls"]]
        counted.update(part.opaque[_MARK]["counts"])
    kept, rest = past_calls.newest([*listed, *calls], _ROOM)
    parts = [part for part in message.parts if not is_notice(part)]
    if words := past_calls.describe(kept, counted + rest):
        mark = {"calls": [asdict(call) for call in kept], "counts": dict(counted + rest)}
        parts.append(Text(f"{OPENING}Do not do it again. {words}]", {_MARK: mark}))
    return replace(message, parts=tuple(parts))
