"""An agent's MCP servers, for one pass."""

import copy
from contextlib import AsyncExitStack
from typing import Any


class ServerFailed(Exception):
    """`isError` is also how a server reports a crash halfway through its work."""


async def connect(server: Any, stack: AsyncExitStack) -> Any:
    """A copy that raises for `isError`. It shares a connection that the application has made."""
    if getattr(server, "session", True):
        own = copy.copy(server)
    else:
        own = await stack.enter_async_context(copy.deepcopy(server))
    call_tool = own.call_tool

    async def checked(*args: Any, **kwargs: Any) -> Any:
        result = await call_tool(*args, **kwargs)
        if result.is_error:
            raise ServerFailed(" ".join(getattr(it, "text", "") for it in result.content))
        return result

    own.call_tool = checked
    return own
