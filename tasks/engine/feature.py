"""What a feature adds to the engine. `tasks.kinds` lists the features."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from onceward.core.definitions.agents import Agent, Fleet
from onceward.core.engine.draft import Draft
from onceward.core.engine.needs import as_tool
from onceward.core.engine.runs import RunRecord
from onceward.models.engine.commits import CommitHook
from onceward.tasks.engine.builtins import Builtin
from onceward.tasks.engine.driver import BuiltinsOf, Driver, EndHook
from onceward.tasks.engine.notifications import owe_notifications


@dataclass(frozen=True, kw_only=True)
class Feature:
    drivers: Mapping[str, type[Driver]] = field(default_factory=dict)
    """By the kind of run that each executes."""
    builtins: BuiltinsOf = lambda agent, run: ()
    """The built-in tools that it gives an agent's run."""
    queues: Callable[[Fleet], Sequence[str]] = lambda fleet: ()
    """The turn queues that a worker with this fleet serves for it."""
    commit_hooks: Sequence[CommitHook] = ()
    """Asked as a worker executes or cancels any run. Not for a resolution or a late result."""
    variants: Sequence[Callable[[type[Driver], Fleet, RunRecord], type[Driver]]] = ()
    """Each may put a subclass in place of the driver of another feature's run."""

    def driver_for(self, fleet: Fleet, run: RunRecord) -> type[Driver]:
        kind = self.drivers[run.kind]
        for variant in self.variants:
            kind = variant(kind, fleet, run)
        return kind

    def lacking(self, draft: Draft) -> list[str]:
        """What the run needs that this version does not have."""
        kind = draft.run.kind
        return [*([] if kind in self.drivers else [as_tool(f"kind {kind}")]), *draft.unmet_needs]

    def hooks_for(self, fleet: Fleet, on_end: EndHook | None) -> list[CommitHook]:
        """All that a commit of one run must ask. `on_end` is its driver's."""
        hooks = [*self.commit_hooks, *([owe_notifications] if fleet.on_event else [])]
        if on_end:
            hooks.append(
                lambda draft: (lambda tx: on_end(tx, draft)) if draft.progress.end else None
            )
        return hooks


def combined(*features: Feature) -> Feature:
    def builtins(agent: Agent, run: RunRecord) -> list[Builtin[Any]]:
        return [tool for feature in features for tool in feature.builtins(agent, run)]

    drivers: dict[str, type[Driver]] = {}
    for feature in features:
        if taken := drivers.keys() & feature.drivers.keys():
            raise TypeError(f"Two features drive the kind of run {min(taken)!r}.")
        drivers.update(feature.drivers)
    return Feature(
        drivers=drivers,
        builtins=builtins,
        queues=lambda fleet: [queue for feature in features for queue in feature.queues(fleet)],
        commit_hooks=[hook for feature in features for hook in feature.commit_hooks],
        variants=[variant for feature in features for variant in feature.variants],
    )
