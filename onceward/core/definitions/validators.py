"""Whether using a Pydantic type may run the application's code, which needs a deadline."""

import re
from collections.abc import Mapping
from enum import Enum
from functools import partial
from typing import Any
from uuid import uuid4

from pydantic import PydanticUserError

_FUNCTIONS = ("function", "default_factory", "discriminator", "missing")
_FLAGS = ("post_init", "custom_init", "computed_fields")
_NOT_SCHEMAS = ("metadata", "default", "expected", "members", "config", "custom_error_context")
_PLAIN = (list, dict, set, frozenset, tuple, str, int, float, bool, uuid4)
# Pydantic's own helpers that only compute. Its others import, read the disk or call a user's code.
_PURE = re.compile(
    r"pydantic\._internal\._validators\.(?!import_string|defaultdict|validate_str_is_valid_iana)"
    r"|pydantic\._internal\._serializers\."
    r"|pydantic\._internal\._generate_schema\.GenerateSchema\._(path|ip|pattern)_schema\."
    r"|pydantic\.networks\.|ipaddress\."
    r"|pydantic\.types\.(_?Secret|_serialize_secret|ByteSize)"
)


def runs_validators(schema: object) -> bool:
    """Takes a core schema. Serializers count too, since a typed answer is also dumped."""
    try:
        return _runs_code(schema)
    except PydanticUserError:  # It is not complete yet, and may come to hold anything.
        return True


def _runs_code(schema: object) -> bool:
    if isinstance(schema, list | tuple):
        return any(map(_runs_code, schema))
    if not isinstance(schema, Mapping):  # One whose building was put off is no dict.
        return False
    if not isinstance(kind := schema.get("type"), str):  # Its keys name fields, or are tags.
        return any(map(_runs_code, schema.values()))
    if any(schema.get(flag) for flag in _FLAGS):
        return True
    if any(callable(it := schema.get(key)) and not _is_pure(it) for key in _FUNCTIONS):
        return True
    if kind == "enum" and schema["cls"]._missing_.__module__ != Enum.__module__:
        return True
    return any(_runs_code(item) for key, item in schema.items() if key not in _NOT_SCHEMAS)


def _is_pure(function: Any) -> bool:
    while isinstance(function, partial):
        function = function.func
    name = f"{getattr(function, '__module__', '')}.{getattr(function, '__qualname__', '')}"
    return any(function is it for it in _PLAIN) or _PURE.match(name) is not None
