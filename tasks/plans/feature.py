"""How plans attach to the engine."""

from collections.abc import Sequence
from typing import Any

from onceward.core.definitions.agents import Agent
from onceward.core.engine.runs import RunRecord
from onceward.core.plans.views import EXECUTION_KIND
from onceward.tasks.engine.builtins import Builtin
from onceward.tasks.engine.feature import Feature
from onceward.tasks.plans.driver import PlanRun
from onceward.tasks.plans.tools import ProposePlan

_PROPOSE = ProposePlan()


def builtins(agent: Agent, run: RunRecord) -> Sequence[Builtin[Any]]:
    """Only a turn proposes: any other kind of run owes its answer to something else."""
    return [_PROPOSE] if agent.planning and run.kind == "turn" else []


PLANS = Feature(drivers={EXECUTION_KIND: PlanRun}, builtins=builtins)
