"""How turns attach to the engine."""

from functools import partial

from onceward.core.engine import events as ev
from onceward.core.engine.draft import Draft
from onceward.models.engine.commits import Write
from onceward.models.turns import cooldowns
from onceward.tasks.engine.feature import Feature
from onceward.tasks.turns.driver import Turn


def _share_cooldowns(draft: Draft) -> Write | None:
    """What a provider asked of one run, it asks of the fleet. A commit settles one request."""
    for data in draft.changes.events:
        if isinstance(data, ev.ModelTurnedAway) and data.cooldown:
            return partial(cooldowns.extend, model=data.cooldown.key, seconds=data.cooldown.seconds)
    return None


TURNS = Feature(
    drivers={"turn": Turn}, queues=lambda fleet: list(fleet.agents), commit_hooks=[_share_cooldowns]
)
