"""Sparing OpenAI's SDK its walk through the history and the tools, which changes no plain JSON.

It sends what is in `extra_body` as it is.
"""

import marshal
from typing import Any

from pydantic_ai.models import Model

from onceward.adapters.providers.pydantic_models.endpoints import attribute, speaks

_RESOURCES = {"OpenAIChatModel": "chat.completions", "OpenAIResponsesModel": "responses"}
_LARGE = ("messages", "input", "tools")


def send_as_built(model: Model) -> Model:
    """Only for a model that nobody else holds."""
    for class_name, path in _RESOURCES.items():
        if speaks(model, class_name):
            _in_copies(attribute(model, "client"), path)
    return model


def _in_copies(client: Any, path: str) -> None:
    """Each request goes through a copy of the client, which has no retries."""
    attribute(client, path)  # The SDK imports it now, and not during the first request.
    with_options = client.with_options

    def copy(**options: Any) -> Any:
        copied = with_options(**options)
        resource = attribute(copied, path)
        create = resource.create
        resource.create = lambda **arguments: create(**_moved(arguments))
        return copied

    client.with_options = copy


def _moved(arguments: dict[str, Any]) -> dict[str, Any]:
    """The empty lists keep the places of the fields, so the body is the same byte for byte."""
    large = {name: arguments[name] for name in _LARGE if _is_plain_list(arguments.get(name))}
    extra = {**large, **(arguments.get("extra_body") or {})}
    return arguments | {name: [] for name in large} | {"extra_body": extra}


def _is_plain_list(value: Any) -> bool:
    try:
        marshal.dumps(value)  # It takes only built-in types, and is far quicker than a walk.
    except ValueError:
        return False
    return isinstance(value, list)
