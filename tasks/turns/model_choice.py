"""Which of a turn's models to ask next, given who has failed the step and who must be spared."""

from collections.abc import Sequence
from time import monotonic

from onceward.core.conversation.inference import Model
from onceward.core.engine import events as ev
from onceward.core.engine.gates import Check, pace_of
from onceward.core.engine.pacing import Pace
from onceward.core.engine.progress import Effect
from onceward.core.engine.refusals import wait_for_cooldown
from onceward.models.engine.gates import sweeping
from onceward.models.turns.cooldowns import seconds_left
from onceward.tasks.engine.execution import Execution
from onceward.tasks.engine.runtime import Runtime


def choose(execution: Execution, effect: Effect, models: Sequence[Model]) -> list[Model]:
    """The model to ask, then the others that could be asked at once if it fails.

    With none, the draft has a wait or a failure. A turn stays with the model that last answered,
    whose cache and thinking it has. After a wait it starts again from the first.
    """
    draft, runtime = execution.draft, execution.runtime
    if len(models) == 1 and not (effect.attempt or effect.answer or runtime.cooldowns):
        return [*models]  # Nearly every step.
    current, count = min(draft.progress.model_index, len(models) - 1), len(models)
    if effect.answer:
        _refresh_cooldowns(runtime, models)
    order = list(dict.fromkeys([0 if effect.answer else current, *range(count)]))
    untried = [n for n in order if n not in effect.passed_over]
    rotated = [(current + n) % count for n in range(1, count + 1)]
    cooling = [seconds_cooling(runtime, model) for model in models]
    ready = [n for n in untried if cooling[n] <= 0] or [n for n in rotated if cooling[n] <= 0][:1]
    patience = runtime.settings.provider_wait_seconds
    if count == 1 and pace_for(runtime, models[0]) and effect.waited + cooling[0] <= patience:
        return [*models]  # It waits in the queue of the pace, so that not all come back at once.
    if not ready:
        soonest = min(order, key=cooling.__getitem__)
        wait_for_cooldown(draft, effect, cooling[soonest], models[soonest].name, patience)
    elif ready[0] != draft.progress.model_index:
        draft.add(ev.ModelChosen(effect.id, ready[0], models[ready[0]].name))
    return [models[n] for n in ready]


def seconds_cooling(runtime: Runtime, model: Model) -> float:
    cooldowns = runtime.cooldowns
    return cooldowns.get(model.cooldown_key, 0) - monotonic() if cooldowns else 0


def pace_for(runtime: Runtime, model: Model) -> Check | None:
    """The gate of a model that has lately refused the fleet."""
    if not runtime.paced:
        return None
    pace = pace_of(model.name, model.cooldown_key)
    return pace if runtime.paced.get(pace.id, 0) > monotonic() else None


def start_pacing(runtime: Runtime, model: Model) -> Check:
    """This worker does so at once. The others hear of it from their sweepers."""
    pace = pace_of(model.name, model.cooldown_key)
    runtime.learn_paced({pace.id: Pace().lasts})
    return pace


def _refresh_cooldowns(runtime: Runtime, models: Sequence[Model]) -> None:
    """Another run may have been told to wait longer, since the sweeper last looked."""
    left, outlook = runtime.backend.read(lambda tx: (seconds_left(tx), sweeping.survey(tx)))
    runtime.learn_paced(outlook.paced)
    for key in (model.cooldown_key for model in models):
        if key in left:
            runtime.cooldowns[key] = monotonic() + left[key]
        else:
            runtime.cooldowns.pop(key, None)
