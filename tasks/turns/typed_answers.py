"""Reading a model's answer as the agent's `output_type`."""

import json
from math import inf
from typing import Any

from pydantic import TypeAdapter, ValidationError

from onceward.core.codec import too_deep
from onceward.core.definitions.agents import Agent
from onceward.core.limits import JSON_DEPTH
from onceward.core.numbers import holds_decimal, parse_exactly
from onceward.tasks.engine.execution import Execution
from onceward.tasks.engine.hooks import HookRaised, call_hook, hook_seconds, keep_traceback


def parse_output(
    execution: Execution, agent: Agent, adapter: TypeAdapter[Any], text: str
) -> object:
    """Raises `HookRaised` or `HookTimedOut`."""

    def parse() -> object:
        output = adapter.dump_python(_validated(adapter, _unfenced(text)), mode="json")
        if too_deep(output):
            raise ValueError(f"It nests deeper than {JSON_DEPTH} levels.")
        return output

    if not agent._output_has_validators:
        try:
            return parse()
        except Exception as error:
            raise HookRaised(error) from None
    label = f"output validator of agent {agent.name}"
    try:
        return call_hook(execution, label, hook_seconds(execution, inf), parse)
    except HookRaised as raised:
        if not isinstance(raised.error, ValidationError):
            keep_traceback(execution, label, raised.error)
        raise


def _validated(adapter: TypeAdapter[Any], text: str) -> object:
    """Pydantic reads a number as a float, even on its way to a `Decimal`."""
    value = adapter.validate_json(text)
    if holds_decimal(value) and (exact := parse_exactly(text)) != json.loads(text):
        return adapter.validate_json(json.dumps(exact))
    return value


def _unfenced(text: str) -> str:
    """Models that are merely prompted for JSON tend to wrap it in a code fence."""
    text = text.strip()
    if text.startswith("```") and text.endswith("```"):
        return text[3:-3].removeprefix("json")
    return text
