"""What a retry or a fork takes over from a journal. Every function here is pure.

A copy says what was said and done, and nothing of how: attempts, waits and what they cost stay
with the run that made them.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal

from onceward.core.engine import events as ev

FORK_KIND = "fork"
"""The kind of a run that holds a copied turn."""

_ATTEMPTS = (
    ev.SessionCreated,
    ev.ModelRequested,
    ev.ModelAccepted,
    ev.ModelNotStarted,
    ev.ModelTurnedAway,
    ev.ModelChosen,
    ev.ModelLost,
    ev.ToolsOffered,
    ev.ToolAdmitted,
    ev.ToolNotStarted,
    ev.EffectUnknown,
    ev.EffectNotDone,
    ev.LateResult,
    ev.RunHeld,
    ev.RunResolved,
    ev.RunTakenOver,
    ev.RunRetried,
    ev.RunDiverged,
    ev.RunRealigned,
    ev.ToolProgress,
    ev.JobCompleted,
    ev.WaitStart,
    ev.WaitEnd,
)
_ENDING = (ev.StopRequested, ev.RunFailing, ev.TurnEnd)
_REPLIES = (ev.AssistantMessage, ev.SideReply)
_HISTORY = (ev.HistoryWindow, ev.HistorySummary)
_DID_RUN = ("aggregate_tool_output_cap", "value_not_storable", "outcome_unknown")
_MAY_HAVE_HAPPENED = (
    "This call was under way when the run ended, and may have taken effect. Do not repeat it. "
    "Tell the user that it could not be confirmed."
)


def for_fork(journal: Iterable[ev.Event]) -> list[ev.Event]:
    return [_free_of_charge(event) for event in journal if not isinstance(event.data, _ATTEMPTS)]


def for_retry(
    journal: Sequence[ev.Event], late: Collection[str], again: Collection[str]
) -> list[ev.Event]:
    """The journal up to where the run ended, with the calls that it never made open again.

    `late` are the effects with an attempt that succeeded after it was given up. The results of
    those in `again` are left out too.
    """
    begun = _begun(journal) | set(late)
    kept = []
    for event in for_fork(journal):
        match data := event.data:
            case ev.ToolResulted() if data.effect in again and data.effect not in late:
                pass
            case ev.ToolResulted(status="interrupted") if data.effect in begun:
                unknown = replace(
                    data, status="abandoned", code="outcome_unknown", content=_MAY_HAVE_HAPPENED
                )
                kept.append(replace(event, data=unknown))
            case ev.ToolResulted(status="interrupted") if data.code != "withdrawn":
                pass
            case _ if not isinstance(data, _ENDING + _HISTORY):
                kept.append(event)
    failed = any(isinstance(event.data, ev.RunFailing) for event in journal)
    return _without_unanswered_steps(_without_bad_reply(kept, failed=failed))


def without_last_answer(kept: list[ev.Event]) -> list[ev.Event]:
    """What `for_retry` kept, less the reply that the run ended on."""
    return _without_unanswered_steps(_without_bad_reply(kept, failed=True))


def failed_on(journal: Sequence[ev.Event], *, only_steps: bool) -> set[str]:
    """The known failures that replayed code would raise again: it made no call after them.

    With them come the calls that were withdrawn as the code failed.
    """
    found: set[str] = set()
    withdrawn: set[str] = set()
    steps: set[str] = set()
    for event in journal:
        match data := event.data:
            case ev.ToolCalled() | ev.StepStart():
                found.clear()
                withdrawn.clear()
                if isinstance(data, ev.ToolCalled) and ev.is_step(data):
                    steps.add(data.effect)
            case ev.ToolResulted(status="error") if data.code not in _DID_RUN:
                found.add(data.effect)
            case ev.ToolResulted(status="interrupted", code="withdrawn"):
                withdrawn.add(data.effect)
            case ev.RunFailing():
                return (found & steps if only_steps else found) | withdrawn
    return set()


def children_to_retry(journal: Sequence[ev.Event]) -> dict[str, ev.WaitStart]:
    """By effect, a workflow's waits for the children that it failed on, or that its end stopped."""
    waits, found, is_ending = {}, failed_on(journal, only_steps=False), False
    for event in journal:
        match data := event.data:
            case ev.WaitStart(kind="child"):
                waits[data.effect] = data
            case ev.StopRequested() | ev.RunFailing():
                is_ending = True
            case ev.ToolResulted(code="child_cancelled" | "child_failed") if is_ending:
                found.add(data.effect)
    return {effect: wait for effect, wait in waits.items() if effect in found}


def _begun(journal: Iterable[ev.Event]) -> set[str]:
    """The calls that were admitted, or launched a child, and are not known to have done nothing."""
    attempts: dict[str, set[int]] = {}
    for event in journal:
        match data := event.data:
            case ev.ToolAdmitted():
                attempts.setdefault(data.effect, set()).add(data.attempt)
            case ev.WaitStart(outlasts_stop=True):
                attempts.setdefault(data.effect, set()).add(0)
            case ev.ToolNotStarted(reason="expired"):
                attempts[data.effect].discard(max(attempts[data.effect], default=0))
            case ev.EffectNotDone():
                attempts.pop(data.effect, None)
    return {effect for effect, open_attempts in attempts.items() if open_attempts}


def _without_bad_reply(events: list[ev.Event], *, failed: bool) -> list[ev.Event]:
    """A last reply that was cut short, or that the run failed on, is asked for again.

    One that led to an effect stays, so that its position never names another.
    """
    for at in reversed(range(len(events))):
        if isinstance(reply := events[at].data, ev.AssistantMessage):
            break
    else:
        return events
    unusable = reply.finish_reason in ("length", "content_filter") or not reply.message.calls
    if not (reply.message.partial or (failed and unusable)):
        return events
    after = [event.data for event in events[at + 1 :]]
    refused = {it.effect for it in after if isinstance(it, ev.ToolResulted) and _was_cut_off(it)}
    if all(getattr(it, "effect", None) in refused or type(it) is ev.StepStart for it in after):
        return events[:at]
    return events


def _was_cut_off(result: ev.ToolResulted) -> bool:
    return (result.source, result.code) == ("runtime", "call_cut_off")


def _without_unanswered_steps(events: list[ev.Event]) -> list[ev.Event]:
    answered = {it.data.effect for it in events if isinstance(it.data, _REPLIES)}
    return [
        event
        for event in events
        if not isinstance(event.data, ev.StepStart) or str(event.data.step) in answered
    ]


def _free_of_charge(event: ev.Event) -> ev.Event:
    if isinstance(aside := event.data, ev.SideReply):
        reply = _free_of_charge(replace(event, data=aside.reply)).data
        return replace(event, data=replace(aside, reply=reply))
    if not isinstance(event.data, ev.AssistantMessage | ev.HistorySummary):
        return event
    free = replace(
        event.data,
        input_tokens=None,
        output_tokens=None,
        cached_tokens=0,
        reasoning_tokens=0,
        cost=Decimal(0),
    )
    return replace(event, data=free)
