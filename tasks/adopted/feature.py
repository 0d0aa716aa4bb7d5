"""How adopted agents attach to the engine."""

from functools import cache

from onceward.core.adopted.agents import AdoptedAgent
from onceward.core.definitions.agents import Fleet
from onceward.core.engine.runs import RunRecord
from onceward.tasks.adopted.driver import AdoptedTurn
from onceward.tasks.engine.driver import Driver
from onceward.tasks.engine.feature import Feature
from onceward.tasks.turns.driver import Turn


def _adopted(kind: type[Driver], fleet: Fleet, run: RunRecord) -> type[Driver]:
    is_adopted = isinstance(fleet.agents.get(run.agent), AdoptedAgent)
    return _mixed_into(kind) if is_adopted and issubclass(kind, Turn) else kind


@cache
def _mixed_into(kind: type) -> type[Driver]:
    return AdoptedTurn if kind is Turn else type(f"Adopted{kind.__name__}", (AdoptedTurn, kind), {})


ADOPTED = Feature(variants=[_adopted])
