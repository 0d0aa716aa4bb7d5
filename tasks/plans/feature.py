"""How plans attach to the engine."""

from collections.abc import Collection, Sequence
from typing import Any

from onceward.core.adopted.agents import FrameworksModel
from onceward.core.definitions.agents import Agent, Fleet
from onceward.core.engine.runs import RunRecord
from onceward.core.plans.views import EXECUTION_KIND
from onceward.models.engine.workers import Offer, Offers
from onceward.tasks.engine.builtins import Builtin
from onceward.tasks.engine.feature import Feature
from onceward.tasks.plans.driver import PlanRun
from onceward.tasks.plans.tools import ProposePlan

_PROPOSE = ProposePlan()


def builtins(agent: Agent, run: RunRecord) -> Sequence[Builtin[Any]]:
    """Only a turn proposes: any other kind of run owes its answer to something else."""
    return [_PROPOSE] if agent.planning and run.kind == "turn" else []


def offers_of(fleet: Fleet, served: Collection[str]) -> Offers:
    """Only Onceward's own agents carry out plans."""
    return {
        name: Offer(tuple(agent._tool_names), has_more=not agent._lacks([""]))
        for name, agent in fleet.agents.items()
        if name in served and not isinstance(agent.model, FrameworksModel)
    }


PLANS = Feature(drivers={EXECUTION_KIND: PlanRun}, builtins=builtins)
