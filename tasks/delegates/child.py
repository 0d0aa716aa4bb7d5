"""The child's side: a turn that keeps to its directive, and ends by committing its package."""

from collections.abc import Mapping
from dataclasses import replace

from onceward.core.caching import cached_property
from onceward.core.conversation.history import History
from onceward.core.conversation.inference import Model
from onceward.core.delegates.launches import (
    ANSWER_BYTES,
    DELEGATE_LIMITS,
    Directive,
    Orders,
    orders_of,
)
from onceward.core.delegates.packages import DEADLINE_EXCEEDED
from onceward.core.engine import events as ev
from onceward.core.engine.progress import Effect
from onceward.core.engine.runs import RunConfig
from onceward.core.errors import Failure, OncewardError
from onceward.core.limits import DEFAULT_LIMITS, layered
from onceward.service import delegate_runs
from onceward.tasks.delegates import routes
from onceward.tasks.engine.driver import AnyTool, Lacking
from onceward.tasks.turns.artifact_reader import READER_NAME, artifact_reader
from onceward.tasks.turns.driver import Turn


class ChildTurn(Turn):
    on_end = staticmethod(delegate_runs.hand_back)

    @cached_property
    def orders(self) -> Orders:
        orders = orders_of(self.draft.run)
        assert orders is not None
        return orders

    @cached_property
    def directive(self) -> Directive:
        return self.orders.directive

    def offer_tools(self) -> Mapping[str, AnyTool]:
        offered, granted = super().offer_tools(), self.directive.tools
        source = self.directive.model_source
        if source and source.agent not in self.execution.runtime.fleet.agents:
            raise Lacking(f"the model of agent {source.agent!r}")
        if granted is None or self._tools_error:
            return offered
        if missing := [name for name in granted if name not in offered]:
            raise Lacking(*missing)
        # The agent may have a tool of the reader's name. That one needs a grant like any other.
        reader = artifact_reader(self.execution.runtime.backend)
        return {READER_NAME: reader, **{name: offered[name] for name in granted}}

    def configure(self) -> RunConfig:
        route = self.directive.route
        config = replace(
            super().configure(),
            limits=layered(
                self.directive.limits, self.agent.limits, DELEGATE_LIMITS, DEFAULT_LIMITS
            ),
            history=History(turns=0),
        )
        if route is None:
            return config
        pinned = route.thinking is not None or "thinking" in config.model_settings
        settings = config.model_settings | ({"thinking": route.thinking} if pinned else {})
        return replace(config, model=route.name, model_settings=settings)

    def start(self, effect: Effect) -> None:
        """The deadline's chore stops a child wherever it is. This covers one claimed before it."""
        deadline = self.directive.deadline
        if deadline and self.draft.run.now >= deadline and not self.draft.closing:
            self.draft.add(ev.RunFailing(DEADLINE_EXCEEDED))
        else:
            super().start(effect)

    def conclude(self, text: str) -> None:
        if (size := len(text.encode())) <= ANSWER_BYTES:
            super().conclude(text)
            return
        message = (
            f"The answer has {size} bytes, and a child may hand back {ANSWER_BYTES}. "
            "Ask it for less. Its journal has the whole reply."
        )
        self.draft.add(ev.RunFailing(Failure("answer_too_large", message)))

    @cached_property
    def model(self) -> Model:
        model = super().model
        if not self.config.model_by_name and model.name != self.config.model:
            raise OncewardError(
                f"The child is pinned to {self.config.model}, but this worker's agent has "
                f"{model.name}. Delegate the task again.",
                code="route_unavailable",
            )
        return model

    @cached_property
    def _chosen_model(self) -> object:
        route, source = self.directive.route, self.directive.model_source
        if route is None:
            return super()._chosen_model
        if source is None:
            return route.name
        agent = self.execution.runtime.fleet.agents[source.agent]
        return routes.choose_model(agent, source, self.execution)
