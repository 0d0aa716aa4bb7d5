"""Storing a result so that it reads back as it was.

The code is only ever given what was read back, so its first run and its replays see the same.
"""

import inspect
import json
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import lru_cache, reduce
from operator import or_
from types import UnionType
from typing import Any, Union, get_args, get_origin
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, PydanticUserError, TypeAdapter

from onceward.core.definitions.annotations import Names
from onceward.core.definitions.pending import Pending
from onceward.core.definitions.wrappers import layers, namespace_of
from onceward.core.engine.results import Encoded, encode_result, fields_of
from onceward.core.workflows import tagged
from onceward.core.workflows.plain import Unstorable, is_unicode

JSON = "application/json"
TAGGED = "application/vnd.onceward.tagged+json"
UNSTORABLE = "text/vnd.onceward.unstorable"
"""In place of a result, why it could not be kept."""
REMEDY = (
    "Return plain data, or annotate the function with a type that Pydantic can write and read "
    "back, such as a dataclass."
)

_CONFIG = ConfigDict(ser_json_inf_nan="constants", ser_json_bytes="base64", val_json_bytes="base64")
_ANY: TypeAdapter[Any] = TypeAdapter(Any, config=_CONFIG)


def encode(value: Any, hint: Any) -> Encoded:
    """It does not raise, since the effect that gave the value has already happened."""
    if type(value) is bytes or (type(value) is str and is_unicode(value)):
        return encode_result(value)
    try:
        adapter = _adapter(hint)
        with suppress(Exception):
            data = adapter.dump_json(value, by_alias=True, round_trip=True, warnings="error")
            if _same(value, adapter.validate_json(data)):
                with suppress(Unstorable):
                    if _has_zone(value):  # Pydantic keeps only the offset.
                        return Encoded(json.dumps(tagged.write(value)).encode(), TAGGED, True)
                return Encoded(data, JSON, True)
        return Encoded(json.dumps(tagged.write(value)).encode(), TAGGED, True)
    except Exception as error:
        problem = error if isinstance(error, Unstorable) else Unstorable.type_of("", value)
        return Encoded(str(problem).encode(errors="replace"), UNSTORABLE, True)


def decode(data: bytes, media_type: str, hint: Any) -> Any:
    """Raises whatever the type's validators do, if the value no longer fits it."""
    if media_type == JSON:
        return _adapter(hint).validate_json(data)
    if media_type == TAGGED:
        return json.loads(data, object_hook=tagged.read_object)
    return data.decode() if media_type.startswith("text/") else data


def decode_typed_in(data: bytes, media_type: str, hint: Any) -> Any:
    """What an operator gave. The effect did happen, so what does not fit is passed on as it is."""
    given, adapter = decode(data, media_type, Any), _adapter(hint)
    if hint in (None, type(None)):
        return None
    with suppress(Exception):
        return adapter.validate_json(json.dumps(given))
    with suppress(Exception):
        return adapter.validate_json(given)
    return given


def returned_by(function: Callable[..., Any]) -> Any:
    """Its annotated result. `Any` if there is none, or it names something that cannot be found."""
    *_, source = layers(function)
    if isinstance(source, type):
        return source
    if not inspect.isroutine(source):
        source = type(source).__call__
    hint = getattr(source, "__annotations__", {}).get("return", Any)
    if isinstance(hint, str) or get_args(hint):
        try:
            hint = _evaluated(source, hint)
        except Exception:
            return Any
    hint = get_args(hint)[-1] if get_origin(hint) in (Awaitable, Coroutine) else hint
    if hint is Pending or (get_origin(hint) in (Union, UnionType) and Pending in get_args(hint)):
        others = [it for it in get_args(hint) if it is not Pending]  # What its job will give.
        return reduce(or_, others) if others else Any
    return hint


@lru_cache(maxsize=1024)
def _evaluated(function: Any, annotation: Any) -> Any:
    """A class that was defined inside another function is found if this one's body uses it."""
    return Names(namespace_of(function), inspect.getclosurevars(function).nonlocals).evaluate(
        annotation
    )


def _adapter(hint: Any) -> TypeAdapter[Any]:
    try:
        return _ANY if hint is Any else _built(hint)
    except Exception:
        return _ANY


@lru_cache(maxsize=1024)
def _built(hint: Any) -> TypeAdapter[Any]:
    try:
        return TypeAdapter(hint, config=_CONFIG)
    except PydanticUserError:  # A model, a dataclass or a TypedDict has its own configuration.
        return TypeAdapter(hint)


def _has_zone(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return any(map(_has_zone, value.values() if isinstance(value, dict) else value))
    return isinstance(getattr(value, "tzinfo", None), ZoneInfo)


def _same(value: Any, back: Any) -> bool:
    if (fields := fields_of(value)) is not None:
        state = (getattr(it, "__pydantic_private__", None) for it in (value, back))
        whole = _same(dict(value), dict(back)) if hasattr(value, "model_dump") else True
        return (
            type(value) is type(back) and whole and _same(*state) and _same(fields, fields_of(back))
        )
    if isinstance(value, dict) and isinstance(back, dict):
        return value.keys() == back.keys() and all(_same(it, back[k]) for k, it in value.items())
    if isinstance(value, list | tuple):
        is_alike = isinstance(back, type(value)) and len(value) == len(back)
        return is_alike and all(map(_same, value, back))
    if isinstance(value, set) != isinstance(back, set):
        return False
    return bool(value == back or (value != value and back != back))
