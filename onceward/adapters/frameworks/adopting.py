"""`adopt`."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from importlib import import_module
from typing import Any, Literal

from onceward.core.adopted.agents import AdoptedAgent, FrameworksModel
from onceward.core.adopted.hosts import Framework
from onceward.core.adopted.policies import Policy
from onceward.core.conversation.history import History
from onceward.core.definitions.agents import Agent, Tools
from onceward.core.definitions.gates import Gate
from onceward.core.errors import ConfigurationError
from onceward.core.limits import Limits

_ADAPTERS = {
    "pydantic_ai": "pydantic_agents",
    "agents": "openai_agents",
    "langgraph": "langchain_agents",
}


def adopt(
    agent: object,
    *,
    name: str | None = None,
    deps: Any = None,
    tools: Mapping[str, Policy] | None = None,
    extra_tools: Tools = (),
    gates: Sequence[Gate] = (),
    limits: Limits | None = None,
    history: History | None = None,
    hold_for: float | timedelta | None = None,
    model_recovery: Literal["retry", "hold"] = "retry",
) -> Agent:
    """Serve an agent of Pydantic AI, the OpenAI Agents SDK or LangChain. It is not changed.

    Args:
        name: What clients call it, if not its own name.
        deps: A function of `Context`, sync or async, that gives its dependencies or context.
        tools: By a tool's name, its policy. One with none is held if its outcome is unknown.
        extra_tools: Tools and delegates of Onceward's, to offer beside its own.
        gates, limits, history, hold_for, model_recovery: As for `Agent`.
    """
    framework = _framework_of(agent)
    if (name := framework.name if name is None else name) is None:
        raise ConfigurationError("The agent has no name. Give adopt a name=.")
    if not isinstance(tools, Mapping | None):
        raise ConfigurationError("adopt takes policies by name: tools={'refund': Policy(...)}.")
    return AdoptedAgent(
        name,
        model=FrameworksModel(framework),
        tools=extra_tools,
        gates=gates,
        output_type=framework.output_type,
        limits=limits,
        history=History() if history is None else history,
        hold_for=hold_for,
        model_recovery=model_recovery,
        _framework=framework,
        _policies=dict(tools or {}),
        _deps=deps,
    )


def _framework_of(agent: object) -> Framework:
    for kind in type(agent).__mro__:
        if adapter := _ADAPTERS.get(kind.__module__.partition(".")[0]):
            made: Framework = import_module(f"{__package__}.{adapter}.agent").Adopted(agent)
            return made
    raise ConfigurationError(
        "adopt takes an agent of Pydantic AI or the OpenAI Agents SDK, or what LangChain's "
        f"create_agent gives, not an object of type {type(agent).__name__}."
    )
