"""How scripts attach to the engine."""

from onceward.core.definitions.agents import Fleet
from onceward.core.scripts.programs import KIND, QUEUE
from onceward.tasks.engine.feature import Feature
from onceward.tasks.scripts.driver import ScriptRun


def queues(fleet: Fleet) -> list[str]:
    return [QUEUE] if fleet.script_tools else []


SCRIPTS = Feature(drivers={KIND: ScriptRun}, queues=queues)
