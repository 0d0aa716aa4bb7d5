"""The `Context` of the call under way, for code that is not handed one."""

from contextvars import ContextVar

from onceward.core.definitions.context import Context
from onceward.core.errors import ConfigurationError

CURRENT: ContextVar[Context | None] = ContextVar("onceward_context", default=None)


def current_context() -> Context:
    """The context of the tool or reconciler that is running, sync or async.

    It follows the call into tasks and `asyncio.to_thread`, as any context variable does.
    """
    if (context := CURRENT.get()) is None:
        raise ConfigurationError(
            "current_context() was called outside any tool or reconciler that Onceward runs. "
            "In a thread of your own, start it with contextvars.copy_context().run."
        )
    return context
