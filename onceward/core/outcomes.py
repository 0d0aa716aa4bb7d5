"""What an attempt can come to, and what each outcome adds to the journal."""

from dataclasses import dataclass, replace
from json import dumps
from typing import Any, Literal

from onceward.core import artifacts
from onceward.core import events as ev
from onceward.core.codec import too_deep
from onceward.core.draft import Draft
from onceward.core.errors import Failure
from onceward.core.inference import ModelReply
from onceward.core.limits import DEFAULT_LIMITS, INLINE_RESULT_BYTES, KIB, PROVIDER_WAIT_SECONDS
from onceward.core.messages import Message, Part, Text, ToolCall
from onceward.core.progress import Effect
from onceward.core.results import Encoded, clean_text, encode_result
from onceward.core.runs import RunRecord, derived_id

PREVIEW_BYTES = 2 * KIB
SPILL_NOTICE = "[This result is stored as artifact"


@dataclass(frozen=True, slots=True)
class Returned:
    value: Encoded


@dataclass(frozen=True, slots=True)
class Declined:
    """The tool failed, and is known to have done nothing."""

    message: str
    code: str = "tool_error"


@dataclass(frozen=True, slots=True)
class Replied:
    reply: ModelReply


@dataclass(frozen=True, slots=True)
class TurnedAway:
    """The provider did nothing. It may be asked again only if it is `busy`."""

    error: Failure
    busy: bool = False
    retry_after: float | None = None


@dataclass(frozen=True, slots=True)
class Aborted:
    """A Stop cut the model's stream after this much text."""

    text: str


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
    match outcome:
        case Returned():
            give_result(draft, effect, "ok", outcome.value)
        case Replied():
            give_reply(draft, effect, outcome.reply)
        case Declined() if effect.earlier_doubt and effect.recovery != "read_only":
            # This attempt did nothing, but the refusal may be because an earlier one succeeded.
            draft.add(ev.EffectUnknown(effect.id, effect.attempt, "exception", outcome.message))
        case Declined():
            give_result(draft, effect, "error", encode_result(outcome.message), code=outcome.code)
        case Unknown():
            draft.add(ev.EffectUnknown(effect.id, effect.attempt, outcome.cause, outcome.detail))
        case NotStarted():
            not_started = ev.ToolNotStarted if effect.call else ev.ModelNotStarted
            draft.add(not_started(effect.id, "expired"))
        case Aborted(text=""):
            draft.add(ev.ModelLost(effect.id, effect.attempt, "The run was stopped."))
        case Aborted():
            partial = Message("assistant", (Text(outcome.text),), partial=True)
            give_reply(draft, effect, ModelReply(message=partial))
        case TurnedAway():
            _turn_away(draft, effect, outcome)


def give_reply(draft: Draft, effect: Effect, reply: ModelReply) -> None:
    """Journal the reply, and fix the position of each call that it asks for."""
    message = replace(reply.message, parts=tuple(map(_storable, reply.message.parts)))
    draft.run.takeovers = 0
    draft.add(
        ev.AssistantMessage(
            effect.id,
            effect.attempt,
            message,
            effect.model,
            reply.input_tokens,
            reply.output_tokens,
            reply.finish_reason,
        )
    )
    for index, call in enumerate(message.calls):
        draft.add(ev.ToolCalled(f"{effect.id}.{index}", call.id, call.tool, call.arguments))


def give_error(
    draft: Draft, effect: Effect, code: str, message: str, status: ev.ResultStatus = "error"
) -> None:
    """Answer a call on Onceward's own behalf."""
    give_result(draft, effect, status, encode_result(message), source="runtime", code=code)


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
    call, run = effect.call, draft.run
    assert call is not None
    size, media_type = len(value.data), value.media_type
    if value.is_text and size <= INLINE_RESULT_BYTES:
        content = value.data.decode()
    elif size > spill_room(run):
        ran = "The tool did run" if status == "ok" else "The tool failed"
        status, code, media_type = "error", "aggregate_tool_output_cap", "text/plain"
        content = (
            f"{code}: {ran}, but its output of {size} bytes is past what this run may store, "
            "and was not kept. Do not call it again to repeat the action."
        )
    else:
        artifact_id = derived_id(run.id, f"artifact:{effect.id}")
        staged = artifacts.stage(
            value.data,
            id=artifact_id,
            run_id=run.id,
            media_type=media_type,
            tool=call.tool,
            call_id=call.call_id,
            effect=effect.id,
        )
        draft.attach(staged)
        content = describe_spill(staged.receipt, value)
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
        )
    )


def spill_room(run: RunRecord) -> int:
    chosen = (run.config and run.config.limits, run.spec.limits, DEFAULT_LIMITS)
    cap = next(c.spilled_bytes for c in chosen if c and c.spilled_bytes is not None)
    return cap - run.spilled_bytes


def back_off(draft: Draft, effect: Effect, seconds: float, reason: str) -> None:
    wait_id = next_wait_id(draft)
    draft.add(ev.WaitStart(wait_id, "backoff", effect.id, {"reason": reason}, seconds))


def next_wait_id(draft: Draft) -> str:
    """Named after the event that starts the wait, so no two waits of a run share an id."""
    return f"w{draft.run.seq + len(draft.changes.events) + 1}"


def retry_delay(failures: int) -> float:
    return float(min(0.25 * 2 ** min(failures, 8), 30))


def _turn_away(draft: Draft, effect: Effect, outcome: TurnedAway) -> None:
    error = Failure(outcome.error.code, clean_text(outcome.error.message))
    delay = max(outcome.retry_after or retry_delay(effect.refusals + 1), 0.1)
    if outcome.busy and effect.waited + delay <= PROVIDER_WAIT_SECONDS:
        draft.add(ev.ModelTurnedAway(effect.id, effect.attempt, error.message, delay))
        back_off(draft, effect, delay, error.message)
        return
    if outcome.busy:
        error = Failure(
            "provider_unavailable",
            f"The provider would keep this step waiting for more than {PROVIDER_WAIT_SECONDS:.0f}"
            f" s. Submit the turn again later. It said: {error.message}",
        )
    draft.add(ev.ModelTurnedAway(effect.id, effect.attempt, error.message, None))
    draft.add(ev.RunFailing(error))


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
