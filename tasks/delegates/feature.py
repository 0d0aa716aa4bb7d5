"""How delegates attach to the engine."""

from collections.abc import Sequence
from typing import Any

from onceward.core.definitions.agents import Agent, DelegateSpec
from onceward.core.engine.draft import Draft
from onceward.core.engine.events import StopRequested
from onceward.core.engine.runs import RunRecord
from onceward.models.db.tx import Tx
from onceward.models.engine import runs
from onceward.models.engine.commits import Write
from onceward.tasks.delegates.child import ChildTurn
from onceward.tasks.delegates.tool import DelegateTool
from onceward.tasks.engine.builtins import Builtin
from onceward.tasks.engine.feature import Feature


def builtins(agent: Agent, run: RunRecord) -> Sequence[Builtin[Any]]:
    specs = (item for item in agent._listed_tools if isinstance(item, DelegateSpec))
    return [DelegateTool(spec, agent) for spec in specs]


def _stop_orphans(draft: Draft) -> Write | None:
    """A run that ends while it waits leaves nobody to hear its children."""

    def write(tx: Tx) -> None:
        for child in runs.children(tx, draft.run.id):
            runs.request_stop(tx, child, StopRequested(reason="Its parent ended."))

    return write if draft.progress.end and draft.progress.open_waits else None


DELEGATES = Feature(
    drivers={"delegate": ChildTurn}, builtins=builtins, commit_hooks=[_stop_orphans]
)
