"""Checking a model's arguments against the JSON Schema that an MCP server gave."""

import json
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.validators import validator_for
from pydantic_core import from_json
from referencing import Registry

from onceward.core.results import describe_exception
from onceward.core.signatures import invalid_arguments

_MAY_ADD_KEYS = {"patternProperties", "unevaluatedProperties", "$ref", "allOf", "anyOf", "oneOf"}
_MESSAGE_LENGTH = 300  # jsonschema quotes the whole value


class SchemaArguments:
    has_validators = False

    def __init__(self, schema: dict[str, Any]) -> None:
        if "properties" in schema and not _MAY_ADD_KEYS & schema.keys():
            # Servers ignore what they do not know, and a misspelt `dry_run` must not be ignored.
            schema = {"additionalProperties": False, **schema}
        self.schema = schema
        # With a registry of its own, it never fetches the URL in a `$ref`.
        self._validator = validator_for(schema, Draft202012Validator)(schema, registry=Registry())

    def validate(self, arguments: dict[str, Any] | str) -> dict[str, Any]:
        try:
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            parsed = from_json(text.strip() or "{}", allow_inf_nan=False)
            problems = [
                (tuple(each.absolute_path), each.message[-_MESSAGE_LENGTH:])
                for each in self._validator.iter_errors(parsed)
            ]
        except Exception as error:  # not JSON, or the server's schema is itself broken
            raise invalid_arguments([((), describe_exception(error))]) from None
        if problems or not isinstance(parsed, dict):
            raise invalid_arguments(problems or [((), "must be an object")])
        return parsed
