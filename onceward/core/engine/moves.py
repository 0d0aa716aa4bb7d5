"""What a run does next. Every function here is pure."""

from collections.abc import Collection
from dataclasses import dataclass

from onceward.core.engine import events as ev
from onceward.core.engine.draft import Draft
from onceward.core.engine.edits import edit_of
from onceward.core.engine.outcomes import give_denial, give_error
from onceward.core.engine.progress import Effect
from onceward.core.engine.waits import Approval
from onceward.core.errors import Failure
from onceward.core.limits import ATTEMPTS, PARALLEL_CALLS


@dataclass(frozen=True, slots=True)
class Start:
    """Admit the effect, or answer it without an admission."""

    effect: Effect


@dataclass(frozen=True, slots=True)
class Reconcile:
    effect: Effect


@dataclass(frozen=True, slots=True)
class Await:
    """Commit, dispatch what was admitted, and wait for an outcome."""


@dataclass(frozen=True, slots=True)
class Pause:
    """Give the thread up until a wait or a hold ends."""


@dataclass(frozen=True, slots=True)
class HandBack:
    """The worker is draining: leave the rest to another."""


@dataclass(frozen=True, slots=True)
class Close:
    """Nothing more may be admitted, and every admitted effect is accounted for."""


@dataclass(frozen=True, slots=True)
class Proceed:
    """Every effect has its result. What follows depends on the kind of run."""


Move = Start | Reconcile | Await | Pause | HandBack | Close | Proceed


def next_move(
    draft: Draft, *, in_flight: Collection[str], looked_up: Collection[str], draining: bool
) -> Move:
    """`in_flight` names the effects that this worker awaits, `looked_up` its spent look-ups."""
    effects, closing = draft.progress.effects.values(), draft.closing
    if draining and effects:
        return Await() if in_flight else HandBack()

    for effect in effects:
        unaccounted = effect.phase != "ready" and effect.id not in in_flight
        waiting = effect.wait is not None and (not closing or effect.wait.outlasts_stop)
        if unaccounted and not waiting and effect.attempt_id not in looked_up:
            return Reconcile(effect)

    held = any(effect.hold for effect in effects)
    if not held and len(in_flight) < PARALLEL_CALLS:
        parallel = draft.run.config is not None and draft.run.config.parallel_tools
        for effect in effects:
            # A closing run admits nothing, but a built-in tool still hears its answer.
            if effect.phase == "ready" and not effect.wait and (effect.answered or not closing):
                return Start(effect)
            if not (parallel or closing):
                break

    if in_flight:
        return Await()
    if not closing:
        return Pause() if effects else Proceed()
    awaited = any(effect.wait and effect.wait.outlasts_stop for effect in effects)
    return Pause() if held or awaited else Close()


def limit_reached(draft: Draft, effect: Effect) -> Failure | None:
    """The limit that admitting this effect would break."""
    run, progress = draft.run, draft.progress
    assert run.config is not None
    limits = run.config.limits
    if effect.tries >= ATTEMPTS:
        return attempts_exhausted(effect)
    if limits.seconds is not None and run.active_seconds >= limits.seconds:
        return past_limit("time_limit", limits.seconds, "seconds")
    tokens = (progress.input_tokens or 0) + (progress.output_tokens or 0)
    if limits.tokens is not None and tokens >= limits.tokens:
        return past_limit("token_limit", limits.tokens, "tokens")
    if effect.call is None:
        if limits.steps is not None and progress.step - progress.copied_steps > limits.steps:
            return past_limit("step_limit", limits.steps, "steps")
    elif limits.tool_calls is not None and progress.tool_calls >= limits.tool_calls:
        is_free = effect.attempt or effect.is_step
        return None if is_free else past_limit("tool_call_limit", limits.tool_calls, "tool_calls")
    return None


def attempts_exhausted(effect: Effect) -> Failure:
    what = f"Tool {effect.call.tool!r}" if effect.call else f"The request to {effect.model}"
    return Failure(
        "attempts_exhausted",
        f"{what} gave no result in {ATTEMPTS} attempts. The run's events give each cause.",
    )


def past_limit(code: str, limit: float, field: str) -> Failure:
    return Failure(
        code,
        f"The run reached its limit of {limit:.10g} {field.replace('_', ' ')}. "
        f"Raise Limits({field}=...) if it needs more.",
    )


def open_approvals(draft: Draft) -> list[str]:
    """Their answers must be taken before the end, or a retry would not know of them."""
    waiting = (effect.wait for effect in draft.progress.effects.values())
    return [wait.id for wait in waiting if wait and wait.kind == Approval.kind]


def end(draft: Draft, output: object = None, *, text: str | None = None) -> None:
    """Give every call its result and end the journal. A recorded Stop wins over any other end."""
    progress, stopped = draft.progress, draft.run.stopped
    why = "was stopped" if stopped else "failed" if progress.failure else "ended"
    for effect in list(progress.effects.values()):
        assert effect.phase == "ready", "an effect of unknown outcome may not be closed"
        if (decided := effect.approval) and effect.call:
            if decided.outcome == "denied":
                give_denial(draft, effect, decided)
                continue
            if decided.value:
                draft.add(edit_of(effect.call, decided))
        if stopped and effect.wait is None:
            not_started = ev.ToolNotStarted if effect.call else ev.ModelNotStarted
            draft.add(not_started(effect.id, "fenced"))
        if effect.call:
            message = f"The run {why} before this call was carried out."
            give_error(draft, effect, "interrupted", message, "interrupted")
    last = progress.last_reply
    how = (last.finish_reason, last.model) if last else (None, None)
    if stopped:
        draft.add(ev.TurnEnd("interrupted", progress.last_text, None, None, *how))
    elif progress.failure:
        draft.add(ev.TurnEnd("failed", progress.last_text, None, progress.failure, *how))
    else:
        if text is None and progress.reply:
            text = progress.reply.message.text
        draft.add(ev.TurnEnd("completed", text, output, None, *how))
    draft.changes.release = True
