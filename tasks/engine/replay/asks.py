"""What replayed code asks for, and what it is given."""

import json
from dataclasses import dataclass, field
from typing import Any

from onceward.core import quoting
from onceward.core.engine import events as ev
from onceward.tasks.engine.driver import AnyTool

Identity = tuple[str, str]
Request = ev.ToolCalled | ev.StepStart
"""An ask, as the journal has it."""


@dataclass(eq=False)
class Ask:
    """A call of a tool, or with no tool a model request."""

    name: str
    arguments: dict[str, Any] | str
    """Plain JSON. For a model request, the branch of the code that makes it."""
    tool: AnyTool | None
    call_id: str = ""
    """A model's, if one asked for the call."""
    payload: Any = None
    """For the driver. It is neither stored nor compared."""
    effect: str | None = None
    """Set once the ask is in the journal."""

    @classmethod
    def model(cls, payload: Any, branch: str = "") -> "Ask":
        return cls("", branch, None, payload=payload)

    @property
    def identity(self) -> Identity:
        """Equal asks are told apart by their occurrence. For model requests, that is the step."""
        return _identity(self.name, self.arguments) if self.tool else ("", str(self.arguments))

    def describe(self) -> str:
        return quoting.call(self.name, self.arguments, 200) if self.tool else "a model request"


@dataclass(frozen=True, slots=True)
class Recorded:
    event: ev.ToolResulted | ev.AssistantMessage
    data: bytes = field(default=b"", repr=False)
    """The whole of a call's result, even if it was spilled."""


def effect_of(request: Request) -> str:
    return request.effect if isinstance(request, ev.ToolCalled) else str(request.step)


def identity_of(request: Request) -> Identity:
    if isinstance(request, ev.ToolCalled):
        return _identity(request.tool, request.arguments)
    return "", request.branch if isinstance(request, ev.SideStart) else ""


def describe(request: Request) -> str:
    if isinstance(request, ev.ToolCalled):
        return quoting.call(request.tool, request.arguments, 200)
    return "a model request"


def _identity(name: str, arguments: object) -> Identity:
    return name, json.dumps(arguments, sort_keys=True)
