"""Running to its end whatever a function returned instead of doing it."""

import dataclasses
import inspect
from collections import ChainMap, UserDict, UserList, deque
from collections.abc import (
    AsyncIterable,
    AsyncIterator,
    Awaitable,
    Callable,
    Iterable,
    Iterator,
    ValuesView,
)
from concurrent.futures import Future
from contextlib import _GeneratorContextManagerBase
from copy import copy
from itertools import islice
from types import MappingProxyType, SimpleNamespace
from typing import Any

from pydantic import BaseModel

from onceward.core.engine.results import fields_of
from onceward.core.engine.rows import load_rows

MOST_ITEMS = 1_000_000

_PLAIN = frozenset({str, int, float, bool, bytes, type(None)})
_DEEPEST = 100

Wait = Callable[[Awaitable[Any]], Any]


def run_to_end(value: Any, wait: Wait) -> Any:
    """The value, with each awaitable and future in it awaited, and each iterator made a list."""
    return value if type(value) in _PLAIN else _Walk(wait).finish(value, 0)


class _Walk:
    def __init__(self, wait: Wait) -> None:
        self._wait = wait
        # By id, with the object itself so that its id is not reused. It also ends cycles.
        self._seen: dict[int, tuple[Any, Any]] = {}

    def finish(self, value: Any, depth: int) -> Any:
        if type(value) in _PLAIN or depth > _DEEPEST:
            return value
        if id(value) not in self._seen:
            self._seen[id(value)] = (value, value)
            self._seen[id(value)] = (value, self._finish(value, depth + 1))
        return self._seen[id(value)][1]

    def _finish(self, value: Any, depth: int) -> Any:
        """What holds nothing lazy is given back as it is, and nothing is changed in place."""
        if isinstance(value, dict | MappingProxyType | UserDict | ChainMap):
            changed = self._changed(value.items(), depth)
            return {**value, **changed} if changed else value
        if isinstance(value, list | tuple | set | frozenset | deque | UserList | ValuesView):
            changed = self._changed(enumerate(value), depth)
            return [changed.get(n, item) for n, item in enumerate(value)] if changed else value
        if inspect.isawaitable(value):
            return self.finish(self._wait(value), depth)
        if isinstance(value, Future):
            return self.finish(value.result(), depth)
        if (rows := load_rows(value)) is not value:  # A query runs here, inside `around_tool`.
            return self.finish(rows, depth)
        if isinstance(value, AsyncIterator) or _is_only_async_iterable(value):
            return self.finish(_bounded(self._wait(_collect(value))), depth)
        if isinstance(value, Iterator):
            return self.finish(_bounded(list(islice(value, MOST_ITEMS + 1))), depth)
        if isinstance(value, _GeneratorContextManagerBase):
            raise TypeError("The result is a context manager that has not run. Enter it: `with`.")
        if isinstance(value, BaseModel | SimpleNamespace):
            shown = fields_of(value) if isinstance(value, BaseModel) else vars(value)
            changed = self._changed((shown or {}).items(), depth)
            # A model's own serializer would expect the lazy type.
            return {**(shown or {}), **changed} if changed else value
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            fields = ((it.name, getattr(value, it.name, None)) for it in dataclasses.fields(value))
            if changed := self._changed(fields, depth):
                value = copy(value)
                for name, item in changed.items():
                    object.__setattr__(value, name, item)
        return value

    def _changed(self, items: Any, depth: int) -> dict[Any, Any]:
        lazy = [(key, item) for key, item in items if type(item) not in _PLAIN]
        try:
            return {key: it for key, item in lazy if (it := self.finish(item, depth)) is not item}
        except BaseException:
            for _, item in lazy:  # The rest will not run, and need not warn that they did not.
                if inspect.iscoroutine(item):
                    item.close()
            raise


def _is_only_async_iterable(value: object) -> bool:
    """What can be iterated both ways, as an HTTP response can, is seldom waiting to be."""
    return isinstance(value, AsyncIterable) and not isinstance(value, Iterable)


async def _collect(iterator: AsyncIterable[Any]) -> list[Any]:
    items = []
    async for item in iterator:
        items.append(item)
        if len(items) > MOST_ITEMS:
            break
    return items


def _bounded(items: list[Any]) -> list[Any]:
    if len(items) > MOST_ITEMS:
        raise RuntimeError(f"The result is an iterator that had not ended at {MOST_ITEMS} items.")
    return items
