"""How tickets attach to the loop."""

from collections.abc import Mapping, Sequence
from typing import Any

from onceward.core.agents import Agent
from onceward.core.runs import RunRecord
from onceward.tasks.builtins import Builtin
from onceward.tasks.driver import Driver
from onceward.tasks.tickets.assignment import AssignmentTurn
from onceward.tasks.tickets.supervisor_tools import ReadTickets, UpdateTickets, WaitForTickets

KINDS: Mapping[str, type[Driver]] = {"assignment": AssignmentTurn}


def builtins(agent: Agent, run: RunRecord) -> Sequence[Builtin[Any]]:
    if not agent.supervises:
        return []
    return [UpdateTickets(agent.supervises), ReadTickets(), WaitForTickets()]
