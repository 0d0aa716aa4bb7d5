"""Ending open streams when the server is told to stop. It would wait for them for ever."""

import signal

import anyio
from fastapi import Response
from starlette.types import Receive, Scope, Send

EVENTS = "text/event-stream"
_LOOK_SECONDS = 0.5


def _is_stopping() -> bool:
    """ASGI tells an application only after its responses end. Uvicorn's handler is its method."""
    server = getattr(signal.getsignal(signal.SIGTERM), "__self__", None)
    return getattr(server, "should_exit", False) is True


class UntilShutdown(Response):
    def __init__(self, stream: Response) -> None:
        super().__init__()
        self._stream = stream

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with anyio.create_task_group() as group:

            async def serve() -> None:
                await self._stream(scope, receive, send)
                group.cancel_scope.cancel()

            group.start_soon(serve)
            await anyio.sleep(_LOOK_SECONDS)
            while not _is_stopping():
                await anyio.sleep(_LOOK_SECONDS)
            await send({"type": "http.response.body"})
            group.cancel_scope.cancel()
