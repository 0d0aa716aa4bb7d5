"""An agent's middleware, which LangChain keeps only as composed functions."""

import sys
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Any

from greenlet import getcurrent, greenlet
from langchain.agents.middleware import AgentMiddleware

Handler = Callable[[Any], Awaitable[Any]]
Chain = Callable[[Any, Handler], Awaitable[Any]]


def owners(function: Any, depth: int = 40) -> Iterator[object]:
    """The middleware whose methods a composed function calls."""
    if hasattr(function, "__self__"):
        yield function.__self__
    elif depth and hasattr(function, "__wrapped__"):
        yield from owners(function.__wrapped__, depth - 1)
    elif depth:
        for cell in getattr(function, "__closure__", None) or ():
            yield from owners(cell.cell_contents, depth - 1)


def usable(hook: str, async_chain: Any, sync_chain: Any) -> Chain | None:
    """The async chain, unless some of the middleware has only the sync form of this hook."""
    kinds = (type(it) for it in owners(async_chain) if isinstance(it, AgentMiddleware))
    if any(getattr(kind, hook) is getattr(AgentMiddleware, hook) for kind in kinds):
        return partial(_run_sync, sync_chain)
    chain: Chain | None = async_chain
    return chain


async def _run_sync(chain: Any, request: Any, handler: Handler) -> Any:
    """On a greenlet of this task, so that a replay orders it like any other coroutine."""
    driver = getcurrent()
    runner = greenlet(lambda: chain(request, lambda it: driver.switch(handler(it))))
    runner.gr_context = driver.gr_context
    step = runner.switch()
    while not runner.dead:
        try:
            value = await step
        except BaseException:
            step = runner.throw(*sys.exc_info())
        else:
            step = runner.switch(value)
    return step
