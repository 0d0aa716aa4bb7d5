"""An agent whose `tools` is a function. It is called at each execution, so nothing is stored."""

from onceward.core.definitions.agents import Agent, DelegateSpec
from onceward.core.definitions.tools import ToolSource
from onceward.core.engine import needs
from onceward.core.errors import ConfigurationError
from onceward.tasks.engine.driver import Lacking
from onceward.tasks.engine.execution import Execution
from onceward.tasks.engine.hooks import HandingBack, HookTimedOut, evaluate


def with_given_tools(
    execution: Execution, agent: Agent
) -> tuple[Agent, ConfigurationError | HookTimedOut | None]:
    """The agent as this run has it, and the error that must fail a run that has not begun.

    One that has begun may have a call to account for. It raises `Lacking`, and is tried again.
    """
    assert callable(agent.tools)
    fleet = execution.runtime.fleet
    try:
        own = agent._with_tools(evaluate(execution, agent, "tools", agent.tools), fleet._gates)
        for item in own._listed_tools:
            if isinstance(item, DelegateSpec) and item.agent.name not in fleet.agents:
                raise agent._invalid(f"list its delegate {item.agent.name!r} in the Fleet")
    except HandingBack:
        raise Lacking from None
    except (ConfigurationError, HookTimedOut) as error:
        if execution.draft.run.config is None:
            return agent._with_tools(()), error
        raise Lacking(needs.as_reason(error.message)) from None
    if sources := [it for it in own._listed_tools if isinstance(it, ToolSource)]:
        fixed = {id(item) for each in fleet.agents.values() for item in each._listed_tools}
        execution.borrow([it for it in sources if id(it) not in fixed])
    return own, None
