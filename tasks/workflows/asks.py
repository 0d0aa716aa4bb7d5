"""Turning each of a flow's calls into an ask. One that cannot be made is refused here, by name."""

import json
from collections.abc import Callable, Mapping
from copy import deepcopy
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial
from hashlib import sha256
from math import isfinite
from types import FunctionType
from typing import Any

from onceward.core.api.commands import check_name
from onceward.core.definitions.agents import Agent
from onceward.core.definitions.bindings import Style, style_of
from onceward.core.definitions.names import AGENT_NAME
from onceward.core.definitions.tools import LONGEST_SECONDS, Tool, inside_workflow, name_of
from onceward.core.definitions.workflows import Workflow
from onceward.core.definitions.wrappers import layers
from onceward.core.errors import ConfigurationError, InputTooLarge
from onceward.core.limits import INPUT_BYTES, KIB
from onceward.core.workflows.plain import Unstorable, as_plain
from onceward.core.workflows.values import returned_by
from onceward.tasks.engine.replay.asks import Ask
from onceward.tasks.engine.replay.steps import Step
from onceward.tasks.workflows.children import ChildCall
from onceward.tasks.workflows.waiting import EventCall, SleepCall

_LONGEST_STEP_ARGUMENTS = 2 * KIB
"""A step is given its own arguments, so past this the journal has only their hash."""

# An ask's payload is the type of its result.


def step(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Ask:
    lasts = isinstance(function, FunctionType) and "<" not in function.__qualname__
    name, style, returns = (_examined if lasts else _examine)(function)
    given = {**({"args": args} if args else {}), **kwargs}
    if isinstance(function, partial):
        given["partial"] = _bound_by(function)
    if given:
        given = plain(f"step {name}", given, hash_bytes=True)
        if len(text := json.dumps(given, sort_keys=True)) > _LONGEST_STEP_ARGUMENTS:
            given = {"sha256": sha256(text.encode()).hexdigest(), "bytes": len(text)}
        # A step is not run at a replay, so it may change nothing that the workflow holds.
        args, kwargs = deepcopy((args, kwargs))

    def work() -> Any:
        inside_workflow.set(f"step {name}")
        own_args, own_kwargs = deepcopy((args, kwargs)) if given else (args, kwargs)
        return function(*own_args, **own_kwargs)

    tool = Step(name, work, style=style, returns=returns)
    return Ask(tool.name, given, tool, payload=returns)


def _bound_by(function: "partial[Any]") -> str:
    """A hash, since what is bound may be a secret."""
    found = []
    for key, value in [*enumerate(function.args), *function.keywords.items()]:
        if isinstance(value, str | int | float):  # What can change may differ at a replay.
            found.append((key, value))
    return sha256(ascii(found).encode()).hexdigest()[:16]


def _examine(function: Callable[..., Any]) -> tuple[str, Style, Any]:
    if not callable(function):
        raise ConfigurationError(
            f"flow.step takes a function, not a {type(function).__name__}. "
            "Write flow.step(function, argument), and not flow.step(function(argument))."
        )
    for layer in layers(function):
        if isinstance(layer, Tool | Workflow):
            remedy = "flow.call" if isinstance(layer, Tool) else "flow.child"
            raise ConfigurationError(
                f"{layer.name!r} was given to flow.step, which runs a lost step again and asks "
                f"for no approval. Use {remedy}({layer.name}, ...)."
            )
    return name_of(function), style_of(function), returned_by(function)


_examined = lru_cache(maxsize=1024)(_examine)


def call(tool: Tool[..., Any], args: tuple[Any, ...], arguments: dict[str, Any]) -> Ask:
    if not isinstance(tool, Tool):
        raise ConfigurationError(
            f"flow.call takes a tool, and {name_of(tool)!r} is not one. Decorate it with @tool, "
            "or if running it twice does no harm, use flow.step."
        )
    named = dict(zip(tool._argument_names, args, strict=False))
    if len(named) < len(args) or named.keys() & arguments.keys():
        raise ConfigurationError(f"Tool {tool.name!r} was given too many arguments.")
    given = limited(f"tool {tool.name}", named | arguments)
    return Ask(tool.name, given, tool, payload=returned_by(tool._function))


def sleep(duration: float | timedelta | datetime) -> Ask:
    given: dict[str, Any]
    if not isinstance(duration, datetime):
        given = {"seconds": _seconds("flow.sleep", duration)}
    elif duration.utcoffset() is None:
        raise ConfigurationError("flow.sleep needs a datetime with a time zone.")
    else:
        given = {"until": duration.astimezone(UTC).isoformat()}
    return Ask(SleepCall.name, given, SleepCall(), payload=Any)


def event(name: str, timeout: float | timedelta | None) -> Ask:
    try:
        given: dict[str, Any] = {"name": check_name(name if isinstance(name, str) else "")}
    except ValueError as error:
        raise ConfigurationError(f"The name of an event {error}.") from None
    if timeout is not None:
        given["timeout"] = _seconds("The timeout of flow.event", timeout)
    return Ask(EventCall.name, given, EventCall(), payload=Any)


def child(target: Agent | Workflow | str, given: object, arguments: dict[str, Any]) -> Ask:
    name = target.name if isinstance(target, Agent | Workflow) else target
    if not (isinstance(name, str) and AGENT_NAME.fullmatch(name)):
        raise ConfigurationError("flow.child takes an agent, a workflow, or the name of one.")
    version, returns = None, Any
    if isinstance(target, Agent) or (isinstance(target, str) and isinstance(given, str)):
        if arguments or not (isinstance(given, str) and given.strip()):
            raise ConfigurationError(f"Agent {name!r} takes text: flow.child({name}, 'a task').")
        launch: dict[str, Any] = {"agent": name, "text": given}
        returns = getattr(target, "output_type", None) or Any
    elif isinstance(given, Mapping | None):
        launch = {"workflow": name, "arguments": {**(given or {}), **arguments}}
        if isinstance(target, Workflow):
            version, returns = target.version, returned_by(target._function)
    else:
        raise ConfigurationError(f"Workflow {name!r} takes its arguments by name, or as a dict.")
    return Ask(
        ChildCall.name, limited(f"child {name}", launch), ChildCall(version), payload=returns
    )


def limited(what: str, arguments: dict[str, Any]) -> dict[str, Any]:
    given = plain(what, arguments)
    if len(json.dumps(given, ensure_ascii=False).encode()) > INPUT_BYTES:
        raise InputTooLarge(f"The arguments of {what} are larger than {INPUT_BYTES} bytes.")
    return given


def plain(what: str, arguments: dict[str, Any], *, hash_bytes: bool = False) -> dict[str, Any]:
    try:
        found: dict[str, Any] = as_plain(arguments, hash_bytes=hash_bytes)
    except Unstorable as error:
        raise ConfigurationError(
            f"Among the arguments of {what}, {error}. Pass plain data, and let the function find "
            "its own clients and secrets.",
            code="value_not_storable",
        ) from None
    return found


def _seconds(what: str, duration: object) -> float:
    """A time that has passed is no error, since `deadline - flow.now()` may well be."""
    seconds = duration.total_seconds() if isinstance(duration, timedelta) else duration
    is_number = isinstance(seconds, int | float) and not isinstance(seconds, bool)
    if not (is_number and isfinite(seconds) and seconds <= LONGEST_SECONDS):  # type: ignore[arg-type, operator]
        raise ConfigurationError(
            f"{what} takes seconds or a timedelta, of at most ten years, not {duration!r}."
        )
    return max(float(seconds), 0.0)  # type: ignore[arg-type]
