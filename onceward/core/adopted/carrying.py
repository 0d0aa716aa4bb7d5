"""Carrying over to a replay what a tool assigned to the agent's dependencies.

Only assignments count. What is changed in place may be shared with other runs, and is left alone.
"""

import inspect
from collections.abc import MutableMapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from typing import Any, get_type_hints

from onceward.core.limits import METADATA_BYTES
from onceward.core.workflows import values

_ABSENT = object()


def snapshot(deps: object) -> dict[str, Any]:
    if isinstance(deps, MutableMapping):
        return dict(deps) if type(deps) is dict else {}
    if is_dataclass(deps):
        return {it.name: getattr(deps, it.name, None) for it in fields(deps)}
    return {} if inspect.ismodule(deps) else dict(getattr(deps, "__dict__", {}))


def assigned(deps: object, before: dict[str, Any]) -> dict[str, list[str]]:
    """Each as its media type and text. A value that cannot be stored is left out."""
    found = {}
    for name, value in snapshot(deps).items():
        if isinstance(name, str) and before.get(name, _ABSENT) is not value:
            stored = values.encode(value, _hint(deps, name))
            fits = stored.is_text and len(stored.data) <= METADATA_BYTES
            if fits and stored.media_type != values.UNSTORABLE:
                found[name] = [stored.media_type, stored.data.decode()]
    return found


def restore(deps: Any, recorded: dict[str, list[str]]) -> None:
    for name, (media_type, text) in recorded.items():
        value = values.decode(text.encode(), media_type, _hint(deps, name))
        if isinstance(deps, MutableMapping):
            deps[name] = value
        else:
            setattr(deps, name, value)


def _hint(deps: object, name: str) -> Any:
    with suppress(Exception):
        return get_type_hints(type(deps)).get(name, Any)
    return Any
