"""What the journal gains when a provider turns a request away, or asks the fleet to wait."""

from dataclasses import dataclass

from onceward.core.engine import events as ev
from onceward.core.engine.draft import Draft
from onceward.core.engine.gates import Check, Refused
from onceward.core.engine.progress import Effect
from onceward.core.engine.results import clean_text
from onceward.core.engine.waits import BackOff
from onceward.core.errors import Failure


@dataclass(frozen=True, slots=True)
class TurnedAway:
    """The provider gave no reply, and sending the request again would repeat no effect."""

    error: Failure
    busy: bool = False
    retry_after: float | None = None
    patience: float = 0.0
    """How long the step may wait in all."""
    remedy: str | None = None
    """What to change before asking again at once: see `ModelTurnedAway`."""
    context_tokens: int | None = None
    cooldown: ev.Cooldown | None = None
    pace: Check | None = None
    """Set if the provider is asked too often, so that the fleet must slow down."""


def back_off(draft: Draft, effect: Effect, seconds: float, reason: str) -> None:
    draft.wait(effect.id, BackOff(reason, expires_in=seconds))


def retry_delay(failures: int) -> float:
    return float(min(0.25 * 2 ** min(failures, 8), 30))


def turn_away(draft: Draft, effect: Effect, outcome: TurnedAway) -> None:
    """Ask again at once, after a wait, or never."""
    error = Failure(outcome.error.code, clean_text(outcome.error.message))
    delay = max(outcome.retry_after or retry_delay(effect.refusals + 1), 0.1)
    retry_in = None
    if outcome.remedy:
        retry_in = 0.0
    elif outcome.busy and effect.waited + delay <= outcome.patience and not effect.is_summary:
        retry_in = delay
    draft.add(
        ev.ModelTurnedAway(
            effect.id,
            effect.attempt,
            error.message,
            retry_in,
            error.code,
            outcome.remedy,
            outcome.context_tokens,
            outcome.cooldown,
        )
    )
    if outcome.pace:
        seconds = outcome.cooldown.seconds if outcome.cooldown else 0
        draft.at_gates.refused.append(Refused(effect.id, effect.attempt, outcome.pace, seconds))
    if retry_in:
        back_off(draft, effect, retry_in, error.message)
    elif effect.is_summary:
        draft.add(ev.HistorySummary(effect.id, effect.attempt, None, effect.model, error.message))
    elif retry_in is None:
        draft.add(
            ev.RunFailing(_gave_up(outcome.patience, error.message) if outcome.busy else error)
        )


def wait_for_cooldown(
    draft: Draft, effect: Effect, seconds: float, model: str, patience: float
) -> None:
    reason = f"{model} asked the fleet to wait."
    if effect.waited + seconds <= patience:
        back_off(draft, effect, max(seconds, 0.1), reason)
    else:
        draft.add(ev.RunFailing(_gave_up(patience, reason)))


def _gave_up(patience: float, reason: str) -> Failure:
    return Failure(
        "provider_unavailable",
        f"The provider would keep this step waiting for more than {patience:g} s "
        f"(ONCEWARD_PROVIDER_WAIT_SECONDS). Submit the turn again later. It said: {reason}",
    )
