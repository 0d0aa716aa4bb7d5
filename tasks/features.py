"""Where features attach. Nothing else in the loop's reach names any of them."""

from collections.abc import Mapping, Sequence
from typing import Any

from onceward.core.agents import Agent, Fleet
from onceward.core.runs import RunRecord
from onceward.tasks import delegates, plans, scripts, tickets
from onceward.tasks.builtins import Builtin
from onceward.tasks.driver import Driver
from onceward.tasks.turns import Turn

KINDS: Mapping[str, type[Driver]] = {
    "turn": Turn,
    **delegates.KINDS,
    **plans.KINDS,
    **scripts.KINDS,
    **tickets.KINDS,
}


def builtins(agent: Agent, run: RunRecord) -> Sequence[Builtin[Any]]:
    """The built-in tools that the agent's definition asks for."""
    return [
        *delegates.builtins(agent, run),
        *plans.builtins(agent, run),
        *tickets.builtins(agent, run),
    ]


def served(fleet: Fleet) -> list[str]:
    """The names of the turn queues that a worker with this fleet can serve."""
    return [*fleet.agents, *scripts.queues(fleet)]
