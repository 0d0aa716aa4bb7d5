"""Carrying over to a replay what a tool assigned to the agent's dependencies.

Only assignments count. What is changed in place may be shared with other runs, and is left alone.
"""

import inspect
import logging
import sys
from collections.abc import MutableMapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import lru_cache
from typing import Any, get_type_hints

from pydantic import BaseModel

from onceward.core.limits import METADATA_BYTES
from onceward.core.workflows import values

log = logging.getLogger("onceward.tasks")

_ABSENT = object()


def snapshot(deps: object) -> dict[str, Any]:
    if isinstance(deps, MutableMapping):
        return dict(deps) if type(deps) is dict else {}
    if is_dataclass(deps):
        return {it.name: getattr(deps, it.name, None) for it in fields(deps)}
    return {} if inspect.ismodule(deps) else dict(getattr(deps, "__dict__", {}))


def pack(value: object, hint: Any) -> list[str] | None:
    """Its media type, its text and, if no annotation gives that, its class. None if unstorable."""
    kind = type(value)
    name = f"{kind.__module__}:{kind.__qualname__}"
    for tried, more in ((hint, []), (_record_class(name), [name])):
        stored = values.encode(value, tried)
        if stored.is_text and stored.media_type != values.UNSTORABLE:
            return [stored.media_type, stored.data.decode(), *more]
    return None


def unpack(packed: list[str], hint: Any) -> Any:
    media_type, text, *name = packed
    return values.decode(text.encode(), media_type, _record_class(*name) if name else hint)


def _record_class(name: str) -> Any:
    """Nothing is imported for it, and only a dataclass or a Pydantic model is taken."""
    module, _, path = name.partition(":")
    found: Any = sys.modules.get(module)
    for part in path.split("."):
        found = getattr(found, part, None)
    is_record = isinstance(found, type) and (is_dataclass(found) or issubclass(found, BaseModel))
    return found if is_record else Any


def assigned(deps: object, before: dict[str, Any]) -> dict[str, list[str]]:
    """A value that cannot be stored is left out."""
    found = {}
    for name, value in snapshot(deps).items():
        if isinstance(name, str) and before.get(name, _ABSENT) is not value:
            packed = pack(value, _hint(deps, name))
            if packed and len(packed[1]) <= METADATA_BYTES:
                found[name] = packed
            else:
                _warn_once(type(deps).__name__, type(value).__name__)
    return found


@lru_cache(maxsize=256)
def _warn_once(holder: str, kind: str) -> None:
    message = "A tool put a %s in its %s. It cannot be stored, so it is gone after a replay."
    log.warning(message, kind, holder)


def restore(deps: Any, recorded: dict[str, list[str]]) -> None:
    for name, packed in recorded.items():
        value = unpack(packed, _hint(deps, name))
        if isinstance(deps, MutableMapping):
            deps[name] = value
        else:
            setattr(deps, name, value)


def _hint(deps: object, name: str) -> Any:
    with suppress(Exception):
        return get_type_hints(type(deps)).get(name, Any)
    return Any
