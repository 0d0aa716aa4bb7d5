"""Refusing oversized input before anything is parsed, copied or validated.

Pydantic builds an error for every bad item and unknown field, at hundreds of bytes each, so a
count has to be checked before it gets to see them.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import fields, is_dataclass

from pydantic import BeforeValidator

from onceward.core.errors import InputTooLarge
from onceward.core.limits import INPUT_BYTES, JSON_DEPTH

JSON_VALUES = 250_000
"""In a command that comes as JSON text. Parsed, a value of three bytes can take a hundred."""
OBJECT_FIELDS = 64
"""Far more than any object of a command has, so that a few unknown ones are still named."""

_TEXT, _ARRAY = (str, bytes), (list, tuple)
_STRING = re.compile(r'"[^"]*"')


def check_size(size: int, limit: int = INPUT_BYTES, what: str = "The input") -> None:
    if size > limit:
        raise InputTooLarge(f"{what} is larger than the limit of {limit} bytes. Send less.")


def check_json_text(text: str, what: str, limit: int = JSON_VALUES) -> None:
    """Count the values and keys of JSON text, without parsing it."""
    if _marks(text) <= limit:
        return
    text = text.replace("\\\\", "").replace('\\"', "")  # Each quote now opens or ends a string.
    if text.count('"') > 2 * limit or _marks(_STRING.sub("", text)) > limit:
        raise InputTooLarge(f"{what} has more than the limit of {limit} JSON values. Send less.")


def _marks(text: str) -> int:
    """One of these comes before each value or key but the first."""
    return sum(map(text.count, "[{,:"))


def check_value(value: object, limit: int, what: str) -> None:
    """Refuse what is sure to pass `limit` bytes as JSON, looking at no more of it than that.

    It counts low, so the exact size remains to be checked. Nesting too deep is a `ValueError`.
    """

    def add(size: int, item: object, room: int) -> int:
        if isinstance(item, _TEXT):
            return size + len(item) + 1
        if isinstance(item, int):
            return size + item.bit_length() // 5
        if (groups := _contents(item)) is None:
            return size
        if room == 0:
            raise ValueError(f"nests deeper than {JSON_DEPTH} levels")
        for group in groups:
            size += 2 * len(group)
            for child in group:
                check_size(size, limit, what)
                size = add(size, child, room - 1)
        return size

    check_size(add(0, value, JSON_DEPTH), limit, what)


def _contents(item: object) -> tuple[Collection[object], ...] | None:
    if isinstance(item, _ARRAY):
        return (item,)
    if isinstance(item, dict):
        return item.keys(), item.values()
    if is_dataclass(item) and not isinstance(item, type):
        return ([getattr(item, field.name) for field in fields(item)],)
    return None


def within(limit: int, what: str) -> BeforeValidator:
    def check(value: object) -> object:
        check_value(value, limit, what)
        return value

    return BeforeValidator(check)


def check_count(value: object, limit: int) -> object:
    if isinstance(value, Collection) and not isinstance(value, str) and len(value) > limit:
        raise ValueError(f"has {len(value)} items, and may have at most {limit}")
    return value


def at_most(limit: int) -> BeforeValidator:
    """Pydantic's own `max_length` looks at a tuple or a dict only after validating every item."""
    return BeforeValidator(lambda value: check_count(value, limit))


def check_field_count(value: object) -> object:
    if isinstance(value, Mapping) and len(value) > OBJECT_FIELDS:
        raise ValueError(
            f"has {len(value)} fields, and may have at most {OBJECT_FIELDS}. Drop the unknown ones"
        )
    return value


FEW_FIELDS = BeforeValidator(check_field_count)
