"""How plans attach to the loop."""

from collections.abc import Mapping, Sequence
from typing import Any

from onceward.core.agents import Agent, Fleet
from onceward.core.runs import RunRecord
from onceward.tasks.builtins import Builtin
from onceward.tasks.driver import Driver

KINDS: Mapping[str, type[Driver]] = {}


def builtins(agent: Agent, run: RunRecord) -> Sequence[Builtin[Any]]:
    return []
