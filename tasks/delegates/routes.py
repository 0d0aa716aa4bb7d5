"""Pinning the model that a child will use."""

from dataclasses import dataclass, replace

from onceward.adapters.providers.fallbacks import alternatives
from onceward.adapters.providers.resolving import resolve_model
from onceward.core.conversation.inference import Model
from onceward.core.definitions.agents import Agent
from onceward.core.definitions.context import Context
from onceward.core.delegates.launches import ModelSource, Route, orders_of
from onceward.core.engine.runs import RunRecord, derived_id
from onceward.tasks.engine.execution import Execution
from onceward.tasks.engine.hooks import evaluate


@dataclass(frozen=True, slots=True)
class Pinned:
    route: Route
    source: ModelSource | None
    """None where the route's name alone gives the model."""
    has_fallbacks: bool = False


def choose_model(agent: Agent, source: ModelSource, execution: Execution) -> object:
    """A function is shown the run that pinned the route, so that it chooses alike for the child."""
    choose = agent.model
    if not callable(choose) or isinstance(choose, Model):
        return choose
    key = derived_id(source.run_id, "model")

    def as_source(context: Context) -> object:
        return choose(
            replace(context, run_id=source.run_id, session=source.session, effect_key=key)
        )

    return evaluate(execution, agent, "model", as_source)


def pin(agent: Agent, execution: Execution) -> Pinned:
    """The agent's own route. It may run the application's code, and import an SDK."""
    parent = execution.draft.run
    source = ModelSource(agent.name, parent.id, parent.session)
    chosen = choose_model(agent, source, execution)
    model, by_name = resolve_model(chosen), isinstance(chosen, str)
    name = chosen if isinstance(chosen, str) else model.name
    route = _route(name, model.context_window, agent.model_settings.get("thinking"))
    return Pinned(route, None if by_name else source, len(alternatives(chosen)) > 1)


def pin_of_parent(agent: Agent, execution: Execution) -> Pinned:
    """The route that the parent's launch gave it, or else its agent's."""
    orders = orders_of(execution.draft.run)
    if orders and (directive := orders.directive).route:
        return Pinned(directive.route, directive.model_source)
    return pin(agent, execution)


def inherit(likely: Pinned, parent: RunRecord) -> Pinned:
    """The parent's frozen configuration decides, where its agent has since changed."""
    assert parent.config is not None
    config, window = parent.config, likely.route.context_window
    if config.model_by_name and config.model != likely.route.name:
        window = resolve_model(config.model).context_window
    route = _route(config.model, window, config.model_settings.get("thinking"))
    source = None if config.model_by_name else likely.source
    return Pinned(replace(route, inherited=True), source, bool(config.fallbacks))


def _route(name: str, context_window: int | None, thinking: object) -> Route:
    provider, model = name.split(":", 1) if ":" in name else ("", name)
    return Route(
        provider=provider,
        model=model,
        context_window=context_window,
        thinking=thinking if isinstance(thinking, str | bool) else None,
        inherited=False,
    )
