"""What an attempt can come to, and what each outcome adds to the journal."""

from dataclasses import dataclass, replace
from json import dumps
from typing import Any, Literal

from onceward.core.codec import too_deep
from onceward.core.conversation.history import SummaryPlace, summary_bytes
from onceward.core.conversation.images import LARGEST_IMAGE
from onceward.core.conversation.inference import ModelReply
from onceward.core.conversation.messages import Message, Part, Text, ToolCall
from onceward.core.engine import artifacts, edits, needs, replies
from onceward.core.engine import events as ev
from onceward.core.engine.draft import Draft
from onceward.core.engine.gates import Used
from onceward.core.engine.progress import Effect
from onceward.core.engine.refusals import TurnedAway, turn_away
from onceward.core.engine.results import Encoded, clean_text, encode_result
from onceward.core.engine.runs import RunRecord, derived_id
from onceward.core.engine.waits import Approval, JobWait
from onceward.core.limits import DEFAULT_LIMITS, INLINE_RESULT_BYTES, KIB

PREVIEW_BYTES = 2 * KIB
SPILL_NOTICE = "[This result is stored as artifact"
ASKS_APPROVAL = "onceward:asks_approval"
"""The code with which a framework's tool, having done nothing, asks for a person's approval."""
_USAGE = ("input_tokens", "output_tokens", "cached_tokens", "reasoning_tokens", "cost")


@dataclass(frozen=True, slots=True)
class Returned:
    value: Encoded


@dataclass(frozen=True, slots=True)
class Deferred(Returned):
    """The tool began a job, whose result is to come within `seconds`."""

    seconds: float
    effect_key: str


@dataclass(frozen=True, slots=True)
class Declined:
    """The tool failed, and is known to have done nothing."""

    message: str
    code: str = "tool_error"
    raised: str | None = None
    """The exception's class, which replayed code may catch."""
    opaque: dict[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class Replied:
    reply: ModelReply
    aside: bool = False


@dataclass(frozen=True, slots=True)
class Aborted:
    """A Stop cut the model's stream after this much text."""

    text: str
    input_tokens: int | None = None
    """An estimate, like the next: the provider had not said, but will charge."""
    output_tokens: int | None = None


@dataclass(frozen=True, slots=True)
class NotStarted:
    """The admission ran out before the dispatch."""


@dataclass(frozen=True, slots=True)
class Unknown:
    cause: Literal["timeout", "exception"]
    detail: str


Outcome = Returned | Declined | Replied | TurnedAway | Aborted | NotStarted | Unknown


def settle(draft: Draft, effect: Effect, outcome: Outcome) -> None:
    """Journal the outcome of the effect's latest attempt. A Stop never prevents this."""
    if not isinstance(outcome, Unknown) or _is_broken_request(effect, outcome):
        give_place_back(draft, effect)
    match outcome:
        case Deferred():
            await_job(draft, effect, outcome.seconds, outcome.effect_key)
        case Returned():
            give_result(draft, effect, "ok", outcome.value)
        case Replied():
            give_reply(draft, effect, outcome.reply, aside=outcome.aside)
        case Declined() if effect.earlier_doubt and effect.recovery != "read_only":
            # This attempt did nothing, but the refusal may be because an earlier one succeeded.
            draft.add(ev.EffectUnknown(effect.id, effect.attempt, "exception", outcome.message))
        case Declined(code=code) if code == ASKS_APPROVAL and effect.call and not effect.approval:
            draft.add(ev.EffectNotDone(effect.id, effect.attempt, "tool"))
            draft.wait(effect.id, Approval(effect.call.tool, effect.call.arguments))
        case Declined():
            said = encode_result(outcome.message)
            if outcome.raised and _is_replayed(draft):
                said = replace(said, opaque={"raised": outcome.raised, **(outcome.opaque or {})})
            give_result(draft, effect, "error", said, code=outcome.code)
        case Unknown() if effect.is_summary:
            draft.add(
                ev.ModelLost(effect.id, effect.attempt, outcome.detail),
                ev.HistorySummary(effect.id, effect.attempt, None, effect.model, outcome.detail),
            )
        case Unknown():
            draft.add(ev.EffectUnknown(effect.id, effect.attempt, outcome.cause, outcome.detail))
        case NotStarted():
            not_started = ev.ToolNotStarted if effect.call else ev.ModelNotStarted
            draft.add(not_started(effect.id, "expired"))
        case Aborted():
            _give_partial_reply(draft, effect, outcome)
        case TurnedAway():
            turn_away(draft, effect, outcome)


def _is_broken_request(effect: Effect, outcome: Unknown) -> bool:
    """Its connection is gone, and the provider keeps no reply for us to fetch."""
    return outcome.cause == "exception" and not (effect.call or effect.response_id)


def _give_partial_reply(draft: Draft, effect: Effect, aborted: Aborted) -> None:
    used = Used(effect.id, effect.attempt, aborted.input_tokens, aborted.output_tokens, None)
    if aborted.text:
        partial = Message("assistant", (Text(aborted.text),), partial=True)
        give_reply(draft, effect, ModelReply(message=partial), metered=used)
    else:
        _meter(draft, used)
        draft.add(ev.ModelLost(effect.id, effect.attempt, "The run was stopped."))


def _meter(draft: Draft, used: Used) -> None:
    if draft.run.config and draft.run.config.meters:
        draft.at_gates.used.append(used)


def await_job(draft: Draft, effect: Effect, seconds: float, effect_key: str) -> None:
    call = effect.call
    assert call is not None
    draft.require(needs.JOBS)
    draft.run.takeovers = 0
    data = JobWait(call.tool, call.arguments, effect_key).data
    outlasts_stop = effect.recovery != "read_only"  # A read is nothing to account for.
    draft.add(
        ev.WaitStart(draft.next_wait_id, JobWait.kind, effect.id, data, seconds, outlasts_stop)
    )


def give_place_back(draft: Draft, effect: Effect) -> None:
    """The effect's latest attempt is known to be over."""
    if draft.run.config and draft.run.config.holds_places:
        draft.at_gates.settled.append((effect.id, effect.attempt))


def give_reply(
    draft: Draft,
    effect: Effect,
    reply: ModelReply,
    *,
    aside: bool = False,
    metered: Used | None = None,
) -> None:
    """Journal the reply, and fix the position of each call that it asks for."""
    message = reply.message
    if (parts := tuple(map(_storable, message.parts))) != message.parts:
        message = replace(message, parts=parts)
    draft.run.takeovers = 0
    used = {name: getattr(reply, name) for name in _USAGE}
    counts = (reply.input_tokens, reply.output_tokens, reply.cost)
    _meter(draft, metered or Used(effect.id, effect.attempt, *counts))
    if effect.is_summary:
        _give_summary(draft, effect, replace(reply, message=message), used)
        return
    said = ev.AssistantMessage(
        effect.id,
        effect.attempt,
        message,
        effect.model,
        finish_reason=reply.finish_reason,
        finish_detail=reply.finish_detail and clean_text(reply.finish_detail),
        **used,
    )
    draft.add(ev.SideReply(effect.id, said) if aside else said)
    if _is_replayed(draft):
        return
    for index, call in enumerate(message.calls):
        draft.add(ev.ToolCalled(f"{effect.id}.{index}", call.id, call.tool, call.arguments))
    if reply.cut_off:
        refuse_cut_off_calls(draft)


def _is_replayed(draft: Draft) -> bool:
    return draft.run.config is not None and needs.REPLAY in draft.run.config.needs


def refuse_cut_off_calls(draft: Draft) -> bool:
    """Answer the latest reply's incomplete calls, and say whether there were any.

    That is done in the reply's own commit, since a worker of the first release would make them.
    One that such a worker journalled and left is answered when its turn comes.
    """
    reply, effects, refused = draft.progress.reply, draft.progress.effects, False
    if reply is None:
        return False
    for effect in filter(None, map(effects.get, replies.cut_off_calls(reply))):
        if effect.phase == "ready" and not (effect.wait or effect.answered):
            give_error(draft, effect, "call_cut_off", replies.why_not_made(reply))
            refused = True
    return refused


def _give_summary(draft: Draft, effect: Effect, reply: ModelReply, used: dict[str, Any]) -> None:
    text, problem = reply.message.text.strip() or None, None
    if text is None or reply.finish_reason in ("length", "content_filter"):
        text, problem = None, f"The reply was empty or incomplete ({reply.finish_reason})."
    draft.add(
        ev.HistorySummary(
            effect.id, effect.attempt, text, effect.model, problem, **used, replied=True
        )
    )
    if text and (window := draft.progress.window):
        size = min(len(text.encode()), summary_bytes(window))
        place = SummaryPlace(position=draft.run.position, before=window.first, size=size)
        draft.add(ev.HistoryWindow("summary", replace(window, summary=place)))


def give_error(
    draft: Draft, effect: Effect, code: str, message: str, status: ev.ResultStatus = "error"
) -> None:
    """Answer a call on Onceward's own behalf."""
    give_result(draft, effect, status, encode_result(message), source="runtime", code=code)


def give_denial(draft: Draft, effect: Effect, answer: ev.WaitEnd) -> None:
    if answer.outcome == "elapsed":
        code, message = "approval_expired", "Nobody approved this call in time. It was not made."
    else:
        code, message = "approval_denied", "A person denied this call. It was not made."
    if answer.reason:
        message += f" Their reason: {answer.reason}"
    give_error(draft, effect, code, message, "denied")


def give_result(
    draft: Draft,
    effect: Effect,
    status: ev.ResultStatus,
    value: Encoded,
    *,
    source: ev.Source = "tool",
    code: str | None = None,
    ends_turn: bool = False,
    artifact_id: str | None = None,
) -> None:
    """Journal the call's one result, and spill it if it is large or not text."""
    call, run, opaque = effect.call, draft.run, value.opaque
    assert call is not None
    if value.for_model and run.config and run.config.model:
        value = value.for_model
    inline = value.is_text and len(value.data) <= INLINE_RESULT_BYTES
    size = sum(len(item.data) for item in (*value.images, *([] if inline else [value])))
    media_type, images = value.media_type, []
    if size and size > spill_room(run):
        ran = "The tool did run" if status == "ok" else "The tool failed"
        status, code, media_type = "error", "aggregate_tool_output_cap", "text/plain"
        content = (
            f"{code}: {ran}, but its output of {size} bytes is past what this run may store, "
            "and was not kept. Do not call it again to repeat the action."
        )
    else:
        images = [_spill(draft, effect, it, f":{n}") for n, it in enumerate(value.images, 1)]
        if inline:
            content = value.data.decode()
        else:
            receipt = _spill(draft, effect, value)
            artifact_id, content = receipt.id, describe_spill(receipt, value)
            if media_type.startswith("image/"):
                images, content = [receipt], f"[An image, stored as artifact {receipt.id}.]"
        for image in (it for it in images if it.size > LARGEST_IMAGE):
            content += f"\n[The image in artifact {image.id} is too large to show.]"
    if source != "runtime":
        run.takeovers = 0
    draft.add(
        ev.ToolResulted(
            effect.id,
            call.call_id,
            call.tool,
            status,
            content,
            source,
            media_type,
            code,
            artifact_id,
            ends_turn,
            tuple(
                ev.ResultImage(image.id, image.media_type, image.size)
                for image in images
                if image.size <= LARGEST_IMAGE
            ),
            edits.notice_of(effect),
            opaque,
        )
    )


def _spill(draft: Draft, effect: Effect, value: Encoded, suffix: str = "") -> artifacts.Artifact:
    assert effect.call is not None
    staged = artifacts.stage(
        value.data,
        id=derived_id(draft.run.id, f"artifact:{effect.id}{suffix}"),
        run_id=draft.run.id,
        media_type=value.media_type,
        tool=effect.call.tool,
        call_id=effect.call.call_id,
        effect=effect.id,
    )
    draft.attach(staged)
    return staged.receipt


def spill_room(run: RunRecord) -> int:
    chosen = (run.config and run.config.limits, run.spec.limits, DEFAULT_LIMITS)
    cap = next(c.spilled_bytes for c in chosen if c and c.spilled_bytes is not None)
    return cap - run.spilled_bytes


def describe_spill(receipt: artifacts.Artifact, value: Encoded) -> str:
    notice = (
        f"{SPILL_NOTICE} {receipt.id}: {receipt.size} bytes of "
        f"{receipt.media_type}, SHA-256 {receipt.sha256}. Use read_artifact to read it.]"
    )
    if not value.is_text:
        return notice
    preview = value.data[:PREVIEW_BYTES].decode(errors="ignore")
    return f"{notice}\n[Preview]\n{preview}\n[End of preview. The result goes on.]"


def _storable(part: Part) -> Part:
    """Escape lone surrogates, and keep as text any arguments that nest too deep to read back."""
    if isinstance(part, Text) and not part.text.isascii():
        return replace(part, text=clean_text(part.text))
    if isinstance(part, ToolCall):
        arguments = dumps(part.arguments) if too_deep(part.arguments) else _cleaned(part.arguments)
        return ToolCall(clean_text(part.id), clean_text(part.tool), arguments, part.opaque)
    return part


def _cleaned(value: Any) -> Any:
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, dict):
        return {_cleaned(key): _cleaned(item) for key, item in value.items()}
    return [_cleaned(item) for item in value] if isinstance(value, list) else value
