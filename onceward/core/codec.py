"""Typed values to and from the JSON text that SQL stores.

JSON escapes NUL, which PostgreSQL's text would refuse, so any text can be stored this way.
"""

from functools import cache
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter

from onceward.core.limits import JSON_DEPTH

T = TypeVar("T")


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # Wrapped in a tuple because a dataclass takes no config of its own from a TypeAdapter.
    return TypeAdapter(tuple[kind], config=ConfigDict(ser_json_inf_nan="constants"))


def encode(value: object) -> str:
    """Defaults are written out, so that changing one later cannot change what was stored."""
    kind: Any = type(value)
    return _adapter(kind).serializer.to_json((value,))[1:-1].decode()


def decode(kind: type[T], text: str) -> T:
    wanted: Any = kind
    value: T = _adapter(wanted).validator.validate_json(f"[{text}]")[0]
    return value


def too_deep(value: object, room: int = JSON_DEPTH) -> bool:
    """Whether plain JSON data nests further than `decode` is sure to read back."""
    if not isinstance(value, dict | list | tuple):
        return False
    children = value.values() if isinstance(value, dict) else value
    return room == 0 or any(too_deep(child, room - 1) for child in children)
