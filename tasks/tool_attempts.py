"""Running the application's tools and reconcilers, off the thread that executes the run."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import copy_context
from math import inf
from typing import Any

from onceward.core.context import Context
from onceward.core.errors import ToolError
from onceward.core.outcomes import Declined, NotStarted, Outcome, Returned, Unknown
from onceward.core.progress import Effect
from onceward.core.results import clean_text, describe_exception, encode_result
from onceward.core.tools import Tool
from onceward.tasks.attempts import Attempt
from onceward.tasks.runtime import Runtime, log


class ToolAttempt(Attempt):
    def __init__(
        self,
        runtime: Runtime,
        effect: Effect,
        tool: Tool[..., Any],
        arguments: Mapping[str, Any],
        context: Callable[[], Context],
    ) -> None:
        super().__init__(effect, tool.name, tool.recovery, tool.timeout)
        self._runtime = runtime
        self._tool = tool
        self._arguments = arguments
        self._context = context
        self._task: Future[None] | None = None
        self._seen: Outcome | None = None

    def abandon(self) -> None:
        """A coroutine is cancelled at its timeout, but one that blocks lives on, like a thread."""
        super().abandon()
        if self._task and isinstance(self.outcome, Unknown):
            self.dispatch_by = -inf
            self._task.cancel()
            if self._seen is None:  # It has not begun, and now never will.
                self.finish(Unknown("timeout", ""))

    def _launch(self) -> None:
        if self._tool.is_async:
            self._task = self._runtime.loop.submit(self._run_async(self._context()))
        else:
            self._runtime.threads.submit(copy_context().run, self._run, self._context())

    def _run(self, context: Context) -> None:
        with self._finishing(), around(self._runtime, context), self._watched():
            if not self.expired:
                self._seen = Returned(encode_result(self._tool.invoke(context, self._arguments)))

    async def _run_async(self, context: Context) -> None:
        with self._finishing(), around(self._runtime, context), self._watched():
            if not self.expired:
                value = await self._tool.invoke(context, self._arguments)
                self._seen = Returned(encode_result(value))

    @contextmanager
    def _finishing(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._seen = self._after_hook(self._seen, error)
        assert self._seen is not None
        self.finish(self._seen)

    @contextmanager
    def _watched(self) -> Iterator[None]:
        """Note what the tool raised, before `around_tool` can swallow or replace it."""
        self._seen = NotStarted()
        try:
            yield
        except BaseException as error:
            self._seen = self._failed(error)
            raise

    def _failed(self, error: BaseException) -> Outcome:
        if self._task and self._task.cancelled():
            return Unknown("timeout", "")
        if isinstance(error, ToolError):
            return Declined(clean_text(str(error.message)), clean_text(str(error.code)))
        if self.recovery == "read_only" or isinstance(error, self._tool.fails_with):
            return Declined(describe_exception(error))
        # Told that this had failed, the model might well do it a second time.
        return Unknown("exception", describe_exception(error))

    def _after_hook(self, outcome: Outcome | None, error: BaseException) -> Outcome:
        if outcome is None:
            log.error("around_tool raised %s before tool %s", type(error).__name__, self.name)
            return Declined(f"The tool was not run: {describe_exception(error)}", "tool_not_run")
        if isinstance(outcome, Returned):
            # The hook may have been committing the tool's work, so the result proves nothing.
            log.error("around_tool raised %s after tool %s", type(error).__name__, self.name)
            if self.recovery != "read_only":
                return Unknown("exception", f"around_tool raised {describe_exception(error)}")
        return outcome


def around(runtime: Runtime, context: Context) -> AbstractContextManager[object]:
    hook = runtime.fleet.around_tool
    return hook(context) if hook else nullcontext()


def ask_reconciler(
    runtime: Runtime, tool: Tool[..., Any], arguments: Mapping[str, Any], context: Context
) -> Future[object]:
    def ask() -> object:
        with around(runtime, context):
            return tool.look_up(context, arguments)

    async def ask_async() -> object:
        with around(runtime, context):
            return await asyncio.wait_for(tool.look_up(context, arguments), tool.timeout)

    if tool.reconciler_is_async:
        return runtime.loop.submit(ask_async())
    return runtime.threads.submit(copy_context().run, ask)
