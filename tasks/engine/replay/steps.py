"""A step: any function, whose result is recorded, and which is run again if that was lost."""

from collections.abc import Callable, Mapping
from typing import Any

from onceward.core.definitions.bindings import Style
from onceward.core.definitions.context import Context
from onceward.core.definitions.tools import Tool

STEP_PREFIX = "step:"  # No tool's name has a colon.


class Step(Tool[[], Any]):
    """`work` holds its own arguments. Those of its ask serve only to identify it.

    One is made for every ask, so it skips the checks that a tool's definition needs.
    """

    recovery, timeout, fails_with = "read_only", 600.0, ()
    approval, approval_expires, has_validators, _reconciler = False, None, False, None

    def __init__(
        self, name: str, work: Callable[[], Any], *, style: Style, returns: Any = Any
    ) -> None:
        self.name, self.style, self.returns = STEP_PREFIX + name, style, returns
        self._function = work

    def validate(self, arguments: dict[str, Any] | str) -> dict[str, Any]:
        return {}

    def invoke(self, ctx: Context, validated: Mapping[str, Any]) -> Any:
        return self._function()
