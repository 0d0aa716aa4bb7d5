"""Seeing each call of a tool's function for ourselves, whatever the journal later says of it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal
from unittest.mock import patch

from onceward.core.definitions.context import Context
from onceward.core.definitions.tools import Tool
from onceward.core.errors import ToolError
from onceward.tasks.engine.application.call import Call, NotBegun
from onceward.tasks.engine.tool_attempts import ToolAttempt
from onceward.testing.promises import Gated


@dataclass(eq=False, slots=True)
class Dispatch:
    run_id: str
    recovery: str
    outcome: Literal["returned", "declined", "unknown"] = "unknown"
    value: Any = None


class Witness:
    def __init__(self) -> None:
        self.dispatches: defaultdict[str, list[Dispatch]] = defaultdict(list)
        """By effect key."""
        self.gated: set[Gated] = set()
        """The calls whose tools, asked again as they ran, said that they needed approval."""

    def returned(self, effect_key: str) -> list[Dispatch]:
        return [it for it in self.dispatches[effect_key] if it.outcome == "returned"]

    def may_have_happened(self, effect_key: str) -> bool:
        return any(it.outcome != "declined" for it in self.dispatches[effect_key])

    @contextmanager
    def watching(self) -> Iterator[None]:
        """The class is patched, since each crash brings a new worker."""
        invoke = ToolAttempt.invoke

        def watched(attempt: ToolAttempt, call: Call[Any], ctx: Context) -> Any:
            if _needs_approval(attempt, call, ctx):
                self.gated.add((ctx.run_id, attempt.effect, attempt.epoch))
            with self._noting(attempt.tool, ctx) as dispatch:
                dispatch.value = invoke(attempt, call, ctx)
            return dispatch.value

        with patch.object(ToolAttempt, "invoke", watched):
            yield

    @contextmanager
    def _noting(self, tool: Tool[..., Any], ctx: Context) -> Iterator[Dispatch]:
        dispatch = Dispatch(ctx.run_id, tool.recovery)
        self.dispatches[ctx.effect_key].append(dispatch)
        try:
            yield dispatch
        except NotBegun:
            self.dispatches[ctx.effect_key].remove(dispatch)
            raise
        except BaseException as error:
            if isinstance(error, (ToolError, *tool.fails_with)):
                dispatch.outcome = "declined"
            raise
        dispatch.outcome = "returned"


def _needs_approval(attempt: ToolAttempt, call: Call[Any], ctx: Context) -> bool:
    """Beside other calls, what a predicate reads may rightly have changed since the admission."""
    tool = attempt.tool
    if not (attempt.alone or isinstance(tool.approval, bool)):
        return False
    try:
        return bool(call.finish(tool.needs_approval(ctx, attempt.arguments)))
    except Exception:
        return True
