"""What a workflow's code is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any, NoReturn

from onceward.core.definitions.agents import Agent
from onceward.core.definitions.tools import Tool
from onceward.core.definitions.workflows import Workflow


class Flow(ABC):
    """A workflow's only safe way to the outside world.

    In an async workflow, await `step`, `call`, `sleep`, `event` and `child`. A step, call or child
    that is known to have failed raises `ToolError`.
    """

    run_id: str
    owner: str
    session: str
    metadata: Mapping[str, Any]

    @abstractmethod
    def step(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Call any function, and record its result. If that is lost, the function runs again."""

    @abstractmethod
    def call(self, tool: Tool[..., Any], /, *args: Any, **arguments: Any) -> Any:
        """Call a tool, with its approval and its recovery policy. It is never blindly repeated."""

    @abstractmethod
    def sleep(self, duration: float | timedelta | datetime, /) -> Any:
        """Wait so long, or until that time, with no thread."""

    @abstractmethod
    def event(self, name: str, *, timeout: float | timedelta | None = None) -> Any:
        """The value of the next event of this name, or None once the timeout has passed."""

    @abstractmethod
    def child(
        self,
        target: Agent | Workflow | str,
        given: str | Mapping[str, Any] | None = None,
        /,
        **arguments: Any,
    ) -> Any:
        """Run an agent's turn on some text, or a workflow on its arguments, and give its result."""

    @abstractmethod
    def now(self) -> datetime:
        """The time in UTC, as it was when the code first came this way."""

    @abstractmethod
    def uuid(self) -> str:
        """A new id, which is the same on every replay."""

    @abstractmethod
    def continue_as_new(self, /, **arguments: Any) -> NoReturn:
        """End this run, and go on in a new one with an empty journal and the newest version."""
