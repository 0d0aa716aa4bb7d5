"""How tickets attach to the engine."""

from collections.abc import Sequence
from typing import Any

from onceward.core.definitions.agents import Agent
from onceward.core.engine.runs import RunRecord
from onceward.tasks.engine.builtins import Builtin
from onceward.tasks.engine.feature import Feature
from onceward.tasks.tickets.assignment import AssignmentTurn
from onceward.tasks.tickets.supervisor_tools import ReadTickets, UpdateTickets, WaitForTickets


def builtins(agent: Agent, run: RunRecord) -> Sequence[Builtin[Any]]:
    if not agent.supervises:
        return []
    return [UpdateTickets(agent.supervises), ReadTickets(), WaitForTickets()]


TICKETS = Feature(drivers={"assignment": AssignmentTurn}, builtins=builtins)
