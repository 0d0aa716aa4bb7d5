"""Workflows: functions that are replayed from a run's journal, and so outlive any process."""

import functools
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from inspect import Parameter
from typing import Any, overload

from onceward.core.definitions.bindings import bind
from onceward.core.definitions.names import AGENT_NAME, AGENT_NAME_RULE
from onceward.core.definitions.signatures import SignatureArguments
from onceward.core.definitions.tools import Tool, name_of
from onceward.core.definitions.wrappers import POSITIONAL, is_cached, parameters_of
from onceward.core.errors import ConfigurationError
from onceward.core.limits import Limits

LAST_VERSION = 2**31 - 1


class Workflow:
    """Make one with `@workflow`. Called with a flow, it runs as part of that flow's own run."""

    def __init__(
        self,
        function: Callable[..., Any],
        scope: Mapping[str, Any],
        *,
        name: str | None,
        version: int,
        limits: Limits | None,
    ) -> None:
        self.name = name_of(function) if name is None else name
        try:
            if not (isinstance(self.name, str) and AGENT_NAME.fullmatch(self.name)):
                raise ValueError(f"a name is {AGENT_NAME_RULE}; give one with name=")
            if type(version) is not int or not 1 <= version <= LAST_VERSION:
                raise ValueError(f"version must be a whole number, 1 or more, not {version!r}")
            if not isinstance(limits, Limits | None):
                raise ValueError("limits must be a Limits")
            _check_function(function)
            binding = bind(function, scope)
            if binding.contexts:
                raise ValueError("it is given a Flow, and no Context; see flow.metadata")
            after_the_flow = replace(binding, parameters=binding.parameters[1:])
            self._arguments = SignatureArguments(after_the_flow, scope)
            if self._arguments.asks_for_the_future:
                raise ValueError(
                    "a replay would refuse a future date that has passed; use datetime"
                )
        except ValueError as error:
            raise ConfigurationError(f"Workflow {self.name!r}: {error}.") from None
        functools.update_wrapper(self, function, updated=())
        self.version, self.limits = version, limits
        self._function, self._is_async = function, binding.style != "sync"

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._function(*args, **kwargs)

    def __repr__(self) -> str:
        return f"<Workflow {self.name} version={self.version}>"


@overload
def workflow(function: Callable[..., Any], /) -> Workflow: ...
@overload
def workflow(
    *, name: str | None = None, version: int = 1, limits: Limits | None = None
) -> Callable[[Callable[..., Any]], Workflow]: ...
def workflow(
    function: Callable[..., Any] | None = None,
    /,
    *,
    name: str | None = None,
    version: int = 1,
    limits: Limits | None = None,
) -> Any:
    """Make a function, sync or async, a workflow. Its first parameter is a `Flow`.

    Args:
        name: What clients call it, if not the function's name.
        version: A run keeps the version that it began with. New runs take the highest.
        limits: What one run may use.
    """
    scope = sys._getframe(1).f_locals
    define = functools.partial(Workflow, scope=scope, name=name, version=version, limits=limits)
    return define if function is None else define(function)


def by_name_and_version(
    workflows: Iterable[Workflow], taken: Collection[str]
) -> dict[str, dict[int, Workflow]]:
    """`taken` are the names of the fleet's agents."""
    found: dict[str, dict[int, Workflow]] = {}
    for each in workflows if isinstance(workflows, Iterable) else [None]:
        if not isinstance(each, Workflow):
            raise ConfigurationError("workflows takes a list of functions with @workflow.")
        if each.name in taken:
            raise ConfigurationError(
                f"An agent and a workflow are both named {each.name!r}. Rename one."
            )
        if found.setdefault(each.name, {}).setdefault(each.version, each) is not each:
            raise ConfigurationError(
                f"Two workflows are named {each.name!r}, both with version {each.version}. "
                "Rename one, or give it another version."
            )
    return found


def _check_function(function: Any) -> None:
    if isinstance(function, Tool | Workflow):
        raise ValueError(f"it is a {type(function).__name__.lower()} already")
    if not callable(function):
        raise ValueError(f"expected a function, not {function!r}")
    if is_cached(function):
        raise ValueError("a cache around it would skip its replay; remove that")
    first = next(iter(parameters_of(function)), None)
    if first is None or first.kind not in POSITIONAL or not _is_flow(first):
        raise ValueError("its first parameter must be the flow, as in `flow: Flow`")


def _is_flow(parameter: Parameter) -> bool:
    if parameter.annotation in (Parameter.empty, Any):
        return parameter.name not in ("self", "cls")
    return "Flow" in str(parameter.annotation)
