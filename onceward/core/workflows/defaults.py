"""Defaults that a factory makes, such as a new id, which a replay would make differently."""

import dataclasses
from typing import Any

from pydantic import BaseModel

from onceward.core.workflows.plain import as_plain

Made = list[tuple[list[str | int], Any]]
"""Each default's path in the arguments, and its value."""
_CONSTANT = (None, dataclasses.MISSING, list, dict, set, tuple, frozenset)


def made_for(given: Any, value: Any, path: tuple[str | int, ...] = ()) -> Made:
    """What factories added as the plain JSON `given` was validated to `value`."""
    made: Made = []
    parts: list[tuple[Any, Any]] = []
    if isinstance(given, list) and isinstance(value, list | tuple):
        parts = list(enumerate(value[: len(given)]))
    elif isinstance(given, dict) and isinstance(value, dict):
        is_by_name = given.keys() <= value.keys()
        parts = list(
            zip(given, map(value.get, given) if is_by_name else value.values(), strict=False)
        )
    elif isinstance(given, dict):
        for name, key, factory in _fields(value):
            if key in given or name in given:
                parts.append((key if key in given else name, getattr(value, name)))
            elif factory not in _CONSTANT:
                made.append(([*path, key], as_plain(getattr(value, name))))
    for key, part in parts:
        if isinstance(given[key], list | dict):
            made += made_for(given[key], part, (*path, key))
    return made


def fill_in(given: Any, made: Made) -> None:
    for (*path, last), value in made:
        place = given
        for key in path:
            place = place[key]
        place[last] = value


def _fields(value: Any) -> list[tuple[str, str, object]]:
    if isinstance(value, BaseModel):
        fields = type(value).model_fields.items()
        return [(name, it.alias or name, it.default_factory) for name, it in fields]
    if dataclasses.is_dataclass(value):
        return [
            (it.name, it.name, it.default_factory) for it in dataclasses.fields(value) if it.init
        ]
    return []
