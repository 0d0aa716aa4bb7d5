"""What to do about an effect whose outcome is unknown. Every function here is pure."""

from dataclasses import dataclass
from typing import Literal

from onceward.core.conversation.inference import ModelReply
from onceward.core.conversation.messages import Message, Text
from onceward.core.engine import events as ev
from onceward.core.engine.draft import Draft
from onceward.core.engine.outcomes import await_job, give_error, give_reply, give_result
from onceward.core.engine.progress import Effect
from onceward.core.engine.results import Encoded
from onceward.core.errors import Conflict, Failure
from onceward.core.limits import ATTEMPTS

LONGEST_LOOK_UP_GAP = 300.0
NOT_REACHED = "The code no longer makes this call, so there is no tool to ask."
_POLICIES = ("", "read_only", "idempotent", "reconcile")


@dataclass(frozen=True, slots=True)
class Finding:
    """What a reconciler said. `quiet_in` was read before it was asked."""

    verdict: Literal["done", "pending", "not_done", "cannot_tell", "no_reconciler"]
    result: Encoded | None = None
    detail: str = ""
    quiet_in: float = 0.0
    job: tuple[float, str] | None = None
    """With `pending`: how long the job may yet take, and its effect key."""


def plan_recovery(
    effect: Effect, policy: str, *, closing: bool
) -> Literal["resend", "drop", "look_up"]:
    """The first move for an unknown tool call, whose tool now has this policy."""
    policy = strictest(effect.recovery, policy)
    may_resend = not closing and effect.tries < ATTEMPTS and effect.hold is None
    if policy == "read_only":
        return "resend" if may_resend else "drop"
    if policy == "idempotent" and may_resend:
        return "resend"
    return "look_up"


def strictest(admitted_under: str, now: str) -> str:
    """A deploy may make an effect's policy stricter than at its last admission, never laxer."""
    return max(admitted_under, now, key=_POLICIES.index)


def plan_stop(draft: Draft) -> Literal["cancel", "reconcile"]:
    """Whether a stopped run can be cancelled as it stands."""
    if not draft.run.stopped:
        raise Conflict(f"Run {draft.run.id} has no recorded Stop.", code="stop_not_requested")
    unaccounted = any(
        effect.phase != "ready" or effect.answered or (effect.wait and effect.wait.outlasts_stop)
        for effect in draft.progress.effects.values()
    )
    return "reconcile" if unaccounted else "cancel"


def apply_finding(draft: Draft, effect: Effect, finding: Finding) -> None:
    match finding.verdict:
        case "done":
            assert finding.result is not None
            give_result(draft, effect, "ok", finding.result, source="reconciler")
        case "pending":
            assert finding.job is not None
            await_job(draft, effect, *finding.job)
        case "not_done" if finding.quiet_in <= 0:
            draft.add(ev.EffectNotDone(effect.id, effect.attempt, "reconciler"))
        case "not_done":
            hold(draft, effect, "too_early")
        case reason:
            hold(draft, effect, reason, finding.detail)


def hold(draft: Draft, effect: Effect, reason: ev.HoldReason, detail: str = "") -> None:
    """A look-up that finds nothing new leaves the journal as it is."""
    if effect.hold is None or effect.hold.reason != reason:
        draft.add(ev.RunHeld(effect.id, effect.attempt, reason, detail))


def held_seconds(draft: Draft, effect: Effect) -> float:
    return (draft.run.now - (effect.held_since or draft.run.now)).total_seconds()


def next_look_up(draft: Draft, effect: Effect, quiet_in: float) -> float:
    """Seconds until a held effect is worth another look: the older the hold, the rarer."""
    age, config = held_seconds(draft, effect), draft.run.config
    moments = [min(max(age / 2, 1.0), LONGEST_LOOK_UP_GAP)]
    if quiet_in > 0:
        moments.append(quiet_in)
    if config and config.hold_for is not None:
        moments.append(config.hold_for - age)
    return max(min(moments), 0.05)


def resolve(
    draft: Draft,
    effect: Effect,
    decision: ev.Decision,
    result: Encoded,
    *,
    by: str | None,
    reason: str | None,
) -> None:
    """End a hold by decision."""
    draft.add(ev.RunResolved(effect.id, effect.attempt, decision, by, reason))
    draft.run.takeovers = 0
    if decision == "not_done":
        draft.add(ev.EffectNotDone(effect.id, effect.attempt, "operator"))
    elif effect.call and decision == "done":
        give_result(draft, effect, "ok", result, source="operator")
    elif effect.call:
        message = (
            "It is unknown whether this call took effect. Do not repeat it. "
            "Tell the user that it could not be confirmed."
        )
        give_error(draft, effect, "outcome_unknown", message, "abandoned")
    elif decision == "done":
        text = Text(result.data.decode(errors="replace"))
        give_reply(draft, effect, ModelReply(message=Message("assistant", (text,))))
    else:
        error = Failure("model_request_abandoned", "A lost model request was abandoned.")
        draft.add(ev.ModelLost(effect.id, effect.attempt, error.message), ev.RunFailing(error))
