"""Seeing each call of a tool's function for ourselves, whatever the journal later says of it."""

from collections import defaultdict
from collections.abc import Awaitable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal
from unittest.mock import patch

from onceward.core.context import Context
from onceward.core.errors import ToolError
from onceward.core.tools import Tool


@dataclass(slots=True)
class Dispatch:
    recovery: str
    outcome: Literal["returned", "declined", "unknown"] = "unknown"
    value: Any = None


class Witness:
    def __init__(self) -> None:
        self.dispatches: defaultdict[str, list[Dispatch]] = defaultdict(list)
        """By effect key."""

    def returned(self, effect_key: str) -> list[Dispatch]:
        return [it for it in self.dispatches[effect_key] if it.outcome == "returned"]

    def may_have_happened(self, effect_key: str) -> bool:
        return any(it.outcome != "declined" for it in self.dispatches[effect_key])

    @contextmanager
    def watching(self) -> Iterator[None]:
        """The class is patched, since a server's tools exist only once it has been asked."""
        invoke = Tool.invoke

        async def awaited(tool: Tool[..., Any], ctx: Context, call: Awaitable[Any]) -> Any:
            with self._noting(tool, ctx) as dispatch:
                dispatch.value = await call
            return dispatch.value

        def watched(tool: Tool[..., Any], ctx: Context, validated: Mapping[str, Any]) -> Any:
            if tool.is_async:
                return awaited(tool, ctx, invoke(tool, ctx, validated))
            with self._noting(tool, ctx) as dispatch:
                dispatch.value = invoke(tool, ctx, validated)
            return dispatch.value

        with patch.object(Tool, "invoke", watched):
            yield

    @contextmanager
    def _noting(self, tool: Tool[..., Any], ctx: Context) -> Iterator[Dispatch]:
        dispatch = Dispatch(tool.recovery)
        self.dispatches[ctx.effect_key].append(dispatch)
        try:
            yield dispatch
        except BaseException as error:
            if isinstance(error, (ToolError, *tool.fails_with)):
                dispatch.outcome = "declined"
            raise
        dispatch.outcome = "returned"
