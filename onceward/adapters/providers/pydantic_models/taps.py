"""Watching one request below the SDK, for what no SDK tells: the body sent and the bytes received.

The hooks stay on the client, which may be the application's own. They do nothing outside `tapped`.
"""

import json
import re
from collections.abc import AsyncGenerator, AsyncIterator, Iterable
from contextlib import aclosing, asynccontextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from pydantic_ai import models

from onceward.adapters.providers.pydantic_models import connections, endpoints, pools
from onceward.adapters.providers.pydantic_models.gathering import Ahead, gathered
from onceward.core.limits import MIB

LINE_BYTES = 32 * MIB
"""The longest line of a stream. An SDK buffers a line whole, and one can hold several images."""
_DONE = (b"\ndata: [DONE]", b"\ndata:[DONE]")
_FINISH = re.compile(rb'"finish_reason": ?"(\w+)"')  # Inside text, each quote has a backslash.
_TRANSCRIPT_FIELDS = {"messages", "input", "contents"}


class Intercepted(Exception):
    """Ends a request from inside the SDK, which may wrap it. The tap says why."""


@dataclass(slots=True)
class Tap:
    dry_run: bool = False
    """Keep the body, and send nothing."""
    read_timeout: float | None = None
    """For botocore, which takes no timeout from Pydantic AI's settings."""
    body: dict[str, Any] | None = None
    attempted: bool = False
    """Whether the SDK got as far as handing a request to its transport."""
    done: bool = False
    """Whether the stream ended with Chat Completions' `[DONE]`."""
    finish_reason: str | None = None
    """That of a Chat Completions stream."""
    too_large: bool = False
    ahead: Ahead | None = None
    response: Any = None
    reading: AsyncGenerator[bytes] | None = None


_tap: ContextVar[Tap | None] = ContextVar("onceward_tap", default=None)


def can_tap(model: models.Model) -> bool:
    return endpoints.http_client(model) is not None or endpoints.boto_events(model) is not None


@asynccontextmanager
async def tapped(members: Iterable[models.Model], tap: Tap) -> AsyncIterator[None]:
    for model in members:
        _install(model)
    token = _tap.set(tap)
    try:
        yield
    finally:
        _tap.reset(token)
        # An SDK may leave open a stream that was not read to its end.
        if tap.reading is not None and not tap.reading.ag_running:  # type: ignore[attr-defined]
            await tap.reading.aclose()
        if tap.response is not None:
            await tap.response.aclose()


def _install(model: models.Model) -> None:
    """At each request, since a provider may replace its client."""
    if (client := endpoints.http_client(model)) is not None:
        tap_client(client)
    elif (events := endpoints.boto_events(model)) is not None:
        for operation in ("Converse", "ConverseStream"):
            for event, handler in (("before-send", _before_send), ("needs-retry", _no_retry)):
                name = f"{event}.bedrock-runtime.{operation}"
                events.register_first(name, handler, unique_id=f"onceward.{name}")


def tap_client(client: Any) -> None:
    if hasattr(client, "event_hooks") and _on_request not in client.event_hooks["request"]:
        client.event_hooks["request"].append(_on_request)
        client.event_hooks["response"].append(_on_response)
        pools.widen(client)


def _sending(tap: Tap, content: bytes) -> None:
    tap.attempted = True
    if not tap.dry_run:
        return
    with suppress(ValueError):  # A client may fetch a token first, with a form.
        body = json.loads(content)
        if isinstance(body, dict) and _TRANSCRIPT_FIELDS & body.keys():
            tap.body = body
            raise Intercepted


async def _on_request(request: Any) -> None:
    if tap := _tap.get():
        _sending(tap, await request.aread() if tap.dry_run else b"")


def _before_send(request: Any, **_: object) -> None:
    if tap := _tap.get():
        if tap.read_timeout and (context := getattr(request, "context", None)) is not None:
            context["read_timeout"] = tap.read_timeout
        _sending(tap, request.body)


def _no_retry(**_: object) -> bool | None:
    """botocore heeds the first answer that is not None."""
    return False if _tap.get() else None


async def _on_response(response: Any) -> None:
    if (tap := _tap.get()) is None:
        return
    tap.response, decoded = response, response.aiter_bytes

    async def watched(*args: Any, **kwargs: Any) -> AsyncGenerator[bytes]:
        line, tail = 0, b""
        async with aclosing(decoded(*args, **kwargs)) as chunks:
            async for chunk in chunks:
                line = len(chunk) if b"\n" in chunk else line + len(chunk)
                if line > LINE_BYTES:
                    tap.too_large = True
                    raise Intercepted
                if said := _FINISH.search(tail + chunk):
                    tap.finish_reason = said[1].decode()
                tail = (tail + chunk[-48:])[-48:]
                tap.done = tap.done or tail.rstrip().endswith(_DONE)
                yield chunk

    async def joined(*args: Any, **kwargs: Any) -> AsyncIterator[bytes]:
        async with aclosing(watched(*args, **kwargs)) as chunks:
            tap.reading = gathered(chunks, tap.ahead)
            async with aclosing(tap.reading):
                async for data in tap.reading:
                    yield data

    is_events = response.headers.get("content-type", "").startswith("text/event-stream")
    response.aiter_bytes = joined if is_events else watched
    if is_events:
        connections.watch(response)
