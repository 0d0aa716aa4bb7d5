"""How scripts attach to the loop."""

from collections.abc import Mapping

from onceward.core.agents import Fleet
from onceward.core.scripts.programs import KIND, QUEUE
from onceward.tasks.driver import Driver
from onceward.tasks.scripts.driver import ScriptRun

KINDS: Mapping[str, type[Driver]] = {KIND: ScriptRun}


def queues(fleet: Fleet) -> list[str]:
    return [QUEUE] if fleet.script_tools else []
