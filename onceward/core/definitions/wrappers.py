"""What a callable takes, seen through the partials and decorators around it.

`inspect.signature` follows `__wrapped__` straight past a partial, and so shows what that fixed.
"""

import inspect
from collections.abc import Callable, Iterator
from functools import partial
from inspect import Parameter
from types import MethodType
from typing import Any

POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)

_MOST_LAYERS = 100


def layers(function: Any) -> Iterator[Any]:
    """The callable, what it wraps, and so on down to the function that does the work."""
    for _ in range(_MOST_LAYERS):
        yield function
        if (function := _inside(function)) is None:
            return
    raise ValueError("its decorators wrap each other in a circle")


def fixed_names(function: Any) -> set[str]:
    """The keywords that partials fixed. An API key, say, is not the model's to see or change."""
    return {name for it in layers(function) if isinstance(it, partial) for name in it.keywords}


def parameters_of(function: Any) -> list[Parameter]:
    """Those that a caller has yet to give."""
    if (inner := _inside(function)) is None:
        return list(inspect.signature(function).parameters.values())
    if isinstance(function, partial):
        return _without(parameters_of(inner), len(function.args), function.keywords)
    if isinstance(function, MethodType):
        return _without(parameters_of(inner), 1, {})
    if isinstance(declared := getattr(function, "__signature__", None), inspect.Signature):
        fixed = fixed_names(inner)
        if declared is not getattr(inner, "__signature__", None):  # not merely copied by `wraps`
            return [it for it in declared.parameters.values() if it.name not in fixed]
    return _through_wrapper(function, parameters_of(inner))


def namespace_of(function: Any) -> dict[str, Any]:
    """The globals in which its annotations were written."""
    *_, source = layers(function)
    for body in (source, type(source).__call__):
        if namespace := getattr(body, "__globals__", None):
            return namespace  # type: ignore[no-any-return]
    return getattr(inspect.getmodule(source), "__dict__", {})


def is_cached(function: Any) -> bool:
    return any(hasattr(it, "cache_clear") for it in layers(function))


def uncached(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function as it would be without `functools.lru_cache` or its like."""
    while hasattr(type(function), "cache_clear") and hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    clears = [it.cache_clear for it in layers(function) if hasattr(it, "cache_clear")]

    def afresh(*args: Any, **kwargs: Any) -> Any:
        for clear in clears:  # A cache beneath another decorator cannot be taken out.
            clear()
        return function(*args, **kwargs)

    return afresh if clears else function


def _inside(function: Any) -> Any:
    if isinstance(function, partial):
        return function.func
    if isinstance(function, MethodType):
        return function.__func__
    if type(function).__name__ == "AsyncToSync":  # asgiref's, which sets no `__wrapped__`
        return function.awaitable
    return None if isinstance(function, type) else getattr(function, "__wrapped__", None)


def _without(parameters: list[Parameter], count: int, names: dict[str, Any]) -> list[Parameter]:
    left, by_name_only = [], False
    for position, parameter in enumerate(parameters):
        if position < count and parameter.kind in POSITIONAL:
            continue
        if parameter.name in names:
            by_name_only = True
        elif by_name_only and parameter.kind is Parameter.POSITIONAL_OR_KEYWORD:
            left.append(parameter.replace(kind=Parameter.KEYWORD_ONLY))
        else:
            left.append(parameter)
    return left


def _through_wrapper(wrapper: Any, inner: list[Parameter]) -> list[Parameter]:
    """A wrapper may take less than its function does, and supply the rest itself."""
    if not inspect.isfunction(wrapper):
        return inner
    own = inspect.signature(wrapper, follow_wrapped=False).parameters
    kinds = {it.kind for it in own.values()}
    if Parameter.VAR_KEYWORD in kinds:
        return inner
    if Parameter.VAR_POSITIONAL in kinds:
        return [
            it if it.name in own else it.replace(kind=Parameter.POSITIONAL_ONLY) for it in inner
        ]
    by_name = {it.name: it for it in inner}
    if own.keys() < by_name.keys():
        return [by_name[name].replace(kind=it.kind) for name, it in own.items()]
    return inner
