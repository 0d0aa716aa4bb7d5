"""A run's stream as server-sent events. FastAPI frames them and sends the keep-alives."""

from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic_core import to_json

from onceward.client.async_client import AsyncClient, open_stream
from onceward.client.streams import Stream
from onceward.core.errors import OncewardError
from onceward.web.common import Access
from onceward.web.problems import Instead


def add_routes(routes: APIRouter, access: Access) -> None:
    async def opened(
        run_id: str,
        after: str | None = None,
        last_event_id: Annotated[str | None, Header(alias="Last-Event-ID")] = None,
        client: AsyncClient = access.client,
    ) -> Stream:
        """A dependency, so that a refusal comes before the response has begun."""
        stream = await open_stream(client, run_id, last_event_id or after)
        if stream.exhausted:
            raise Instead(Response(status_code=204))  # An EventSource then stops connecting.
        return stream

    @routes.get(
        "/runs/{run_id}/stream",
        response_class=EventSourceResponse,
        responses={204: {"description": "The cursor is that of the run's last event."}},
    )
    async def stream_run(
        stream: Annotated[Stream, Depends(opened)],
    ) -> AsyncIterator[ServerSentEvent]:
        """Journal events and live text, through `turn/end`. Each event's id is its cursor."""
        with suppress(OncewardError):  # The browser connects again, and is then told the cause.
            async with aclosing(stream.async_items()) as items:
                async for item in items:
                    data = to_json(item, inf_nan_mode="null").decode()
                    yield ServerSentEvent(raw_data=data, event=item.type, id=item.cursor)
