"""Checking a model's arguments against the JSON Schema that an MCP server gave."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.validators import extend, validator_for
from pydantic_core import SchemaError, SchemaValidator, core_schema, from_json
from referencing import Registry

from onceward.core.definitions.signatures import invalid_arguments
from onceward.core.engine.results import describe_exception
from onceward.core.numbers import TOO_PRECISE, is_kept_as_text

_MAY_ADD_KEYS = {"patternProperties", "unevaluatedProperties", "$ref", "allOf", "anyOf", "oneOf"}
_MESSAGE_LENGTH = 300  # jsonschema quotes the whole value


class SchemaArguments:
    has_validators = False

    def __init__(self, schema: dict[str, Any]) -> None:
        if "properties" in schema and not _MAY_ADD_KEYS & schema.keys():
            # Servers ignore what they do not know, and a misspelt `dry_run` must not be ignored.
            schema = {"additionalProperties": False, **schema}
        self.schema = schema
        keywords = {
            "pattern": _pattern,
            "patternProperties": _pattern_properties,
            "additionalProperties": _additional_properties,
        }
        dialect = extend(validator_for(schema, Draft202012Validator), keywords)
        # A `$ref` to a root that names its dialect would go back to the library's keywords.
        unnamed = {key: value for key, value in schema.items() if key != "$schema"}
        # With a registry of its own, it never fetches the URL in a `$ref`.
        self._validator = dialect(unnamed, registry=Registry())

    def validate(self, arguments: dict[str, Any] | str) -> dict[str, Any]:
        try:
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            parsed = from_json(text.strip() or "{}", allow_inf_nan=False)
            problems = self.problems(parsed)
        except Exception as error:  # not JSON, or the server's schema is itself broken
            raise invalid_arguments([((), describe_exception(error))]) from None
        if problems or not isinstance(parsed, dict):
            raise invalid_arguments(problems or [((), "must be an object")])
        return parsed

    def problems(self, parsed: Any) -> list[tuple[tuple[str | int, ...], str]]:
        """Where each is, and what it is."""
        found = self._validator.iter_errors(parsed)
        return [(tuple(each.absolute_path), _problem(each)) for each in found]


def _problem(error: Any) -> str:
    message: str = error.message[-_MESSAGE_LENGTH:]
    is_precise = "of type 'number'" in message and is_kept_as_text(error.instance)
    return f"{message}. It {TOO_PRECISE}" if is_precise else message


@lru_cache(maxsize=1024)
def _matcher(pattern: str) -> Callable[[str], object] | None:
    """Patterns are JavaScript's. None means that only the server can check this one.

    Pydantic's engine knows `\\p{L}` and takes linear time. Python's knows look-arounds.
    """
    with suppress(SchemaError):
        return SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
    with suppress(re.error):
        return re.compile(pattern).search
    return None


def _pattern(validator: Any, pattern: str, instance: Any, schema: Any) -> Iterator[Any]:
    if isinstance(instance, str) and (matches := _matcher(pattern)) and not matches(instance):
        yield ValidationError(f"{instance!r} does not match {pattern}")


def _pattern_properties(validator: Any, patterns: Any, instance: Any, schema: Any) -> Iterator[Any]:
    for pattern, wanted in patterns.items():
        if isinstance(instance, dict) and (matches := _matcher(pattern)):
            for key in filter(matches, instance):
                yield from validator.descend(instance[key], wanted, path=key)


def _additional_properties(validator: Any, rule: Any, instance: Any, schema: Any) -> Iterator[Any]:
    matchers = [_matcher(pattern) for pattern in schema.get("patternProperties", ())]
    if isinstance(instance, dict):
        rest = {k: v for k, v in instance.items() if all(m and not m(k) for m in matchers)}
        check = Draft202012Validator.VALIDATORS["additionalProperties"]
        yield from check(validator, rule, rest, {"properties": schema.get("properties", {})})
