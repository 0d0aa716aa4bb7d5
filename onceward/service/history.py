"""A session's earlier turns, as one run's model is shown them. `History` bounds what is read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from onceward.core import codec
from onceward.core.api import message_imports
from onceward.core.conversation.history import History, PastCall, Window
from onceward.core.conversation.messages import File, Message
from onceward.core.engine import events as ev
from onceward.core.engine.runs import RunRecord
from onceward.core.engine.transcript import MESSAGE_EVENTS
from onceward.core.limits import KIB
from onceward.core.turns import past_calls, prompts, windows
from onceward.core.turns.prompts import Past
from onceward.core.turns.screening import screened
from onceward.core.turns.windows import PastTurn
from onceward.models.db.tx import Tx
from onceward.models.engine import journal
from onceward.models.turns import history
from onceward.service.past_turns import PastTurns

_SHOWN = (*MESSAGE_EVENTS, ev.RunFailing, ev.ToolShown)
_SMALL_BYTES = 64 * KIB
_MOST_CALL_EVENTS = 4000
_MOST_CALL_BYTES = 16 * KIB


def has_history(run: RunRecord, bounds: History, context_window: int | None) -> bool:
    return windows.budget_of(bounds, context_window) > 0 and bounds.turns > 0 and run.position > 1


def inherited(tx: Tx, run: RunRecord, bounds: History) -> Window:
    """A summary is worth looking further back for, past the turns of other agents."""
    reach = bounds.turns * (4 if bounds.summary else 1) + 1
    return windows.inherit(history.windows(tx, run, run.position - reach))


def inherited_from(
    tx: Tx, run: RunRecord, bounds: History, recent: Sequence[PastTurn], known: PastTurns
) -> Window:
    """`inherited`, from the `recent_turns`."""
    if bounds.summary:
        return inherited(tx, run, bounds)
    first = run.position - bounds.turns - 1
    own = [turn for turn in recent if turn.agent == run.agent and turn.position >= first]
    found = known.windows.find(own)
    unknown = {turn.id: turn for turn in own if turn.id not in found}
    # Most often only the last turn is new, and one query can fetch its messages too.
    whole = sum(turn.size for turn in unknown.values()) <= _SMALL_BYTES
    kinds = (ev.HistoryWindow, *(_SHOWN if whole else ()))
    for run_id, events in journal.read_kinds(tx, list(unknown), kinds).items():
        turn, data = unknown[run_id], screened(events)
        found[run_id] = [it for it in reversed(data) if isinstance(it, ev.HistoryWindow)]
        known.windows.keep(turn, found[run_id], sum(len(codec.encode(it)) for it in found[run_id]))
        if whole and not past_calls.was_filtered(data):
            known.messages.keep(
                turn, prompts.turn_as_shown(Window(), turn.position, data), turn.size
            )
    return windows.inherit((it, turn.status) for turn in own for it in found[turn.id])


def recent_turns(tx: Tx, run: RunRecord, bounds: History) -> list[PastTurn]:
    """One more than may be shown, to tell whether all fit. Turns left behind do not count."""
    return history.turns(tx, run, 0, run.position, min(bounds.turns + 1, run.position))


def advance(
    tx: Tx, run: RunRecord, bounds: History, window: Window, turns: Sequence[PastTurn], budget: int
) -> Window:
    """The window for this run, from the one that it inherited."""
    if window.oldest:
        window = windows.forget_pruned(window, history.oldest(tx, run))
    window = windows.reopen(window, bounds, budget)
    moved = windows.advance(window, turns, bounds, budget)
    if moved.first == window.first:
        return moved
    since = 0
    if not bounds.summary:  # Then only the effects that were made here count, within `turns`.
        since, turns = (
            run.position - bounds.turns,
            [t for t in turns if t.kind != message_imports.KIND],
        )
    return note_calls(tx, run, moved, turns, window.first, since, budget // 6)


def note_calls(
    tx: Tx,
    run: RunRecord,
    window: Window,
    turns: Sequence[PastTurn],
    old_first: int,
    since: int,
    room: int,
) -> Window:
    """List what the tools did in the turns that have just left the window."""
    leaving = [turn for turn in turns if max(old_first, since) <= turn.position < window.first]
    calls = [call for call in window.calls if since <= call.position < old_first]
    calls += _calls_of(tx, window, leaving)
    kept, counts = past_calls.newest(calls, min(room, _MOST_CALL_BYTES))
    counts = counts if since > 0 else Counter(window.earlier_calls) + counts
    return replace(
        window,
        calls=kept,
        earlier_calls=dict(counts),
        withheld=tuple(position for position in window.withheld if position >= old_first),
        oldest=history.oldest(tx, run),
    )


def shown(
    tx: Tx,
    run: RunRecord,
    window: Window,
    turns: Sequence[PastTurn],
    known: PastTurns | None = None,
) -> Past:
    turns = [turn for turn in turns if turn.position >= window.first]
    messages = prompts.preface(window, _summary(tx, run, window)) + _messages(
        tx, window, turns, known
    )
    if File not in {type(part) for message in messages for part in message.parts}:
        return Past(messages)
    # A failed run's attachment may be what was refused.
    run_ids = [t.id for t in turns if t.status != "failed" and t.position >= window.files_from]
    return Past(
        messages, {file.id: file.size for file in history.files(tx, run_ids)}, has_files=True
    )


def summary_request(
    tx: Tx, run: RunRecord, bounds: History, window: Window
) -> tuple[str, list[Message]]:
    """It is made from the last summary, and the turns that have left the window since."""
    first = max(window.summary.before if window.summary else 0, window.first - 2 * bounds.turns - 1)
    budget = max((window.budget or 0) * 3 // 2, 4 * windows.ABRIDGED_BYTES)
    turns = windows.fitting(history.turns(tx, run, first, window.first), budget, budget)
    whole = replace(window, abridged=tuple(turn.position for turn in turns if turn.size > budget))
    earlier = prompts.preface(
        replace(window, calls=(), earlier_calls={}), _summary(tx, run, window)
    )
    return prompts.summary_request(window, earlier + _messages(tx, whole, turns))


def _summary(tx: Tx, run: RunRecord, window: Window) -> str | None:
    return history.summary(tx, run, window.summary.position) if window.summary else None


def _messages(
    tx: Tx, window: Window, turns: Sequence[PastTurn], known: PastTurns | None = None
) -> list[Message]:
    altered = {*window.abridged, *window.withheld}
    found = known.messages.find(it for it in turns if it.position not in altered) if known else {}
    unknown = [turn for turn in turns if turn.id not in found]
    for turn, messages in zip(unknown, _read_messages(tx, window, unknown), strict=True):
        found[turn.id] = messages
        if known and turn.position not in altered:
            known.messages.keep(turn, messages, turn.size)
    return [message for turn in reversed(turns) for message in found[turn.id]]


def _read_messages(tx: Tx, window: Window, turns: Sequence[PastTurn]) -> list[list[Message]]:
    journals = journal.read_kinds(tx, [turn.id for turn in turns], _SHOWN)
    brief = [
        turn.id
        for turn in turns
        if turn.position in window.abridged + window.withheld
        or past_calls.was_filtered(event.data for event in journals[turn.id])
    ]
    for run_id, calls in journal.read_kinds(tx, brief, (ev.ToolCalled, ev.ToolAdmitted)).items():
        journals[run_id] = sorted(journals[run_id] + calls, key=lambda event: event.seq)
    return [prompts.turn_as_shown(window, it.position, screened(journals[it.id])) for it in turns]


def _calls_of(tx: Tx, window: Window, turns: Sequence[PastTurn]) -> list[PastCall]:
    """Turn by turn, so that only one large journal is in memory at a time."""
    calls: list[PastCall] = []
    read = 0
    for turn in turns:
        events = screened(
            journal.read_kinds(tx, [turn.id], (*past_calls.EVENTS, ev.ToolShown))[turn.id]
        )
        withheld = turn.position in window.withheld
        calls[:0] = past_calls.of_turn(turn.position, events, withheld=withheld)
        if (read := read + len(events)) > _MOST_CALL_EVENTS:
            break
    return calls
