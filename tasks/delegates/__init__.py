"""How delegates attach to the loop."""

from collections.abc import Mapping, Sequence
from typing import Any

from onceward.core.agents import Agent, DelegateSpec
from onceward.core.runs import RunRecord
from onceward.tasks.builtins import Builtin
from onceward.tasks.delegates.child import ChildTurn
from onceward.tasks.delegates.tool import DelegateTool
from onceward.tasks.driver import Driver

KINDS: Mapping[str, type[Driver]] = {"delegate": ChildTurn}


def builtins(agent: Agent, run: RunRecord) -> Sequence[Builtin[Any]]:
    specs = (item for item in agent.tools if isinstance(item, DelegateSpec))
    return [DelegateTool(spec, agent) for spec in specs]
