"""JSON that keeps the standard library's types apart, for values that no annotation describes.

A tagged value is `{"$": [tag, data]}`. No class is ever looked up by a stored name.
"""

from base64 import b64decode, b64encode
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path, PosixPath
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from onceward.core.limits import JSON_DEPTH
from onceward.core.workflows.plain import Unstorable, path_to


def _write_datetime(value: datetime) -> list[str | None]:
    return [value.isoformat(), getattr(value.tzinfo, "key", None)]


def _read_datetime(data: list[Any]) -> datetime:
    at = datetime.fromisoformat(data[0])
    return at.astimezone(ZoneInfo(data[1])) if data[1] else at


_LEAVES: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "datetime": (datetime, _write_datetime, _read_datetime),
    "date": (date, date.isoformat, date.fromisoformat),
    "time": (time, time.isoformat, time.fromisoformat),
    "timedelta": (
        timedelta,
        lambda d: [d.days, d.seconds, d.microseconds],
        lambda d: timedelta(*d),
    ),
    "decimal": (Decimal, str, Decimal),
    "uuid": (UUID, str, UUID),
    "path": (PosixPath, str, Path),
    "bytes": (bytes, lambda data: b64encode(data).decode(), b64decode),
}
_TAGS = {kind: tag for tag, (kind, _, _) in _LEAVES.items()}
_COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset, "dict": dict}


def write(value: Any, path: str = "", room: int = JSON_DEPTH) -> Any:
    """Raises `Unstorable`."""
    kind = type(value)
    if value is None or kind in (str, int, float, bool):
        return value
    if tag := _TAGS.get(kind):
        return {"$": [tag, _LEAVES[tag][1](value)]}
    if room == 0:
        raise Unstorable("", f"nests deeper than {JSON_DEPTH} levels")
    if kind is dict:
        pairs = [
            [write(key, path, room - 1), write(item, path_to(path, key), room - 1)]
            for key, item in value.items()
        ]
        is_plain = all(type(key) is str and key != "$" for key in value)
        return dict(pairs) if is_plain else {"$": ["dict", pairs]}
    if kind in (list, tuple, set, frozenset):
        items = [write(item, f"{path}[{n}]", room - 1) for n, item in enumerate(value)]
        return items if kind is list else {"$": [kind.__name__, items]}
    raise Unstorable.type_of(path, value)


def read_object(found: dict[str, Any]) -> Any:
    """An `object_hook` for `json.loads`."""
    if "$" not in found:
        return found
    tag, data = found["$"]
    return _COLLECTIONS[tag](data) if tag in _COLLECTIONS else _LEAVES[tag][2](data)
