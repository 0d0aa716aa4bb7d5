"""How to call a tool's function, reconciler or predicate with a `Context` and arguments.

A function that cannot serve is a `ValueError` here. `tools.py` adds the tool's name.
"""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from inspect import Parameter
from typing import Any, Literal

from onceward.core.definitions.annotations import Names, as_kind, context_type
from onceward.core.definitions.context import Context
from onceward.core.definitions.wrappers import (
    POSITIONAL,
    fixed_names,
    layers,
    namespace_of,
    parameters_of,
)

Style = Literal["sync", "async", "wraps_async"]
"""How a function was defined. What it returns decides how it is run; this only helps to tell
whether a call has begun."""

_WRAPS = "if a decorator is around it, give that functools.wraps and **kwargs"


@dataclass(frozen=True, slots=True)
class ContextParameter:
    name: str | None = None
    """None if it is passed first, by position."""
    kind: type[Context] = Context


@dataclass(frozen=True, slots=True)
class Binding:
    """A function, and which of a call's arguments it takes."""

    function: Callable[..., Any]
    style: Style
    contexts: tuple[ContextParameter, ...]
    parameters: tuple[Parameter, ...] = ()
    """All but its contexts."""
    names: frozenset[str] | None = None
    """None means every argument that is not `fixed`."""
    fixed: frozenset[str] = frozenset()

    def call(self, ctx: Context, arguments: Mapping[str, Any]) -> Any:
        given = {
            name: value
            for name, value in arguments.items()
            if (name not in self.fixed if self.names is None else name in self.names)
        }
        first = [as_kind(ctx, it.kind) for it in self.contexts if it.name is None]
        given.update((it.name, as_kind(ctx, it.kind)) for it in self.contexts if it.name)
        return self.function(*first, **given)


def bind(
    function: Callable[..., Any], scope: Mapping[str, Any], offered: Collection[str] | None = None
) -> Binding:
    """Bind a tool's own function, or else a companion that picks from the `offered` arguments.

    `scope` holds the local names around the definition.
    """
    if not callable(function):
        raise ValueError(f"expected a function, not {function!r}")
    bodies = _bodies(function)
    if any(inspect.isgeneratorfunction(f) or inspect.isasyncgenfunction(f) for f in bodies):
        raise ValueError("a generator does nothing when it is called; use return, not yield")
    names = Names(namespace_of(function), scope)
    contexts, own = [], []
    for position, parameter in enumerate(parameters_of(function)):
        is_first = position == 0 and parameter.kind in POSITIONAL
        kind = _context_kind(parameter, is_first, names, offered)
        if not (kind and is_first):
            _check_passable(parameter, offered)
        if kind:
            contexts.append(ContextParameter(None if is_first else parameter.name, kind))
        else:
            _check_offered(parameter, offered)
            own.append(parameter)
    takes_all = offered is None or any(it.kind is Parameter.VAR_KEYWORD for it in own)
    taken = None if takes_all else frozenset(it.name for it in own) & frozenset(offered or ())
    fixed = frozenset(fixed_names(function))
    return Binding(function, style_of(function), tuple(contexts), tuple(own), taken, fixed)


def style_of(function: Callable[..., Any]) -> Style:
    awaits = [inspect.iscoroutinefunction(body) for body in _bodies(function)]
    return "async" if any(awaits[:2]) else "wraps_async" if any(awaits) else "sync"


def _bodies(function: Callable[..., Any]) -> list[Any]:
    return [body for it in layers(function) for body in (it, type(it).__call__)]


def _context_kind(
    parameter: Parameter, is_first: bool, names: Names, offered: Collection[str] | None
) -> type[Context] | None:
    if parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
        return None
    if parameter.annotation is not Parameter.empty:
        return context_type(parameter, names)
    if parameter.name in (offered or ()):
        return None
    # Any other parameter of a tool's own function may be one that the model is meant to fill.
    if is_first and parameter.name in ("ctx", "_ctx", "_"):
        return Context
    is_left_over = offered is not None and parameter.default is Parameter.empty
    return Context if is_left_over and parameter.name in ("ctx", "context") else None


def _check_passable(parameter: Parameter, offered: Collection[str] | None) -> None:
    if parameter.kind in (Parameter.POSITIONAL_ONLY, Parameter.VAR_POSITIONAL):
        raise ValueError(f"parameter {parameter.name!r} cannot be passed by name; {_WRAPS}")
    if parameter.kind is Parameter.VAR_KEYWORD and offered is None:
        raise ValueError(f"**{parameter.name} has no schema; name each parameter, or {_WRAPS}")


def _check_offered(parameter: Parameter, offered: Collection[str] | None) -> None:
    is_required = parameter.default is Parameter.empty and parameter.kind != Parameter.VAR_KEYWORD
    if offered is not None and is_required and parameter.name not in offered:
        known = ", ".join(offered) or "none"
        raise ValueError(f"{parameter.name!r} is not among the tool's arguments ({known})")
