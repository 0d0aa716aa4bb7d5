"""An agent that `as_tool` has made a tool of. The SDK keeps its options only in a closure."""

import copy
import inspect
from typing import Any

from onceward.adapters.frameworks import shared

_OWN_STATE = ("session", "previous_response_id", "conversation_id")


def inner_agent(tool: object) -> Any:
    """The agent that `as_tool` made this tool of, if it did."""
    return getattr(tool, "_agent_instance", None)


def check(tool: Any) -> None:
    body = inspect.unwrap(tool.on_invoke_tool._invoke_tool_impl)
    if shared.closed_over(body, "self") is not inner_agent(tool):
        raise shared.unknown_version()
    options = inspect.getclosurevars(body).nonlocals
    resolver = options.get("resolve_run_config")
    config = options.get("run_config") or (resolver and shared.closed_over(resolver, "run_config"))
    if config.get("model") if isinstance(config, dict) else getattr(config, "model", None):
        raise shared.refusal(
            f"the requests of its tool {tool.name!r} would not be admitted, since its run_config "
            "names a model. Give that model to the agent itself."
        )
    if options.get("on_stream"):
        raise shared.refusal(
            f"a replay has no stream for its tool {tool.name!r}. Remove on_stream=."
        )
    if kept := [name for name in _OWN_STATE if options.get(name) is not None]:
        raise shared.refusal(
            f"its tool {tool.name!r} keeps a conversation elsewhere, to which a replay would add "
            f"again. Remove its {kept[0]}=."
        )


def running(tool: Any, agent: Any) -> Any:
    """A copy of the tool that runs this agent instead."""
    own = copy.copy(tool)
    own._agent_instance, invoker = agent, own.on_invoke_tool
    invoker._invoke_tool_impl = _redirected(invoker._invoke_tool_impl, agent)
    return own


def _redirected(function: Any, agent: Any) -> Any:
    """Some versions decorate the function, and the decorator has a `self` of its own."""
    if (inner := getattr(function, "__wrapped__", None)) is None:
        return shared.reclosed(function, self=agent)
    names = [k for k, v in inspect.getclosurevars(function).nonlocals.items() if v is inner]
    if not names:
        raise shared.unknown_version()
    return shared.reclosed(function, **dict.fromkeys(names, _redirected(inner, agent)))
