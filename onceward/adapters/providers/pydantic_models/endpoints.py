"""What can be told about the server behind a Pydantic AI model, without importing its SDK."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from pydantic_ai import models
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.wrapper import WrapperModel

_OPENAI_HOST = re.compile(r"(.+\.)?api\.openai\.com")
_OPENAI_NAME = re.compile(r"gpt-\d|o\d")


def members(model: models.Model) -> Iterator[models.Model]:
    """The models that really send requests, behind any wrappers and fallbacks."""
    if isinstance(model, WrapperModel):
        yield from members(model.wrapped)
    elif isinstance(model, FallbackModel):
        for each in model.models:
            yield from members(each)
    else:
        yield model


def speaks(model: models.Model, class_name: str) -> bool:
    """By name, so that a fleet on one provider need not import another's SDK."""
    return any(kind.__name__ == class_name for kind in type(model).__mro__)


def can_stream(model: models.Model) -> bool:
    if isinstance(model, FunctionModel):
        return model.stream_function is not None
    return type(model).request_stream is not models.Model.request_stream


def base_url(model: models.Model) -> str:
    return str(model.base_url or "")


def is_openai(model: models.Model) -> bool:
    """Whether OpenAI itself answers, rather than a server that only speaks its protocol.

    Compatible servers are often given an OpenAI model's name for Chat Completions, so there
    only the host counts.
    """
    if model.system != "openai":
        return False
    if _OPENAI_HOST.fullmatch(urlsplit(base_url(model)).hostname or ""):
        return True
    return speaks(model, "OpenAIResponsesModel") and bool(_OPENAI_NAME.match(model.model_name))


def attribute(value: object, path: str) -> Any:
    """What a dotted path leads to, or None. Each SDK keeps these things in a place of its own."""
    for name in path.split("."):
        value = getattr(value, name, None)
    return value


def keys(model: models.Model) -> list[str]:
    """The secrets that its client sends."""
    paths = (
        "api_key",
        "auth_token",
        "aws_secret_key",
        "_api_client.api_key",
        "_request_signer._auth_token.token",
    )
    found = [attribute(model, f"client.{path}") for path in paths]
    found.append(_aws_credentials(model).get("secret_key"))
    return [key for key in found if isinstance(key, str) and key]


def account(model: models.Model) -> str:
    """A hash of the endpoint and of whatever says whose rate limit a request counts against."""
    paths = ("organization", "project", "project_id", "_api_client.project")
    names = [attribute(model, f"client.{path}") for path in paths]
    names.append(_aws_credentials(model).get("_account_id"))
    known = [base_url(model), *keys(model), *(name for name in names if isinstance(name, str))]
    return hashlib.sha256(ascii(known).encode()).hexdigest()[:16]


def retries_by_itself(model: models.Model) -> bool:
    """Whether it may resend although we ask for no retries."""
    if "Tenacity" in type(attribute(http_client(model), "_transport")).__name__:
        return True
    return "max_retries" in model.unsupported_settings and (
        attribute(model, "client") is not None and boto_events(model) is None
    )


def http_client(model: models.Model) -> Any:
    """The httpx client that carries its requests, if one does."""
    client = attribute(model, "client._client")
    if (google := attribute(model, "client._api_client")) is not None:
        with suppress(AttributeError):
            client = None if google._use_aiohttp() else google._async_httpx_client
    return client if hasattr(client, "event_hooks") else None


def boto_events(model: models.Model) -> Any:
    return attribute(model, "client.meta.events")


def _aws_credentials(model: models.Model) -> dict[str, Any]:
    """Its fields, since reading the properties of temporary credentials may go and renew them."""
    return attribute(model, "client._request_signer._credentials.__dict__") or {}
