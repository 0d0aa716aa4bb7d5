"""A run's timeline, with what each thing took and cost, and what belongs beside it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from onceward.core.api.timeline import Entry
from onceward.core.engine import events as ev
from onceward.core.engine.notes import Note

_BEGINNINGS = (ev.ModelRequested, ev.ToolAdmitted)
_REPLIES = (ev.AssistantMessage, ev.SideReply, ev.HistorySummary, ev.ModelLost, ev.ModelTurnedAway)
_ENDINGS = (*_REPLIES, ev.ToolResulted, ev.EffectUnknown)


@dataclass(frozen=True, slots=True)
class Line:
    entry: Entry
    took: timedelta | None
    """Of the attempt, the wait or the hold that this event ends."""
    cost: Decimal | None
    effect_key: str | None
    child_id: str | None
    tracebacks: list[Note]


def lines(
    events: Sequence[ev.Event],
    entries: Sequence[Entry],
    notes: Sequence[Note],
    key_of: Callable[[str], str],
) -> tuple[list[Line], list[Note]]:
    """Also gives the notes that belong to none of these events."""
    began: dict[str, datetime] = {}
    unplaced, found = list(notes), []
    for event, entry in zip(events, entries, strict=True):
        data, since, own = event.data, None, []
        if isinstance(data, ev.WaitStart):
            began[data.id] = event.at
        elif isinstance(data, ev.WaitEnd):
            since = began.pop(data.id, None)
        elif isinstance(data, _BEGINNINGS):
            began[data.effect] = event.at
        elif isinstance(data, ev.RunHeld):
            began.setdefault(data.effect, event.at)
        elif isinstance(data, (*_ENDINGS, ev.RunResolved, ev.EffectNotDone)):
            since = began.pop(data.effect, None)
        if isinstance(data, _ENDINGS):
            own = [note for note in unplaced if _explains(note, data)]
            unplaced = [note for note in unplaced if note not in own]
        has_key = isinstance(data, ev.ToolCalled | ev.RunHeld | ev.RunResolved)
        found.append(
            Line(
                entry,
                event.at - since if since else None,
                getattr(data.reply if isinstance(data, ev.SideReply) else data, "cost", None),
                key_of(data.effect) if has_key else None,
                data.data.get("child_id") if isinstance(data, ev.WaitStart) else None,
                own,
            )
        )
    return found, unplaced


def _explains(note: Note, data: object) -> bool:
    place = (getattr(data, "effect", None), getattr(data, "attempt", note.attempt))
    return note.kind == "traceback" and place == (note.effect, note.attempt)
