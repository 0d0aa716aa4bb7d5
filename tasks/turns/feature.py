"""How turns attach to the engine."""

from onceward.core.engine import events as ev
from onceward.core.engine.draft import Draft
from onceward.models.db.tx import Tx
from onceward.models.engine.commits import Write
from onceward.models.turns import cooldowns
from onceward.tasks.engine.feature import Feature
from onceward.tasks.turns.driver import Turn


def _share_cooldowns(draft: Draft) -> Write | None:
    """What a provider asked of one run, it asks of the fleet."""
    refusals = (data for data in draft.changes.events if isinstance(data, ev.ModelTurnedAway))
    asked = [refusal.cooldown for refusal in refusals if refusal.cooldown]

    def write(tx: Tx) -> None:
        for cooldown in asked:
            cooldowns.extend(tx, cooldown.key, cooldown.seconds)

    return write if asked else None


TURNS = Feature(
    drivers={"turn": Turn}, queues=lambda fleet: list(fleet.agents), commit_hooks=[_share_cooldowns]
)
