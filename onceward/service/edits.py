"""Checking the changes that a person makes to a call as they approve it."""

import json
from collections.abc import Mapping
from typing import Any, NoReturn

from onceward.core.engine.draft import Draft
from onceward.core.engine.edits import as_object
from onceward.core.errors import InvalidCommand

_PROBLEMS_SHOWN = 10


def checked_changes(draft: Draft, wait_id: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the given arguments that differ from the call's.

    A client has no tool, so this goes by its schema. The worker then asks the tool itself.
    """
    effects = draft.progress.effects.values()
    effect = next((it for it in effects if it.wait and it.wait.id == wait_id), None)
    if not (effect and effect.wait and effect.call):
        raise InvalidCommand("arguments: the call that this wait was for has its result.")
    asked = as_object(effect.call.arguments)
    changes = {k: v for k, v in given.items() if k not in asked or not _same(v, asked[k])}
    schema = effect.wait.schema or {}
    known = {*asked, *schema.get("properties", ())}
    # A tool may ignore a name that it does not know, and the call would then run unchanged.
    if (unknown := sorted(changes.keys() - known)) and not schema.get("additionalProperties"):
        _refuse([f"arguments.{name[:200]}: the tool has no such argument" for name in unknown])
    if changes and schema:
        _check(schema, asked, changes)
    return changes


def _same(one: object, other: object) -> bool:
    """In Python, 1 == True."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def _check(schema: dict[str, Any], asked: dict[str, Any], changes: dict[str, Any]) -> None:
    """The tool has accepted the rest, perhaps in a laxer form than its schema allows."""
    from onceward.adapters.mcp.arguments import SchemaArguments  # jsonschema is slow to load

    problems = [
        f"{'.'.join(map(str, ('arguments', *path)))[:200]}: {message}"
        for path, message in SchemaArguments(schema).problems(asked | changes)
        if not path or path[0] in changes
    ]
    if problems:
        _refuse(problems)


def _refuse(problems: list[str]) -> NoReturn:
    said = "; ".join(problems[:_PROBLEMS_SHOWN])
    raise InvalidCommand(f"{said}. The call still awaits approval.", code="invalid_arguments")
