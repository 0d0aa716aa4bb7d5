"""Tools that do nothing but wait. They are never admitted, so their outcome is never unknown."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from onceward.core.definitions.tools import Tool
from onceward.core.engine.events import WaitEnd
from onceward.core.engine.waits import WaitFor


class WaitingTool(Tool[..., Any], ABC):
    """It goes wherever a tool does. Its function gives the schema, and no worker calls it."""

    need: ClassVar[str]
    """What a worker must know of once the wait has begun."""

    @abstractmethod
    def begin(self, arguments: Mapping[str, Any]) -> WaitFor: ...

    @abstractmethod
    def finish(self, end: WaitEnd) -> object:
        """The call's result. A `ToolError` goes to the model."""
