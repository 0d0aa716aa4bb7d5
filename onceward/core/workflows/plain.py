"""Arguments as plain JSON, which is the same for equal values in every process."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from enum import Enum
from hashlib import sha256
from math import isfinite
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from onceward.core.limits import JSON_DEPTH


class Unstorable(ValueError):
    """Its message says which part of a value, and never shows that."""

    def __init__(self, path: str, problem: str) -> None:
        super().__init__(f"{path.removeprefix('.') or 'it'} {problem}")

    @classmethod
    def type_of(cls, path: str, value: object) -> "Unstorable":
        return cls(path, f"is of type {type(value).__name__}, which cannot be stored")


def as_plain(value: object, *, hash_bytes: bool = False) -> Any:
    return _plain(value, "", JSON_DEPTH, hash_bytes)


def _plain(value: Any, path: str, room: int, hash_bytes: bool = False) -> Any:
    if hash_bytes and isinstance(value, bytes):
        return {"sha256": sha256(value).hexdigest()}
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, float) and not isfinite(value):
        raise Unstorable(path, f"is {value}, which JSON cannot hold")
    if isinstance(value, str) and not is_unicode(value):
        raise Unstorable(path, "has a lone surrogate")
    if value is None or type(value) in (str, int, float, bool):
        return value
    if room == 0:
        raise Unstorable("", f"nests deeper than {JSON_DEPTH} levels")
    if isinstance(value, BaseModel):
        return _plain(value.model_dump(by_alias=True, round_trip=True), path, room, hash_bytes)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {it.name: getattr(value, it.name) for it in dataclasses.fields(value) if it.init}
    if isinstance(value, Mapping):
        found = {
            _key(k, path): _plain(v, path_to(path, k), room - 1, hash_bytes)
            for k, v in value.items()
        }
        if len(found) < len(value):
            raise Unstorable(path, "has two keys that are the same as text")
        return found
    if isinstance(value, list | tuple | set | frozenset):
        items = [_plain(item, f"{path}[{n}]", room - 1, hash_bytes) for n, item in enumerate(value)]
        # The order of a set differs from one process to the next.
        return sorted(items, key=json.dumps) if isinstance(value, set | frozenset) else items
    return _leaf(value, path)


def _leaf(value: object, path: str) -> Any:
    # Pydantic would use an iterator up, and write stars for a secret.
    is_lazy = isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray)
    try:
        if not (is_lazy or hasattr(value, "get_secret_value")):
            return to_jsonable_python(value)
    except Exception:
        pass
    raise Unstorable.type_of(path, value)


def _key(key: object, path: str) -> str:
    plain = _plain(key, f"a key of {path or 'it'}", 1)
    return plain if isinstance(plain, str) else json.dumps(plain)


def path_to(path: str, key: object) -> str:
    return f"{path}.{key[:64]}" if isinstance(key, str) and key.isidentifier() else f"{path}[...]"


def is_unicode(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False
