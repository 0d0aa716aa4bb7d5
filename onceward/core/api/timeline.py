"""A journal in words, one line for each event, for the command line and the console.

The lines quote users' text, so whoever shows them must escape it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from onceward.core.api.views import HOLD_REASONS, AdmissionRecord
from onceward.core.conversation.messages import File, Message
from onceward.core.engine import events as ev
from onceward.core.quoting import QUOTE_CHARACTERS, call, credit, fields, quote, tool_name

Tone = Literal["plain", "quiet", "good", "warning", "bad"]

_CAUSES = {
    "worker_lost": "its worker was lost",
    "timeout": "it timed out",
    "exception": "it raised",
}
_NOT_STARTED = {"fenced": "fenced by the Stop", "expired": "its admission ran out"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    seq: int
    at: datetime
    type: str
    effect: str | None
    text: str
    tone: Tone


def timeline(
    events: Iterable[ev.Event],
    admissions: Sequence[AdmissionRecord] = (),
    *,
    width: int | None = QUOTE_CHARACTERS,
) -> list[Entry]:
    """Each admission's line names its worker. Quotations are cut at `width`, unless it is None."""
    workers = {admission.epoch: admission.worker for admission in admissions}
    entries = []
    for event in events:
        data, text = event.data, describe(event, width)
        if isinstance(data, ev.ModelRequested | ev.ToolAdmitted) and data.epoch in workers:
            text += f", on {workers[data.epoch]}"
        entries.append(
            Entry(
                seq=event.seq,
                at=event.at,
                type=event.type,
                effect=getattr(data, "effect", None),
                text=text,
                tone=_tone(data),
            )
        )
    return entries


def describe(event: ev.Event, width: int | None = QUOTE_CHARACTERS) -> str:
    """One line. An event of a type that is not known here is given field by field."""
    data = event.data
    match data:
        case ev.SessionCreated():
            return quote(data.session, width)
        case ev.TurnStart():
            return f"to {data.agent}: {_message(data.message, width)}"
        case ev.AssistantMessage(finish_reason="length"):
            return f"{_message(data.message, width)} (cut off)"
        case ev.HistoryWindow():
            first = max(data.window.first, 1)
            return f"{data.cause}: the model is shown the session from turn {first}"
        case ev.HistorySummary():
            return quote(data.text, width) if data.text else f"none: {quote(data.problem, width)}"
        case ev.ModelChosen():
            return f"asking {data.model} from here on"
        case ev.UserMessage() | ev.AssistantMessage():
            return _message(data.message, width)
        case ev.SideReply():
            return _message(data.reply.message, width)
        case ev.StepStart():
            return f"step {data.step}"
        case ev.ModelRequested():
            return f"{data.model} admitted, attempt {data.attempt}, epoch {data.epoch}"
        case ev.ModelNotStarted() | ev.ToolNotStarted():
            return f"never sent: {_NOT_STARTED[data.reason]}"
        case ev.ModelTurnedAway():
            again = "" if data.retry_in is None else f", asking again in {data.retry_in:g} s"
            return f"{quote(data.reason, width)}{again}"
        case ev.ModelLost():
            return f"attempt {data.attempt} gave no reply: {quote(data.reason, width)}"
        case ev.ToolCalled():
            return call(data.tool, data.arguments, width)
        case ev.ToolAdmitted():
            return f"attempt {data.attempt}, epoch {data.epoch}, recovery {data.recovery}"
        case ev.ToolResulted():
            status = f"{data.status} ({data.code})" if data.code else data.status
            source = "" if data.source == "tool" else f", from the {data.source}"
            spilled = data.artifact_id and f"spilled to artifact {data.artifact_id}"
            return f"{status}{source}: {spilled or quote(data.content, width)}"
        case ev.EffectUnknown():
            cause = _CAUSES[data.cause] + _aside(data.detail, width)
            return f"attempt {data.attempt} may have happened: {cause}"
        case ev.EffectNotDone():
            return f"attempt {data.attempt} did not happen, says the {data.source}"
        case ev.LateResult():
            return f"attempt {data.attempt} did happen after all, and may have been repeated"
        case ev.RunHeld():
            return HOLD_REASONS[data.reason] + _aside(data.detail, width)
        case ev.RunResolved():
            return data.decision + credit(data.by, data.reason, width)
        case ev.RunTakenOver():
            return f"by {data.worker}, epoch {data.epoch}"
        case ev.RunRetried():
            return f"all above is from run {data.run_id}" + credit(data.by, data.reason, width)
        case ev.StopRequested():
            return "Stop" + credit(data.by, data.reason, width)
        case ev.RunFailing():
            return f"{data.error.code}: {quote(data.error.message, width)}"
        case ev.WaitStart():
            limit = "" if data.seconds is None else f" for up to {data.seconds:g} s"
            return f"{data.kind} {data.id}{limit}: {fields(data.data, width)}"
        case ev.WaitEnd():
            value = _aside(data.value, width)
            return f"{data.id} {data.outcome}{value}{credit(data.by, data.reason, width)}"
        case ev.TurnEnd():
            return f"{data.outcome}: {data.error.code}" if data.error else data.outcome
        case ev.EventData() if words := data.describe(width):
            return words
    return fields(data, width)


def _message(message: Message, width: int | None) -> str:
    files = [part for part in message.parts if isinstance(part, File)]
    parts = [quote(message.text, width)] if message.text else []
    parts += [f"attached {quote(file.name or file.media_type, width)}" for file in files]
    if message.calls:
        parts.append("asks for " + ", ".join(tool_name(it.tool, width) for it in message.calls))
    return ", ".join(parts or ["no text"]) + (" (partial)" if message.partial else "")


def _aside(value: object, width: int | None) -> str:
    return "" if value in (None, "") else f" {quote(value, width)}"


def _tone(data: object) -> Tone:
    match data:
        case ev.SessionCreated() | ev.StepStart() | ev.ModelRequested() | ev.ModelAccepted():
            return "quiet"
        case ev.RunFailing() | ev.TurnEnd(outcome="failed") | ev.ToolResulted(status="error"):
            return "bad"
        case ev.LateResult():
            return "bad"
        case ev.TurnEnd(outcome="completed") | ev.ToolResulted(status="ok"):
            return "good"
        case (
            ev.EffectUnknown()
            | ev.RunHeld()
            | ev.RunDiverged()
            | ev.RunTakenOver()
            | ev.StopRequested()
            | ev.ModelLost()
            | ev.ModelTurnedAway()
            | ev.ModelNotStarted()
            | ev.ToolNotStarted()
            | ev.ToolResulted()
            | ev.TurnEnd()
        ):
            return "warning"
    return "plain"
